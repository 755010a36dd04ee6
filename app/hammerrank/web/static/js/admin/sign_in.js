// Signing in with the admin token, or with an organiser or creator link, and signing out.

import { send } from "../api.js";
import { attempt, confirmed, on, one } from "../dom.js";

const DEAD_LINK = "This link is incomplete, or has been replaced or revoked. Ask whoever gave it to you for a new one.";

const tokenIn = (link) => link.match(/#link=(.*)/)?.[1];

async function startSession(token, refusal) {
  if (/[^\x20-\x7e]/.test(token)) throw new Error(refusal); // no header could carry it
  await send("POST", "/api/admin/session", { headers: { Authorization: `Bearer ${token}` } }).catch((error) => {
    throw [401, 403].includes(error.status) ? new Error(refusal) : error;
  });
}

async function signIn(form) {
  const typed = one('[type="password"]', form).value.trim();
  await startSession(tokenIn(typed) ?? typed, tokenIn(typed) ? DEAD_LINK : "That is not the admin token.");
  const dialog = form.closest("dialog");
  if (!dialog) return location.reload();
  form.reset();
  dialog.close("signed in");
}

// The link leaves the address bar, where it could be shared by accident. It stays if a reload may help.
async function followLink() {
  const token = tokenIn(location.hash);
  if (!token) return;
  await attempt(one("main"), async () => {
    const failure = await startSession(token, DEAD_LINK).catch((error) => error);
    if (!failure || failure.message === DEAD_LINK) history.replaceState(null, "", location.pathname + location.search);
    if (failure) throw failure;
    location.reload();
  });
}

async function signOut() {
  await send("DELETE", "/api/admin/session").catch((error) => {
    if (error.status !== 401) throw error;
  });
  location.assign("/admin");
}

on("submit", "[data-sign-in]", (form, event) => {
  event.preventDefault(); // or it would close its dialog at once
  attempt(form, () => signIn(form));
});
on("click", "#sign-out", async (button) => {
  const question = button.dataset.confirm;
  if (!question || (await confirmed(question, "Sign out"))) attempt(button, signOut);
});
addEventListener("hashchange", followLink);
followLink();
