// What the admin's forms share: their fields as JSON, addresses for new things, and redrawing the page.

import { fetchThisPage, randomHex, send } from "./api.js";
import { all, one } from "./dom.js";
import { adoptParts } from "./parts.js";

// A blank field is left out, and so keeps its value. "settings.voting" is a field within "settings".
export function fieldsOf(form) {
  const fields = {};
  for (const field of all("[name]", form).filter((field) => field.value.trim())) {
    const [outer, inner] = field.name.split(".");
    fields[outer] = inner ? { ...fields[outer], [inner]: valueOf(field) } : valueOf(field);
  }
  return fields;
}

function valueOf(field) {
  if (field.type === "checkbox") return field.checked;
  if (field.type === "textarea") return field.value.split("\n").map((line) => line.trim()).filter(Boolean);
  if (field.value === field.dataset.null) return null;
  return "numeric" in field.dataset && !Number.isNaN(Number(field.value)) ? Number(field.value) : field.value;
}

// Saving under an address in use would change what is there, so a chosen one is looked up first.
export async function freeSlug(form, kind, title) {
  const chosen = one("[data-slug]", form).value;
  if (!chosen) {
    const words = title.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().match(/[a-z0-9]+/g) ?? [];
    return [...words.slice(0, 5).map((word) => word.slice(0, 14)), randomHex(4)].join("-");
  }
  try {
    await send("GET", `/api/${kind}/${encodeURIComponent(chosen)}`);
  } catch (error) {
    if (error.status === 404) return chosen;
    throw error;
  }
  throw new Error(`The address “${chosen}” is taken. Choose another.`);
}

export async function redraw() {
  const main = one("main");
  const controls = () => all("a, button, input, select, textarea", main);
  const focused = controls().indexOf(document.activeElement);
  main.replaceChildren(...one("main", await fetchThisPage()).childNodes);
  (controls()[focused] ?? main).focus({ preventScroll: true });
  adoptParts();
}
