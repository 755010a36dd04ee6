// A double tap is one tap. For a moment after a control is pressed, and again after the page has changed in
// answer, an invisible shield covers its place, so that a second tap cannot land on whatever is there by then.

const SHIELD_MILLISECONDS = 500;
const MARGIN = 6;
const CONTROLS = "button, a, summary, label:has([type=checkbox]), [data-explains]";
const KEY = "hammerrank:tap";

const shield = Object.assign(document.createElement("div"), { className: "shield", onclick() {} });
let place = null; // of the control that was pressed last
let timer;

export function shieldLastTap() {
  if (!place) return;
  const { x, y, width, height } = place;
  const box = { left: x - MARGIN, top: y - MARGIN, width: width + 2 * MARGIN, height: height + 2 * MARGIN };
  for (const [name, pixels] of Object.entries(box)) shield.style[name] = `${pixels}px`;
  // Outside an open dialog it would be inert.
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(shield);
  clearTimeout(timer);
  timer = setTimeout(() => shield.remove(), SHIELD_MILLISECONDS);
}

addEventListener("click", (event) => {
  const control = event.detail && event.target.closest(CONTROLS); // a key's click has no detail
  if (!control) return;
  place = control.getBoundingClientRect();
  shieldLastTap();
}, true);
addEventListener("keydown", (event) => {
  place = null;
  if (event.repeat && event.key === "Enter" && event.target.closest(CONTROLS)) event.preventDefault(); // a held key is one press
}, true);
addEventListener("close", shieldLastTap, true);

// The second tap may arrive on the next page.
try {
  const storage = sessionStorage;
  place = JSON.parse(storage.getItem(KEY));
  storage.removeItem(KEY);
  shieldLastTap();
  addEventListener("pagehide", () => shield.isConnected && storage.setItem(KEY, JSON.stringify(place)));
} catch {
  // Storage is blocked.
}

// A click is lost if what was pressed is replaced before the release, so a redraw waits for that.
export let released = Promise.resolve();
addEventListener("pointerdown", () => {
  const pressed = new AbortController();
  released = new Promise((resolve) => pressed.signal.addEventListener("abort", () => setTimeout(resolve, 50)));
  for (const type of ["pointerup", "pointercancel", "pointermove"]) {
    addEventListener(type, (event) => event.buttons || pressed.abort(), { signal: pressed.signal });
  }
});
