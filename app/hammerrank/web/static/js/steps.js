// The voting page shows one step at a time. Its words are in the template, marked with when they apply.

import { all, isolated, one } from "./dom.js";

let isFirst = true;

// `vote` is the stored vote that the step tells of.
export function showStep(name, heading, facts = {}, vote = null) {
  const shown = one(`[data-step="${name}"]`);
  for (const step of all("[data-step]")) step.hidden = step !== shown;
  one(".stored", shown)?.replaceChildren();
  for (const element of all("[data-when]", shown)) element.hidden = !facts[element.dataset.when];
  if (vote) one(".stored", shown).append(describe(vote, facts.closed));
  for (const problem of all(".problem")) problem.replaceChildren();
  one("#heading").textContent = heading;
  if (!isFirst) {
    one("#heading").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  isFirst = false;
}

export const isCountedWhole = ({ status, pending, hidden }) => status === "counted" && !pending.length && !hidden.length;

function describe(vote, isClosed) {
  const receipt = one("#stored-vote").content.cloneNode(true);
  const facts = {
    [vote.status !== "counted" ? vote.status : !isCountedWhole(vote) ? "partly" : isClosed ? "stands" : "counted"]: true,
    pending: vote.pending.length,
    hidden: vote.hidden.length,
  };
  for (const element of all("[data-when]", receipt)) if (!facts[element.dataset.when]) element.remove();
  for (const list of all("[data-names]", receipt)) list.append(vote[list.dataset.names].map(isolated).join(", "));
  const places = vote.ranking.map((place) => [place].flat().map(isolated).join(" = "));
  one(".places", receipt).append(places.join(" > "));
  return receipt;
}
