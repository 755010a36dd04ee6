// Importing a file: a dry run for the preview whenever the file or an option changes, then the real one.

import { LONG_TIMEOUT_SECONDS, Refusal, api } from "../api.js";
import { all, attempt, counted, make, on, one, openDialog, toast } from "../dom.js";
import { fieldsOf, freeSlug, redraw } from "../forms.js";
import { ANY_VALUE, describe, votesIn, withChoices } from "./upload_report.js";
import { showTable, statedRoles, withoutUnread } from "./upload_table.js";

const OPPOSITES = { again: "only_new", only_new: "again" };

let latestPreview = new AbortController();
let shownTable = null;
// Kept while an import's fate is unknown, so that trying again makes no second question.
let attemptedSlug = null;

const fieldOf = (form, name) => one(`[name="${name}"]`, form) ?? {};
const fileOf = (form) => one('[type="file"]', form).files[0];
const stemOf = (file) => file.name.replace(/(.)\.\w+$/, "$1");
const titleOf = (form) => one("[data-title]", form)?.value.trim();
const kindOf = (form) => (one("[data-as-topic]", form)?.checked ? "topics" : form.dataset.kind);
const previewsOf = (form) => (form.dataset.upload ? `${form.dataset.kind}/${form.dataset.upload}/previews` : "previews");

// A browser will not send a file that has changed since it was chosen, and reports that as a failure of the network.
async function requireUnchanged(file) {
  await file.slice(0, 1).arrayBuffer().catch(() => {
    throw Object.assign(new Error(`“${file.name}” has been changed or moved since you chose it. Choose it again.`), { isFileStale: true });
  });
}

// Only XMLHttpRequest reports an upload's progress.
async function post(path, options, file, { signal, onprogress = null }) {
  const request = new XMLHttpRequest();
  signal?.throwIfAborted();
  signal?.addEventListener("abort", () => request.abort());
  request.upload.onprogress = onprogress;
  request.open("POST", `/api/admin/${path}?${new URLSearchParams(options)}`);
  request.timeout = LONG_TIMEOUT_SECONDS * 1000;
  request.setRequestHeader("Content-Type", "application/octet-stream");
  request.send(file);
  await new Promise((resolve) => (request.onloadend = resolve));
  if (request.status === 0 && !signal?.aborted) await requireUnchanged(file);
  if (![200, 201].includes(request.status)) throw Refusal.of(request.status, request.responseText);
  return JSON.parse(request.responseText);
}

async function upload(form, isDryRun, signal) {
  const [file, kind, meter] = [fileOf(form), kindOf(form), one("[data-progress]", form)];
  const [caption, bar] = meter.children;
  const slug = form.dataset.upload || attemptedSlug || (await freeSlug(form, kind, titleOf(form) || stemOf(file)));
  if (!isDryRun) attemptedSlug = slug;
  const onceSent = isDryRun ? "Reading it…" : "Storing the votes…";
  const onprogress = ({ loaded, total }) => {
    caption.textContent = loaded < total ? "Sending the file…" : onceSent;
    if (loaded < total) bar.value = loaded / total;
    else bar.removeAttribute("value");
  };
  const slow = setTimeout(() => (meter.hidden = false), 300);
  const options = { ...fieldsOf(form), dry_run: isDryRun, filename: file.name };
  try {
    return await post(`${kind}/${slug}/imports`, options, file, { signal, onprogress });
  } catch (error) {
    if (error.isFileStale) dropFile(form);
    throw error;
  } finally {
    clearTimeout(slow);
    meter.hidden = true;
  }
}

// While the field holds a file, choosing that one again would be no change.
function dropFile(form) {
  one('[type="file"]', form).value = "";
  one(".preview", form).replaceChildren();
  one(".primary", form).disabled = true;
  showTable(form, {});
}

async function preview(form, { keepsTable = false } = {}) {
  const [shown, problem, button] = [".preview", ".problem", ".primary"].map((selector) => one(selector, form));
  latestPreview.abort();
  latestPreview = new AbortController();
  const { signal } = latestPreview;
  button.disabled = true;
  form.classList.add("waiting");
  const file = fileOf(form);
  const [outcome, found] = await Promise.all([
    file && upload(form, true, signal).catch((error) => error),
    file && !keepsTable && post(previewsOf(form), fieldsOf(one("[data-reading]", form)), file, { signal }).catch(() => null),
  ]);
  if (signal.aborted) return;
  if (outcome?.code === "admin_only" && (await openDialog(one("#sign-in")))) return preview(form);
  const isRead = Boolean(outcome) && !(outcome instanceof Error);
  form.classList.remove("waiting");
  shown.replaceChildren(...(isRead ? describe(form, outcome) : []));
  button.disabled = !isRead || !(outcome.questions ?? [outcome]).some((report) => report.rows || report.created);
  if (!keepsTable) {
    shownTable = found?.table;
    // A survey's table shows the roles of one question, and stating them would drop the others.
    showTable(form, (kindOf(form) === "topics" && shownTable?.questions.length > 1 ? null : found) ?? {});
  }
  showQuestions(form);
  problem.replaceChildren(...(outcome && !isRead ? withChoices(form, wordsFor(form, outcome), suggestionsIn(form, outcome)) : []));
  if (outcome?.isUncertain) problem.append(" ", make("button", { type: "button", className: "offer", onclick: () => preview(form) }, "Try again"));
}

// Questions have their own chips.
function suggestionsIn(form, { code, text }) {
  if (!code || (code === "ambiguous_question" && one(".chip", form))) return [];
  return JSON.parse(text).suggestions ?? [];
}

// The server's own words list the questions, which the page offers already.
function wordsFor(form, { code, message }) {
  if (code !== "ambiguous_question" || one("[data-questions]", form).hidden || fieldOf(form, "question").value) return message;
  const choose = one(".chip", form) ? "Choose one above" : `Choose one under \`question=${ANY_VALUE}\``;
  return `The file has several questions. ${choose}${form.dataset.upload ? "" : ", or import them all as a topic"}.`;
}

function showQuestions(form) {
  const box = one("[data-questions]", form);
  const names = shownTable?.questions.length > 1 && kindOf(form) === "questions" ? shownTable.questions : [];
  const hasColumn = all("[data-table] select", form).some((menu) => menu.value === "question");
  box.hidden = !(names.length || (!form.dataset.upload && (hasColumn || kindOf(form) === "topics")));
  one(".chips", box).replaceChildren(
    ...names.map((name, index) => {
      const value = String(index + 1);
      const ariaPressed = fieldOf(form, "question").value === value;
      const chip = make("button", { type: "button", className: "chip", ariaPressed }, make("span", {}, name));
      Object.assign(chip.dataset, { sets: "question", value });
      return chip;
    }),
  );
}

function changed(form, field) {
  if ("title" in field.dataset) return;
  attemptedSlug = null;
  if (field.closest("[data-table]")) return stateRoles(form, field);
  if (field.type === "file") forgetReading(form);
  if (field.checked && field.name in OPPOSITES) fieldOf(form, OPPOSITES[field.name]).checked = false;
  if (field.checked && "asTopic" in field.dataset) fieldOf(form, "question").value = "";
  if (["sheet", "question", "format", "fresh"].includes(field.name)) fieldOf(form, "columns").value = "";
  preview(form);
}

// The roles are those of the table as it is shown, so its sheet and header are stated with them.
function stateRoles(form, menu) {
  fieldOf(form, "columns").value = statedRoles(form, menu);
  fieldOf(form, "tags").value = withoutUnread(form, fieldOf(form, "tags").value, shownTable);
  for (const name of ["sheet", "header"]) fieldOf(form, name).value ||= shownTable.options[name] ?? "";
  if (!fieldOf(form, "columns").value.includes("=question")) fieldOf(form, "question").value = "";
  preview(form, { keepsTable: true });
}

// What was said of one file must not be applied to the next.
function forgetReading(form) {
  for (const field of all("[data-reading] [name], [name=unranked], [name=again], [name=only_new], [data-as-topic]", form)) {
    if (field.type === "checkbox") field.checked = false;
    else field.value = field.options?.[0].value ?? "";
  }
}

function acceptOffer({ form, dataset: { sets, value } }) {
  const field = fieldOf(form, sets);
  if (value !== ANY_VALUE) {
    Object.assign(field, field.type === "checkbox" ? { checked: true } : { value });
    return changed(form, field);
  }
  if (sets === "columns") return one("[data-table] select", form)?.focus();
  field.closest("details").open = true;
  field.focus();
}

function acceptChoice({ form, dataset }) {
  for (const [name, value] of Object.entries(JSON.parse(dataset.states))) fieldOf(form, name).value = value;
  attemptedSlug = null;
  preview(form);
}

async function store(form) {
  const outcome = await upload(form, false).catch((error) => {
    if (error.code !== "already_imported") throw error;
  });
  // The answer to an earlier try was lost, or someone else was quicker.
  if (!outcome) return form.dataset.upload ? preview(form) : location.assign(`/admin/${kindOf(form)}/${attemptedSlug}`);
  if (!outcome.created) {
    await redraw();
    return toast(`${counted(votesIn(outcome), "vote")} imported.`);
  }
  const slug = outcome.topic ?? outcome.question;
  const path = `/${kindOf(form)}/${slug}`;
  try {
    const isUntitled = (await api("GET", `/api${path}`)).title === slug;
    const title = titleOf(form) || (isUntitled && stemOf(fileOf(form)));
    if (title) await api(outcome.topic ? "PUT" : "PATCH", `/api${path}`, { body: { title } });
  } finally {
    location.assign(`/admin${path}`); // the votes are in, and staying here would invite a second import
  }
}

on("change", "[data-upload]", (form, event) => changed(form, event.target));
on("click", "[data-upload] [data-sets]", acceptOffer);
on("click", "[data-upload] [data-states]", acceptChoice);
on("submit", "[data-upload]", (form) => attempt(form, () => store(form)));
