// The results page: its folds and their choices, which the address holds; explanations; and the reader's own group.

import { api } from "./api.js";
import { all, attempt, on, one, openDialog } from "./dom.js";
import "./live.js";
import { loadPart } from "./parts.js";
import { headersOf, keptInvite } from "./voter.js";

const { question, topic, subset } = one("[data-question]").dataset;

function putInAddress(name, values) {
  const url = new URL(location.href);
  url.searchParams.delete(name);
  for (const value of values) url.searchParams.append(name, value);
  history.replaceState(null, "", url);
}

const knownFolds = new WeakSet();

// Folds also arrive later, when results are unsealed.
function openNewFolds() {
  const wanted = new URLSearchParams(location.search).getAll("open");
  for (const fold of all(".fold").filter((fold) => !knownFolds.has(fold))) {
    knownFolds.add(fold);
    fold.open = wanted.includes(fold.id);
  }
}

// The address holds only what the reader opened, so that scrolling does not change it.
function noteInAddress(fold, isOpen) {
  const others = new URLSearchParams(location.search).getAll("open").filter((id) => id !== fold.id);
  putInAddress("open", isOpen ? [...others, fold.id] : others);
}

const settledFolds = new WeakSet(); // opened or closed once, and from then on left to the reader

function tellFinding(fold) {
  const finding = one(".finding", fold);
  one("summary .quiet", fold).textContent = finding?.textContent ?? fold.dataset.hint;
  if (!finding?.matches("[data-found]") || settledFolds.has(fold)) return;
  settledFolds.add(fold);
  fold.open = true;
}

const explain = (control, a, b) => attempt(control, async () => {
  if (a === b) throw new Error("Choose two different items.");
  const query = new URLSearchParams([...new URLSearchParams(subset), ["a", a], ["b", b]]);
  await loadPart(one("#why [data-part]"), `/questions/${question}/parts/why?${query}`);
  openDialog(one("#why"));
});

async function markOwnGroup() {
  if (!one("[data-group]")) return;
  const headers = headersOf(keptInvite([`questions/${question}`, `topics/${topic}`])?.token);
  const own = await api("GET", `/api/questions/${question}/groups/mine${subset}`, { headers }).catch(() => null);
  for (const card of all("[data-group]")) one("[data-own]", card).hidden = card.dataset.group !== String(own?.group);
}

on("click", "button[data-a]", (button) => explain(button, button.dataset.a, button.dataset.b));

on("click", "td[data-explains]", (cell) => {
  const headings = [cell.parentElement.cells[0], cell.closest("table").rows[0].cells[cell.cellIndex]];
  explain(cell, ...headings.map((heading) => heading.dataset.name));
});

on("click", "[data-takes] button[value]", (button) => attempt(button, () => {
  const part = button.closest("[data-part]");
  noteInAddress(part.closest(".fold"), true);
  putInAddress(part.dataset.takes, [button.value]);
  return loadPart(part);
}));

on("click", ".fold > summary", ({ parentElement: fold }) => {
  settledFolds.add(fold);
  noteInAddress(fold, !fold.open); // it turns after the click
});

on("submit", "[data-why]", (form) => explain(form, form.elements.a.value, form.elements.b.value));
on("drawn", ".fold[data-hint]", tellFinding);
on("drawn", "#groups", markOwnGroup);
addEventListener("drawn", openNewFolds);
openNewFolds();
