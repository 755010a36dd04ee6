// Parts of a page that the server renders, fetched when they are in view and out of date.

import { LONG_TIMEOUT_SECONDS, send } from "./api.js";
import { all, make, one } from "./dom.js";
import { morph } from "./morph.js";
import { released } from "./taps.js";

const RETRY_SECONDS = [1, 2, 4, 8, 15, 30];
const LONGEST_PENDING_PAUSE_SECONDS = 4; // the server drops a computation that nobody has asked about for 10

const parts = new WeakMap();
const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
const inView = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) parts.get(one("[data-part]", target) ?? target).see(isIntersecting);
});

class Part {
  #element;
  #isDue;
  #isSeen = false;
  #isBusy = false;
  #retries = 0;
  #retryTimer;
  #latestRequest = 0;

  constructor(element) {
    this.#element = element;
    this.#isDue = this.#isPending;
  }

  get #isPending() {
    return one("[data-pending]", this.#element) !== null;
  }

  see(isSeen) {
    this.#isSeen = isSeen;
    this.#catchUp();
  }

  expire(retries = 0) {
    this.#isDue = true;
    this.#retries = retries;
    this.#catchUp();
  }

  async #catchUp() {
    const isWanted = this.#isDue && this.#isSeen && this.#element.isConnected;
    if (this.#isBusy || !isWanted) return;
    clearTimeout(this.#retryTimer);
    this.#isBusy = true;
    this.#isDue = false;
    const isLoaded = await this.load().then(() => true, (error) => this.#showFailure(error));
    if (!isLoaded || this.#isPending) {
      let seconds = RETRY_SECONDS[this.#retries] ?? RETRY_SECONDS.at(-1);
      if (isLoaded) seconds = Math.min(seconds, LONGEST_PENDING_PAUSE_SECONDS);
      this.#retryTimer = setTimeout(() => this.expire(this.#retries + 1), seconds * 1000);
    }
    if (isLoaded) await pause(Number(this.#element.dataset.pace ?? 0));
    this.#isBusy = false;
    this.#catchUp();
  }

  async load(address = this.#element.dataset.part) {
    const element = this.#element;
    const request = ++this.#latestRequest;
    const markup = await (await send("GET", withChoice(address, element.dataset.takes), { seconds: LONG_TIMEOUT_SECONDS })).text();
    await released;
    if (request !== this.#latestRequest) return;
    element.dataset.part = address;
    morph(element, make("div", { innerHTML: markup }));
  }

  #showFailure({ status }) {
    if (status === 401) location.reload(); // to the sign-in form
    // What it showed may no longer be true.
    morph(this.#element, make("div", {}, make("p", { className: "quiet" }, "This could not be worked out just now. Trying again…")));
    return false;
  }
}

// Adds the reader's choice of a period, say, which the page's own address holds.
function withChoice(address, name) {
  const url = new URL(address, location.href);
  const choice = new URLSearchParams(location.search).get(name);
  if (name && choice) url.searchParams.set(name, choice);
  return url;
}

export function adoptParts() {
  for (const element of all("[data-part]").filter((element) => !parts.has(element))) {
    parts.set(element, new Part(element));
    inView.observe(element.closest("[data-fetches-part]") ?? element); // which may be in view while its part is folded away
  }
}

export function expireLiveParts() {
  for (const element of all("[data-part][data-pace]")) parts.get(element)?.expire();
}

export const loadPart = (element, address) => parts.get(element).load(address);
