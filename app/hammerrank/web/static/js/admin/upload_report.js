// What an upload's preview says. Each option that a message names becomes a button that sets it.

import { counted, make, one } from "../dom.js";

const NAMES_SHOWN = 12;
const OPTION = /`([a-z_]+)=([^`]*)`/;
export const ANY_VALUE = "…";
// The words for options that a form may have no field for, as they are chosen elsewhere.
const CHOSEN_ELSEWHERE = {
  "unranked=last": "“Counts as last” in the question’s Settings",
  "unranked=ignore": "“Is not judged” in the question’s Settings",
  "exact_names=true": "a new question that keeps apart names that differ only in case",
  "question=…": "the Files tab of one question",
  "tag=…": "the menus on the results page",
  "control=side": "their option “control”, set to “side”",
};

function withOffers(form, message) {
  const [before, name, value] = message.split(OPTION, 3);
  if (name === undefined) return [message];
  const rest = message.replace(OPTION, "").slice(before.length);
  const lead = before.replace(/\b([Aa]dd|[Gg]ive its|import with) $/, (verb) => (/^[A-Z]/.test(verb) ? "Use " : "use "));
  return [lead, offer(form, name, value), ...withOffers(form, rest)];
}

// A refusal's readings, each of which the server has tried. Its message ends with them, as paragraphs.
export function withChoices(form, message, suggestions) {
  const choices = suggestions.map(({ assumption, result, options }) => {
    const button = make("button", { type: "button", className: "offer choice" }, make("strong", {}, assumption), " ", make("span", {}, result));
    button.dataset.states = JSON.stringify(options);
    return button;
  });
  return [...withOffers(form, message.split("\n\n")[0]), ...choices];
}

function offer(form, name, value) {
  const field = one(`[name="${name}"]`, form);
  if (!field) return CHOSEN_ELSEWHERE[`${name}=${value}`] ?? name.replaceAll("_", " ");
  const button = make("button", { type: "button", className: "offer" }, wordsFor(field, value));
  Object.assign(button.dataset, { sets: name, value });
  return button;
}

function wordsFor(field, value) {
  if (field.name === "columns") return value === ANY_VALUE ? "the column menus" : `Read as ${value.replaceAll(",", ", ").replaceAll("=", ": ")}`;
  if (field.type === "checkbox") return field.labels[0].textContent.trim();
  if (value === ANY_VALUE) return field.dataset.offer ?? field.name;
  const special = { "header=0": "No header", "no_answer=-": "All are items" }[`${field.name}=${value}`];
  const chosen = [...(field.options ?? [])].find((option) => option.value === value && option.text !== value);
  return special ?? chosen?.text ?? `${field.dataset.offer}: ${value}`;
}

function someOf(names) {
  const rest = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

const size = ({ votes, items }) => `${counted(votes, "vote")} on ${counted(items, "item")}`;

function details(form, report) {
  const merged = Object.entries(report.merged).map(([name, others]) => [name, ...others].join(" = "));
  const unread = report.unread_columns.length && `Columns not read: ${report.unread_columns.join(", ")}.`;
  const facts = [
    `Items: ${someOf(report.names)}.`,
    !report.created && report.new_items.length && `New to this question: ${someOf(report.new_items)}.`,
    merged.length && `Spellings taken as one: ${someOf(merged)}.`,
    report.blank_rows && `${counted(report.blank_rows, "blank row")} skipped.`,
  ];
  return [
    ...[report.first_vote, ...report.result, unread].filter(Boolean).map((line) => make("p", {}, line)),
    make(
      "ul",
      {},
      ...facts.filter(Boolean).map((line) => make("li", {}, line)),
      ...report.notes.map((note) => make("li", {}, ...withOffers(form, note))),
    ),
  ];
}

export function describe(form, outcome) {
  if (!outcome.questions) return [make("strong", {}, size(outcome)), ...details(form, outcome)];
  const questions = outcome.questions.map((report, number) => {
    const summary = make("summary", {}, report.title, make("span", {}, ` · ${size(report)}`));
    return make("details", { open: number === 0 }, summary, ...details(form, report));
  });
  return [
    make("strong", {}, `${counted(outcome.questions.length, "question")}, with ${counted(votesIn(outcome), "vote")}`),
    make("div", {}, ...questions),
  ];
}

export const votesIn = (outcome) => (outcome.questions ?? [outcome]).reduce((sum, report) => sum + report.votes, 0);
