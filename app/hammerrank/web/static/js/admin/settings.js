// Reading a form's settings, of which some are typed into several fields.

import { all, one } from "../dom.js";
import { isEdited } from "../edits.js";
import { fieldsOf } from "../forms.js";

const LONGEST_TAG = 100;
const DECLINED = /^prefer not to say$/i; // the ballot adds it

// For each such setting, what holds its fields, and its value from all those holders.
const COMPOUNDS = {
  voter_questions: { holder: "[data-voter-question]", read: (groups) => groups.map(questionOf).filter(Boolean) },
  anchor: { holder: "[data-anchor]", read: ([group]) => anchorOf(group) },
};

// Gives the settings whose fields are wanted. A setting of several fields is given whole if any of them is.
export function settingsOf(form, isWanted = isEdited) {
  const isInCompound = (field) => Object.values(COMPOUNDS).some(({ holder }) => field.closest(holder));
  const fields = fieldsOf(form, (field) => isWanted(field) && !isInCompound(field));
  for (const [name, { holder, read }] of Object.entries(COMPOUNDS)) {
    if (!all(`${holder} [name]`, form).some(isWanted)) continue;
    const value = read(all(holder, form));
    if ("inTopic" in form.dataset) fields.settings = { ...fields.settings, [name]: value };
    else fields[name] = value;
  }
  return fields;
}

function anchorOf(group) {
  const [item, elo] = all("input", group);
  if (!item.value.trim()) {
    if (!isEdited(item) && isEdited(elo) && elo.value) throw new Error(`Type the name of the item whose rating is to be ${elo.value}.`);
    return null;
  }
  if (!elo.value) throw new Error(`Give “${item.value.trim()}” its Elo rating, such as 1000.`);
  return { item: item.value.trim(), elo: Number(elo.value) };
}

function questionOf(group) {
  const [title, lines, name] = ["title", "choices", "tag"].map((part) => one(`[name$="-${part}"]`, group).value.trim());
  const choices = lines.split(/[\n\t]/).map((line) => line.trim()).filter((line) => line && !DECLINED.test(line));
  if (!title && !choices.length) return null;
  group.open = true;
  if (!title) throw new Error(`Type the question that “${choices[0]}” answers, or clear its choices.`);
  if (choices.length < 2) throw new Error(`Give “${title}” at least two choices, one on each line.`);
  return { tag: name || [...title.replaceAll(":", "")].slice(0, LONGEST_TAG).join(""), title, choices };
}
