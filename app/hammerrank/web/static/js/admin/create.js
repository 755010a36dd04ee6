// The form for a new question or topic. Its purpose and who will vote decide which settings it shows, and
// what they start from. A setting that was changed by hand stays as it is, and one that is hidden is not sent.

import { api, sendOnce } from "../api.js";
import { all, attempt, confirmed, on, one } from "../dom.js";
import { freeSlug, withLabels } from "../forms.js";
import { picturePicker } from "./pictures.js";
import { settingsOf } from "./settings.js";

const VOTES_PER_NETWORK = { replace: "10", add: "200" };
const NOTHING_THERE = [404, 412, 413, 422]; // it has been deleted, or was refused for what it says

const form = one("[data-create]");
const PURPOSES = JSON.parse(form.dataset.purposes);
const kind = form.dataset.create;
const isTopic = kind === "topics";
const named = (name) => form.elements[isTopic ? `settings.${name}` : name];
const boxOf = (name) => one(`[data-setting="${name}"]`, form);
const fieldOf = (name) => one("[name]", boxOf(name));
const leftOutQuestion = one("[data-left-out]", form); // a topic's form has none
const typedItems = () => form.elements.items.value.split("\n").map((line) => line.trim()).filter(Boolean);
const changedByHand = new Set();

const pictures = picturePicker(form.elements.items);
form.elements.items.closest("label").after(pictures.element);

function suggest(name, value) {
  if (changedByHand.has(name)) return;
  const field = fieldOf(name);
  if (field.type === "checkbox") field.checked = value;
  else field.value = value ?? "";
}

function show(box, isShown) {
  box.hidden = !isShown;
  for (const field of all("[name]", box)) field.disabled = !isShown;
}

function applyChoices() {
  const purpose = PURPOSES[named("purpose").value];
  if (!changedByHand.has("voters")) form.elements.voters.value = purpose.values.voting === "invite" ? "invited" : "room";
  const voters = form.elements.voters.value;
  named("voting").value = voters === "invited" ? "invite" : "public";

  one("[data-winners-label]", form).textContent = purpose.winnersLabel;
  one("[data-cut-off]", form).hidden = !purpose.dealsByCutOff;

  const asksAboutLeftOut = purpose.asksAboutLeftOut && leftOutQuestion !== null;
  if (leftOutQuestion) show(leftOutQuestion, asksAboutLeftOut);
  const offersEveryItem = asksAboutLeftOut && one(":checked", leftOutQuestion)?.value === "last";
  const isNeedless = {
    unranked: asksAboutLeftOut,
    ballot_size: offersEveryItem,
    secret: voters !== "invited",
    per_network: voters === "invited",
  };
  for (const box of all("[data-setting]", form)) {
    const name = box.dataset.setting;
    show(box, purpose.settings.includes(name) && !isNeedless[name]);
    if (name in purpose.values) suggest(name, purpose.values[name]);
  }

  const [secret, size] = [fieldOf("secret"), fieldOf("ballot_size")];
  if (!secret.disabled && secret.checked) suggest("results", "after-close"); // live ones would show each vote
  if (!size.disabled && size.value === "2") suggest("repeat", "add"); // each tap is a vote
  const repeat = fieldOf("repeat").disabled ? purpose.values.repeat : fieldOf("repeat").value;
  suggest("per_network", voters === "internet" ? VOTES_PER_NETWORK[repeat] : "off");
}

function isSent(field) {
  if (field.disabled || field.name === "voters" || !field.value.trim()) return false;
  return field.type !== "radio" || field.checked;
}

// The last request that made something, or may have.
let latest = null;

// It is safe to repeat. The admin's slug is chosen here, and anybody else's by the server.
async function save(request) {
  if (request.isSaved) return;
  if (request.slug) await api("PUT", `/api/${kind}/${request.slug}`, { body: request.body });
  else request.slug = (await (await sendOnce("POST", `/api/${kind}`, { body: request.body })).json()).slug;
  request.isSaved = true;
}

// Saving again can only add, so what was made from a form that has since been corrected is made anew.
async function discard(request) {
  try {
    if (!request.slug) await save(request); // its answer was lost, and only that names it
    const path = `/${kind}/${request.slug}`;
    const made = await api("GET", `/api${path}`);
    const { invites } = await api("GET", `/api/admin${path}/invites`);
    const hasVotes = (made.questions ?? [made]).some((question) => question.votes || question.held);
    if (hasVotes || invites.length) throw new Error(`Your first try made “${made.title}”, which is in use already. Change it on its own page.`);
    await api("DELETE", `/api${path}`);
  } catch (error) {
    if (!NOTHING_THERE.includes(error.status)) throw error;
  }
}

// Those who never saw a write-in would have no opinion of it, so a few voters could elect it.
function requireListedCandidates(body) {
  const isCivs = one('[name$="rule"]:checked:enabled', form)?.value === "civs";
  const writeIns = (body.settings ?? body).write_ins ?? (isTopic || typedItems().length ? "off" : "open");
  if (!isCivs || writeIns === "off") return;
  throw new Error("Counting as CIVS does needs every candidate on the ballot. List them all and take no write-ins, or choose another way to count.");
}

async function create() {
  await pictures.opened();
  const body = settingsOf(form, isSent);
  requireListedCandidates(body);
  const chosen = one("[data-slug]", form)?.value; // only the admin has this field
  const typed = JSON.stringify([body, chosen]);
  if (latest?.typed !== typed) {
    if (latest) await discard(latest);
    latest = null;
    const slug = chosen === undefined ? null : await freeSlug(form, kind, body.title ?? "");
    latest = { typed, body, slug };
  }
  await save(latest).catch((error) => {
    if (NOTHING_THERE.includes(error.status)) latest = null;
    throw withLabels(form, error);
  });
  await pictures.attach(`/api/${kind}/${latest.slug}`);
  location.assign(`/admin/${kind}/${latest.slug}`);
}

function noteChange({ target }) {
  const box = target.closest("[data-setting]");
  if (box) changedByHand.add(box.dataset.setting);
  if (target.name === "voters") changedByHand.add("voters");
  if (target.name === "anchor-item") one("#anchor-items").replaceChildren(...typedItems().map((name) => new Option(name)));
  applyChoices();
}

// Names with commas between them are most likely meant as several items.
async function isListMeant() {
  const [first, ...others] = typedItems();
  if (!first || others.length || !/[,;\t]/.test(first)) return true;
  return confirmed(`“${first}” is one item. To make it several, cancel and put each on a line of its own.`, "Create with one item");
}

form.addEventListener("input", noteChange);
form.addEventListener("change", noteChange);
on("submit", "[data-create]", async () => {
  if (await isListMeant()) attempt(form, create);
});
applyChoices();
