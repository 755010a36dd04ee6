// Keeps a page true. The server streams the lines of it that change; where no stream can be had, it is fetched whole.
// A page with data-follows follows whole. On any other, only the elements with data-live and an id do.

import { randomHex, send } from "./api.js";
import { all, one } from "./dom.js";
import { morph, remember } from "./morph.js";
import { adoptParts, expireLiveParts } from "./parts.js";
import "./sizing.js";
import { released } from "./taps.js";

const POLL_MILLISECONDS = 2000;
const SILENCE_MILLISECONDS = 12_000; // the server speaks every 5 seconds
// Over HTTP/1.1 a browser has six connections to a server, for all its windows and frames, and a stream keeps one.
const MOST_STREAMS = 3;

const ownId = randomHex(8);
const otherPages = new BroadcastChannel("hammerrank:streams");
const newerStreams = new Set();
const sharedAddress = one("[data-follows]")?.dataset.follows;
const isWholePage = sharedAddress !== undefined;
let stream, timer;
let turn = 0; // what was asked for in an earlier turn is not shown

const followed = () => all(isWholePage ? "main" : "[data-live]");
const address = () => sharedAddress || location.pathname + location.search;

function stop() {
  turn += 1;
  clearTimeout(timer);
  if (stream) otherPages.postMessage({ id: ownId, isOpen: false });
  stream?.close();
  stream = null;
}

function follow() {
  stop();
  if (document.hidden || !followed().length) return;
  if (newerStreams.size < MOST_STREAMS) listen();
  else poll();
}

function listen() {
  let lines = null;
  // After a restart, the crowd comes back spread out, and to the cheaper stream.
  const giveUp = () => {
    if (!lines) return poll();
    stop();
    timer = setTimeout(follow, Math.random() * POLL_MILLISECONDS);
  };
  stream = new EventSource(address());
  otherPages.postMessage({ id: ownId, isOpen: true });
  timer = setTimeout(giveUp, SILENCE_MILLISECONDS);
  stream.onerror = giveUp;
  stream.onmessage = ({ data }) => {
    clearTimeout(timer);
    timer = setTimeout(giveUp, SILENCE_MILLISECONDS);
    showConnection(true);
    const pieces = JSON.parse(data);
    if (!pieces) return;
    lines = pieces.flatMap((piece) => (Array.isArray(piece) ? lines.slice(...piece) : piece.split("\n")));
    show(lines.join("\n"), turn);
  };
}

const poll = () => refresh(POLL_MILLISECONDS).catch(() => {});

// Fetches the page at its present address, and follows that after a pause.
export async function refresh(pause = 0) {
  stop();
  const ownTurn = turn;
  let isConnected = false;
  try {
    const markup = await send("GET", address()).then((response) => response.text(), (error) => {
      if (error.status < 429 && error.text.includes('id="main"')) return error.text; // it may have been deleted
      throw error;
    });
    await show(markup, ownTurn);
    isConnected = true;
  } finally {
    if (ownTurn === turn) {
      showConnection(isConnected);
      timer = setTimeout(follow, isConnected ? pause : POLL_MILLISECONDS);
    }
  }
}

async function show(markup, ownTurn) {
  await released;
  if (ownTurn !== turn) return;
  const page = new DOMParser().parseFromString(markup, "text/html");
  if (!isWholePage) {
    for (const region of followed()) {
      const wanted = page.getElementById(region.id);
      if (wanted) morph(region, wanted);
    }
    return;
  }
  if (needsOtherStyles(page)) return location.reload();
  document.title = page.title;
  if (!morph(one("main"), one("main", page))) return;
  expireLiveParts();
  adoptParts();
}

// After an upgrade, or when the front page has become a topic's.
function needsOtherStyles(page) {
  const sheetsOf = (root) => all('link[rel="stylesheet"]', root).map((link) => link.getAttribute("href"));
  const loaded = sheetsOf(document);
  return sheetsOf(page).some((sheet) => !loaded.includes(sheet));
}

function showConnection(isConnected) {
  document.documentElement.dataset.connection = isConnected ? "live" : "lost";
  one("#disconnected")?.toggleAttribute("hidden", isConnected);
}

otherPages.onmessage = ({ data }) => {
  if (data.isOpen) newerStreams.add(data.id);
  else newerStreams.delete(data.id);
  if (stream && newerStreams.size >= MOST_STREAMS) poll();
};
document.addEventListener("visibilitychange", () => {
  newerStreams.clear();
  follow();
});
addEventListener("pagehide", stop);
addEventListener("online", follow);
addEventListener("offline", () => showConnection(false));
// An admin's page that has been redrawn has new elements, and may have its first that follow.
addEventListener("drawn", () => {
  followed().forEach(remember);
  if (!timer) follow();
});
followed().forEach(remember);
adoptParts();
follow();
