// The right tool. The address holds the choice; the ticks and the list follow it.

import { all, make, on, one, toast } from "./dom.js";
import { refresh } from "./live.js";

const NAMED = 3;

const boxes = () => all("#statements input");
let latestRequest = 0;
let shownQuery = location.search;

function choose(query) {
  history.pushState(null, "", `${location.pathname}${query ? `?${query}` : ""}`);
  return follow();
}

async function follow() {
  const request = ++latestRequest;
  const list = one("#fit-list");
  shownQuery = location.search;
  const query = new URLSearchParams(shownQuery);
  for (const box of boxes()) box.checked = query.getAll(box.name).includes(box.value);
  if (!list) return;
  list.ariaBusy = "true";
  const failure = await refresh().catch((error) => error);
  if (request !== latestRequest) return;
  list.ariaBusy = null;
  showFailure(failure?.message);
}

// The earlier list would pass for the answer to the new choice, so a failure hides it.
function showFailure(message) {
  if (!one("#fit-list")) return;
  one("#fit-list").hidden = Boolean(message);
  one("#fit-failure").hidden = !message;
  one("#fit-failure p").textContent = message ?? "";
  announce(message);
}

// Names the best fits, for a screen reader and for a phone on which the list is out of sight.
function announce(problem) {
  const rows = all(".fitting > li").slice(0, NAMED);
  const first = rows.flatMap((row) => [`${one(".rank", row).textContent}\u00a0`, make("bdi", {}, one("a", row).textContent), " "]);
  const words = problem ? [problem, " "] : first;
  const link = words.length ? [make("a", { href: "#fits" }, "See the list")] : [];
  const bar = one("#first-fits");
  const wanted = make("p", {}, ...words, ...link);
  if (bar && bar.textContent !== wanted.textContent) bar.replaceChildren(...wanted.childNodes); // or each vote would be read aloud
}

on("change", "#statements input", (box) => {
  const others = boxes().filter((other) => other.checked && other.value !== box.value);
  const { most } = box.form.dataset;
  if (box.checked && others.length >= Number(most)) {
    box.checked = false;
    return toast(`You can tick up to ${most} statements.`);
  }
  const ticked = box.checked ? [...others, box] : others;
  choose(new URLSearchParams(ticked.map(({ name, value }) => [name, value])).toString());
});

on("click", "a[data-choice]", async (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const firstNewRow = link.matches(".button") ? all(".fitting > li").length : -1;
  await choose(link.search.slice(1));
  (all(".fitting .headline")[firstNewRow] ?? one("#fits")).focus({ preventScroll: true });
});

// Going to the list adds no step to the history, so that Back takes back the last tick.
on("click", "#first-fits a", (_, event) => {
  event.preventDefault();
  one("#fits").scrollIntoView();
  one("#fits").focus({ preventScroll: true });
});

// Enter ticks, as Space does.
on("keydown", "#choice [type=checkbox]", (box, event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  box.click();
});

addEventListener("popstate", () => location.search !== shownQuery && follow());
on("click", "#fit-failure button", follow);
addEventListener("drawn", () => showFailure());
announce();
