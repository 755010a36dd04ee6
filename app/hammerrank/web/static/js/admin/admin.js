// The admin's forms and buttons. Most say in their markup what they do:
//   data-api="METHOD /path"   the request; its body is data-body, with a form's edited fields added
//                             With several paths, it is sent to each in turn.
//   data-confirm="…"          a question to ask first
//   data-done="…"             what to say once it is done; {votes} is the number that changed
//   data-adds="items"         instead, say by how many that list has grown
//   data-reads="…"            one of READERS, for a form whose fields are not the body as they stand
//   data-then="…"             one of AFTERWARDS; by default the page is redrawn
// A request to a path that some element names in data-resource carries that element's data-etag as If-Match.

import { LONG_TIMEOUT_SECONDS, api, send, sendOnce } from "../api.js";
import "../copy.js";
import { attempt, confirmed, counted, make, on, one, openDialog, toast } from "../dom.js";
import { conflictNote, isEdited, revealConflict } from "../edits.js";
import { fieldsOf, redraw, withLabels } from "../forms.js";
import { inviteListOf, inviteTagsOf } from "./invite_list.js";
import { adoptParts } from "../parts.js";
import { shrink, upload } from "./pictures.js";
import { settingsOf } from "./settings.js";
import "./sign_in.js";
import "./upload.js";

const OUTDATED = [404, 409, 412];
const SHOWN_ONCE = ["reveal", "replace", "download"];
const MOST_INVITES_LISTED = 200;
const UNRESOLVED = "This was changed elsewhere, so nothing was saved. Choose which version to keep, then save.";

// Each throws if the form cannot be sent as it is.
const READERS = {
  edited: (form) => fieldsOf(form, isEdited),
  filled: fieldsOf,
  settings: settingsOf,
  inviteList: inviteListOf,
  inviteTags: inviteTagsOf,
  questionsNotSecret: (form) => ({ questions: (fieldsOf(form).questions ?? []).map((title) => ({ title, secret: false })) }),
};

// Each returns what to say, if anything.
const AFTERWARDS = {
  leave: () => location.assign("/admin"),

  async redraw(response, { done }) {
    if (!done.includes("{votes}")) return done;
    const { changed } = await response.json();
    return changed ? done.replace("{votes}", counted(changed, "vote")) : "No vote needed that any more, so none was changed.";
  },

  async reveal(response) {
    const { link, token } = await response.json();
    showSecret(link ?? token);
  },

  // Replaces the browser's own link. Were it reissued in one request, a lost answer would lock its organiser out.
  async replace(response, { api: call }) {
    const { link, token } = await response.json();
    const old = one("[data-own-link]").dataset.ownLink;
    await send("POST", "/api/admin/session", { headers: { Authorization: `Bearer ${token}` } });
    await send("DELETE", `${call.split(" ")[1]}/${old}`).catch(showTrueState);
    showSecret(link);
  },

  async download(response) {
    const file = await response.blob();
    const [, name] = response.headers.get("Content-Disposition").match(/filename="(.*)"/);
    make("a", { href: URL.createObjectURL(file), download: name }).click();
    const table = await file.text();
    showSecret(table, [...table.matchAll(/^(\d+),(.*),(.*)\r$/gm)].slice(0, MOST_INVITES_LISTED).map(inviteRow));
  },
};

// A token is put on the screen before anything else can fail, as it cannot be asked for again.
function showSecret(text, invites = []) {
  const fill = (text, invites) => {
    one("#secret textarea").value = text;
    one("#invite-links").replaceChildren(...invites);
  };
  fill(text, invites);
  openDialog(one("#secret")).then(() => fill("", []));
}

// Makes a row from a line of the CSV, so that each link can be sent from a phone.
function inviteRow([, id, cell, link]) {
  const name = cell.replace(/^"(.*)"$/, "$1").replaceAll('""', '"') || `Invite ${id}`;
  const button = make("button", { type: "button", ariaLabel: `Copy the link of ${name}` }, "Copy");
  button.dataset.copy = "";
  return make("div", { className: "row" }, make("label", {}, make("bdi", {}, name), make("input", { readOnly: true, value: link })), button);
}

function versionHeaders(path) {
  const etag = one(`[data-resource="${path}"]`)?.dataset.etag;
  return etag ? { "If-Match": etag } : {};
}

async function perform(element, fields) {
  const { body, confirm: question, then = "redraw", adds } = element.dataset;
  const [method, path, ...morePaths] = element.dataset.api.split(" ");
  const request = {
    body: body || fields ? { ...JSON.parse(body ?? "{}"), ...fields } : undefined,
    headers: versionHeaders(path),
    seconds: LONG_TIMEOUT_SECONDS,
  };
  if (question && !(await confirmed(question, (one("button", element) ?? element).textContent))) return;
  await attempt(element, async () => {
    if (fields && !Object.keys(request.body).length) throw new Error("Nothing is filled in or changed, so nothing was saved.");
    const before = adds && (await api("GET", path));
    const response = SHOWN_ONCE.includes(then)
      ? await sendOnce(method, path, request).catch((error) => showTrueState(withLabels(element, error), "Try again here: it will not be made twice."))
      : await send(method, path, request).catch((error) => showTrueState(withLabels(element, error)));
    for (const other of morePaths) await send(method, other, { ...request, headers: versionHeaders(other) }).catch(showTrueState);
    const outcome = adds
      ? describeAdded(adds, (await response.json())[adds].length - before[adds].length, fields[adds]?.length)
      : await AFTERWARDS[then](response, element.dataset);
    if (then === "leave") return;
    await redraw(element).then(
      () => toast(outcome ?? ""),
      () => toast(`${outcome ?? "Saved."} The page could not be refreshed, so reload it.`, { stays: true }),
    );
  });
}

async function showTrueState(error, remedy) {
  if (!error.isUncertain && !OUTDATED.includes(error.status)) throw error;
  const isRedrawn = await redraw().then(() => true, () => false);
  if (error.code === "changed_since" && revealConflict(one("main"))) error.message = UNRESOLVED;
  const advice = isRedrawn ? "check the page as it is now" : "reload the page to check";
  if (error.isUncertain) error.message = `No answer came from the server. ${remedy ?? `This may have gone through: ${advice}.`}`;
  throw error;
}

function describeAdded(list, added, typed) {
  const rest = added < typed ? ` The ${added ? "rest" : "names"} are there already, perhaps hidden or renamed.` : "";
  return `${added > 0 ? counted(added, list.slice(0, -1)) : "Nothing"} added.${rest}`;
}

async function savePicture(itemPath, canvas, headers) {
  try {
    await upload(itemPath, canvas, headers).catch(showTrueState);
  } catch (error) {
    if (error.code !== "changed_since") throw error;
    await offerPictureAgain(itemPath, canvas);
    throw new Error("This item was changed elsewhere, so nothing was saved. Choose which picture to keep.");
  }
  await redraw();
  toast("The picture is saved.");
}

// The page shows the item as it is now, and the refused picture goes beside that.
async function offerPictureAgain(itemPath, canvas) {
  const picker = one("[data-picture-of]").closest("div");
  const note = conflictNote([make("p", {}, "Your picture, which is not saved:"), canvas], {
    keepMine: () => attempt(picker, () => savePicture(itemPath, canvas, versionHeaders(itemPath))),
  });
  picker.before(note);
  await one(".item-picture")?.decode().catch(() => {}); // it pushes the note down as it loads
  note.scrollIntoView({ block: "end" });
}

on("click", "button[data-api]", (button) => perform(button));
on("submit", "form[data-api]", (form) => {
  if (revealConflict(form)) return toast(UNRESOLVED, { stays: true });
  try {
    perform(form, READERS[form.dataset.reads ?? "edited"](form));
  } catch (error) {
    attempt(form, () => Promise.reject(error));
  }
});
on("change", "[data-picture-of]", (input) => {
  const [file] = input.files;
  input.value = ""; // so that the same file can be tried again
  const itemPath = input.dataset.pictureOf;
  const headers = versionHeaders(itemPath);
  if (file) attempt(input.closest("div"), async () => savePicture(itemPath, await shrink(file), headers));
});
// Back may bring the page out of memory, as it was before it was left.
addEventListener("pageshow", (event) => event.persisted && location.reload());
adoptParts();
