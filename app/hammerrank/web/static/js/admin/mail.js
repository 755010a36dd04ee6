// The Invites tab on a server that sends mail: the organiser's choices, and sending.

import { LONG_TIMEOUT_SECONDS, api, send, sendOnce } from "../api.js";
import { attempt, confirmed, counted, on, one, toast } from "../dom.js";
import { redraw } from "../forms.js";
import { mailedInvitesOf } from "./invite_list.js";

const pathOf = (tail) => `${one("#mail-choices").dataset.path}/${tail}`;

async function save(choices) {
  const { preview } = await api("PATCH", pathOf("mail"), { body: choices });
  if (!one("#mail-preview")) return;
  one("#mail-subject").textContent = preview.subject;
  one("#mail-text").textContent = preview.text;
}

// What is sent is what the page shows, with the deadline in this browser's zone.
const saveAll = () => save({
  message: one("#mail-message").value,
  send_result: one("#mail-result").checked,
  time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
});

const showFailure = (error) => toast(`That was not saved. ${error.message}`, { stays: true });

on("change", "#mail-message", ({ value }) => save({ message: value }).catch(showFailure));
on("change", "#mail-result", (box) => {
  save({ send_result: box.checked }).then(() => toast("Saved."), (error) => {
    box.checked = !box.checked;
    showFailure(error);
  });
});
on("click", "#mail-preview summary", () => saveAll().catch(showFailure));

function sendTest() {
  one("#inviting .problem").replaceChildren(); // it is about the list, but lies just below
  attempt(one("#mail-test"), async () => {
    const email = one("#mail-test input").value.trim();
    if (!email) throw new Error("Type your address first.");
    await saveAll();
    await send("POST", pathOf("mail/tests"), { body: { email }, seconds: LONG_TIMEOUT_SECONDS });
    toast(`A test was sent to ${email}.`);
  });
}

on("click", "#mail-test button", sendTest);
// Enter would submit the form around it, which hands the links out.
on("keydown", "#mail-test input", (_, event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  sendTest();
});

on("click", "#send-invitations", async ({ form, textContent }) => {
  let invites;
  try {
    invites = mailedInvitesOf(form);
  } catch (error) {
    return attempt(form, () => Promise.reject(error));
  }
  if (!(await confirmed(`Mail ${counted(invites.length, "invitation")} now?`, textContent))) return;
  await attempt(form, async () => {
    await saveAll();
    await sendOnce("POST", pathOf("invites"), { body: { invites }, seconds: LONG_TIMEOUT_SECONDS });
    await redraw(form).catch(() => location.reload());
    toast(`${counted(invites.length, "invitation")} will be mailed.`);
  });
});
