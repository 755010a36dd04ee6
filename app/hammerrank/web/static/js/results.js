// The results page: explanations on a click, the heat map's windows, and the reader's own group.

import { api, send } from "./api.js";
import { attempt, on, one, openDialog } from "./dom.js";
import "./live.js";
import { loadPart } from "./parts.js";
import { headersOf, keptInvite } from "./voter.js";

const { question, topic, subset } = one("[data-question]").dataset;

const explain = (control, a, b) => attempt(control, async () => {
  if (a === b) throw new Error("Choose two different items.");
  const query = new URLSearchParams([...new URLSearchParams(subset), ["a", a], ["b", b]]);
  const response = await send("GET", `/questions/${question}/parts/why?${query}`).catch((error) => {
    throw error.status === 422 ? new Error("One of those items is no longer shown. Reload the page.") : error;
  });
  one("#why > div").innerHTML = await response.text();
  openDialog(one("#why"));
});

async function markOwnGroup() {
  if (!one("[data-group]")) return;
  const headers = headersOf(keptInvite([`questions/${question}`, `topics/${topic}`])?.token);
  const own = await api("GET", `/api/questions/${question}/groups/mine${subset}`, { headers }).catch(() => null);
  one(`[data-group="${own?.group}"] [data-own]`)?.removeAttribute("hidden");
}

on("click", "button[data-a]", (button) => explain(button, button.dataset.a, button.dataset.b));

on("click", "td[data-explains]", (cell) => {
  const headings = [cell.parentElement.cells[0], cell.closest("table").rows[0].cells[cell.cellIndex]];
  explain(cell, ...headings.map((heading) => heading.dataset.name));
});

on("submit", "[data-why]", (form) => explain(form, form.elements.a.value, form.elements.b.value));
on("click", "[data-load]", (button) => attempt(button, () => loadPart(button.closest("[data-part]"), button.dataset.load)));
on("drawn", "#groups", markOwnGroup);
