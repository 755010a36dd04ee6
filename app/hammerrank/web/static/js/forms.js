// What forms share: their fields as JSON, addresses for new things, and redrawing the page.

import { randomHex, send } from "./api.js";
import { all, one } from "./dom.js";
import { isEdited, markIfChangedElsewhere, nameIn } from "./edits.js";
import { adoptParts } from "./parts.js";
import { released } from "./taps.js";

// A blank field is left out, and so keeps its value, unless it has data-blank: the JSON that clears it.
// "settings.voting" is a field within "settings". A choice with data-sets stands for the fields in that JSON.
export function fieldsOf(form, isWanted = () => true) {
  const fields = {};
  for (const field of all("[name]", form)) {
    const hasValue = field.value.trim() || field.dataset.blank;
    if (!hasValue || !isWanted(field)) continue;
    const [outer, inner] = field.name.split(".");
    const { sets } = (field.selectedOptions?.[0] ?? field).dataset;
    const values = sets ? JSON.parse(sets) : { [inner ?? outer]: jsonValueOf(field) };
    Object.assign(fields, inner ? { [outer]: { ...fields[outer], ...values } } : values);
  }
  return fields;
}

// A textarea is a list of lines, unless it has data-text.
function jsonValueOf(field) {
  if (field.type === "checkbox") return field.checked;
  if (!field.value.trim()) return JSON.parse(field.dataset.blank);
  if (field.type === "datetime-local") return new Date(field.value).toISOString();
  if (field.type === "textarea" && !("text" in field.dataset)) return field.value.split("\n").map((line) => line.trim()).filter(Boolean);
  if (field.value === field.dataset.null) return null;
  return "numeric" in field.dataset && !Number.isNaN(Number(field.value)) ? Number(field.value) : field.value;
}

// The server names a value that it refuses by its place, as in "settings.per_network: …". This names it by its label.
export function withLabels(form, error) {
  if (error.code !== "invalid_request") return error;
  error.message = error.message.replace(/(?<=^|\. )([a-z_][^\s:]*): /g, (_, place) => {
    const field = all("[name]", form).find(({ name }) => `${place}.`.includes(`${name.replace("-", ".")}.`));
    const label = field?.closest("label");
    return label ? `“${nameIn(label)}”: ` : "";
  });
  return error;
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

let latestRedraw = 0;

// Shows the page as it is now. What was typed stays, except in the form that has just been `saved`.
export async function redraw(saved) {
  const request = ++latestRedraw;
  const markup = await send("GET", location.href).then((response) => response.text(), (error) => {
    if (error.status === 404 && error.text.includes("<main")) return error.text;
    throw error;
  });
  await released;
  if (request !== latestRedraw) return;
  const main = one("main");
  const controls = () => all("a, button, input, select, textarea", main);
  const twinOf = (control) => controls().find((other) => keyOf(other) === keyOf(control));
  const focused = document.activeElement;
  const position = controls().indexOf(focused);
  const edited = all("form:not([data-upload]) [name]", main).filter((field) => field.form !== saved && isEdited(field));
  main.replaceChildren(...one("main", new DOMParser().parseFromString(markup, "text/html")).childNodes);
  const kept = edited.map((field) => [field, twinOf(field)]).filter(([, twin]) => twin && !twin.disabled);
  for (const [field, twin] of kept) {
    twin.value = field.value;
    twin.checked = field.checked;
    twin.closest("details")?.setAttribute("open", "");
  }
  // Never a different control in the same place, which a second Enter would press.
  if (position >= 0) focus(twinOf(focused) ?? controls()[position]?.closest("li, section") ?? main);
  adoptParts();
  main.dispatchEvent(new Event("drawn", { bubbles: true }));
  // Only now do the fields for times have their saved values.
  for (const [field, twin] of kept) if (twin.form.dataset.api) markIfChangedElsewhere(field, twin);
}

// Tells a control from the others. A field's saved time is left out, as it may have changed.
function keyOf({ tagName, form, dataset, name, href }) {
  return JSON.stringify([tagName, form?.dataset.api, { ...dataset, time: undefined }, name, href]);
}

function focus(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}
