// The voting page shows one step at a time. Its words are in the template, marked with when they apply.

import { all, isolated, one } from "../dom.js";
import { unnamedIn } from "./left_out.js";
import { spelledRanking } from "../ranking.js";
import { spelledTime } from "../times.js";

let isFirst = true;

// `vote` is the stored vote that the step tells of.
export function showStep(name, heading, facts = {}, vote = null) {
  const shown = one(`[data-step="${name}"]`);
  for (const step of all("[data-step]")) step.hidden = step !== shown;
  one("[data-terms]", shown)?.append(one("#terms"));
  one("[data-recorded]", shown)?.append(one("#recorded"));
  one(".stored", shown)?.replaceChildren();
  for (const element of all("[data-when]", shown)) element.hidden = !facts[element.dataset.when];
  for (const element of all("[data-says]", shown)) element.textContent = facts[element.dataset.says] || "";
  for (const time of all("[data-moment]", shown)) time.textContent = facts[time.dataset.moment] ? spelledTime(facts[time.dataset.moment]) : "";
  for (const bar of all("progress", shown)) Object.assign(bar, facts.bar);
  if (vote) one(".stored", shown).append(describe(vote, facts));
  for (const message of all(".problem, #moves")) message.replaceChildren();
  one("#heading").textContent = heading;
  one("#description").textContent = ["ballot", "pairs"].includes(name) ? facts.description : "";
  if (!isFirst) {
    one("#heading").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  isFirst = false;
}

export const spelledTags = (tags) => Object.keys(tags).sort().map((name) => `${isolated(name)}: ${isolated(tags[name])}`).join(" · ");

export const isCountedWhole = ({ status, pending, hidden }) => status === "counted" && !pending.length && !hidden.length;

// Which of the template's headlines a stored vote gets.
function headlineOf(vote, isClosed) {
  if (vote.status !== "counted") return vote.status;
  if (!isCountedWhole(vote)) return "partly";
  return isClosed ? "stands" : "counted";
}

function describe(vote, { closed, secret, published, ballots, candidates }) {
  const receipt = one("#stored-vote").content.cloneNode(true);
  const countedNames = vote.ranking.flat().length - vote.pending.length - vote.hidden.length;
  const facts = {
    [headlineOf(vote, closed)]: true,
    ordered: vote.status === "counted" && !isCountedWhole(vote) && countedNames > 1,
    pending: vote.pending.length,
    hidden: vote.hidden.length,
    [secret ? "folded" : "shown"]: vote.ranking.length,
    code: published && vote.code,
    findable: ballots && vote.status === "counted",
    receipt: vote.receipt,
    tags: spelledTags(vote.tags),
  };
  for (const element of all("[data-when]", receipt)) if (!facts[element.dataset.when]) element.remove();
  for (const list of all("[data-names]", receipt)) list.append(vote[list.dataset.names].map(isolated).join(", "));
  one(".places", receipt)?.append(spelledRanking(vote.ranking));
  const unjudged = candidates ? unnamedIn(vote.ranking, candidates) : [];
  if (unjudged.length) one(".places", receipt)?.append(`. No opinion: ${unjudged.map(isolated).join(", ")}`);
  one("[data-tags]", receipt)?.append(facts.tags);
  one("code", receipt)?.append(vote.code);
  for (const field of all("[data-value]", receipt)) field.value = vote[field.dataset.value];
  one("[data-ballots]", receipt)?.setAttribute("data-ballots", ballots);
  return receipt;
}
