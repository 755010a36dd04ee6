// Unsaved edits to a form's fields. If a field was also changed elsewhere, both values are shown, and its form
// cannot be saved until the organiser has chosen one.

import { all, isolated, make, toast } from "./dom.js";
import { spelledTime } from "./times.js";

const typedAgainst = new WeakMap(); // for a field in conflict, what was saved when it was first edited

// What the server had when it drew the field.
function savedValueOf(field) {
  if (field.type === "checkbox") return field.defaultChecked;
  if (!field.options) return field.defaultValue;
  return savedOptionOf(field)?.value ?? "";
}

export const isEdited = (field) => (field.type === "checkbox" ? field.checked : field.value) !== savedValueOf(field);

const savedOptionOf = (menu) => [...menu.options].find((option) => option.defaultSelected) ?? menu.options[0];

// After a redraw, `twin` has taken the place of `field` and what was typed into it.
export function markIfChangedElsewhere(field, twin) {
  const before = typedAgainst.get(field) ?? savedValueOf(field);
  if (savedValueOf(twin) === before || !isEdited(twin)) return;
  typedAgainst.set(twin, before);
  const label = twin.closest("label");
  const subject = label ? `“${isolated(nameIn(label))}”` : "This";
  const theirs = make("p", { className: "theirs", dir: "auto" }, spelledSaved(twin));
  const note = conflictNote([make("p", {}, `${subject} was changed elsewhere to:`), theirs], {
    keepMine: () => resolve(twin),
    keepTheirs() {
      if (twin.type === "checkbox") twin.checked = savedValueOf(twin);
      else twin.value = savedValueOf(twin);
      resolve(twin);
    },
  });
  (label ?? twin.form).after(note);
}

// A label's first text, which is the field's name without its hint.
export function nameIn(label) {
  const texts = document.createTreeWalker(label, NodeFilter.SHOW_TEXT, (text) => {
    return text.data.trim() ? NodeFilter.FILTER_ACCEPT : NodeFilter.FILTER_SKIP;
  });
  return texts.nextNode().data.trim();
}

function resolve(field) {
  typedAgainst.delete(field);
  field.focus({ preventScroll: true });
}

function spelledSaved(field) {
  const saved = savedValueOf(field);
  if (field.type === "checkbox") return saved ? "Ticked" : "Not ticked";
  if (field.options) return savedOptionOf(field).textContent;
  if (!saved) return "(left blank)";
  return field.type === "datetime-local" ? spelledTime(saved) : saved;
}

// A note with `content` and the two choices. It goes once either is made.
export function conflictNote(content, { keepMine, keepTheirs = () => {} }) {
  const note = make("div", { className: "notice conflict" }, ...content);
  const choice = (label, choose) => make("button", {
    type: "button",
    onclick() {
      note.remove();
      toast("");
      choose();
    },
  }, label);
  note.append(make("p", { className: "actions" }, choice("Keep mine", keepMine), choice("Keep theirs", keepTheirs)));
  return note;
}

// Brings the first conflict within `root` into view, and gives whether there is one.
export function revealConflict(root) {
  const field = all("[name]", root).find((field) => typedAgainst.has(field) && isEdited(field));
  field?.scrollIntoView({ block: "center" });
  return field !== undefined;
}
