// Every request that the pages make. None waits for ever, and each failure has words for a person.

const TIMEOUT_SECONDS = 30;
export const LONG_TIMEOUT_SECONDS = 600; // for work that grows with the votes

const UNREACHABLE = "The server cannot be reached. Check your connection and try again.";
const NO_ANSWER = "The server did not answer. Try again in a moment.";
// The API's own words for these are meant for programmers.
const WORDS = {
  admin_only: "This browser may not do this any more. Sign in again, or open your organiser link.",
  token_required: "Voting needs a cookie. Allow cookies for this site, and try again.",
  foreign_origin: "The server does not accept changes from this address. Open the site at its own address.",
  unknown_question: "This question has been deleted.",
  unknown_topic: "This topic has been deleted.",
  deleted_since: "This has been deleted, so nothing was saved.",
  changed_since: "This was changed elsewhere, so nothing was saved. Check the page as it is now, and try again.",
  internal_error: "Something went wrong on the server. Try again in a moment.",
};

const API_WORDS = / \([a-z_]+: [\w-]+\)/g; // as in "turn secrecy off (secret: false)"

export class Refusal extends Error {
  static of(status, text) {
    let problem = {};
    try {
      problem = JSON.parse(text) ?? {};
    } catch {
      // A proxy answered, or nothing did.
    }
    const { code, detail } = problem.status === status ? problem : {};
    const unexplained = { 0: UNREACHABLE, 413: "That is too large for the server." }[status] ?? NO_ANSWER;
    return Object.assign(new Refusal(WORDS[code] ?? detail?.replace(API_WORDS, "") ?? unexplained), { status, code, text });
  }

  // Whether the server may have done the work all the same.
  get isUncertain() {
    return !this.code || this.status >= 500;
  }
}

export async function send(method, path, { body, headers = {}, seconds = TIMEOUT_SECONDS } = {}) {
  const isFile = body instanceof Blob;
  const json = body === undefined || isFile ? {} : { "Content-Type": "application/json" };
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), seconds * 1000);
  let response, text;
  try {
    response = await fetch(path, { method, headers: { ...json, ...headers }, body: isFile ? body : JSON.stringify(body), signal: timeout.signal });
    text = await response.clone().text();
  } catch {
    throw Refusal.of(timeout.signal.aborted ? 504 : 0, "");
  } finally {
    clearTimeout(timer);
  }
  // A network's sign-in page answers 200 to anything, but without the policy that all our answers carry.
  if (!response.ok || !response.headers.has("Content-Security-Policy")) throw Refusal.of(response.status, text);
  return response;
}

export async function api(method, path, options) {
  const response = await send(method, path, options);
  return response.status === 204 ? null : response.json();
}

const unanswered = new Map();

// Until an answer comes, the same request has the same key. So trying again creates nothing twice.
export async function sendOnce(method, path, options) {
  const request = JSON.stringify([path, options.body]);
  if (!unanswered.has(request)) unanswered.set(request, randomHex(20));
  const response = await send(method, path, { ...options, headers: { ...options.headers, "Idempotency-Key": unanswered.get(request) } });
  unanswered.delete(request);
  return response;
}

export function randomHex(bytes) {
  const values = crypto.getRandomValues(new Uint8Array(bytes));
  return [...values].map((value) => value.toString(16).padStart(2, "0")).join("");
}
