// One question's ballot: what it offers, and casting or withdrawing the vote.

import { api, randomHex } from "./api.js";
import { attempt, make, on, one } from "./dom.js";
import { Editor } from "./editor.js";
import { voterHeaders } from "./memory.js";
import { fromVote, shuffled, toVote } from "./ranking.js";
import { showStep } from "./steps.js";

const SUGGESTED = 6;
const OFFERED_WHOLE = 12; // a question on its own with no more items than this offers them all
const SIEVED = 30;
const LONGEST_QUERY = 4000;

export class Ballot {
  #setup;
  #names;
  #editor = new Editor(() => this.#touch());
  #question;
  #voteId = null;
  #idempotencyKey = null; // null while the ranking is untouched

  // `events` has `cast(question, places, isHeld)` and `withdrawn(question)`.
  constructor(setup, events) {
    this.#setup = setup;
    on("submit", "#adding", (form) => attempt(one("#ballot"), () => this.#add(form)));
    on("click", "#submit", () => attempt(one("#ballot"), async () => {
      const { status } = await this.#cast();
      await events.cast(this.#question, this.#editor.places, status === "held");
    }));
    on("click", "#retract, #undo", (button) => attempt(button.closest("[data-step]"), async () => {
      await this.#call("DELETE", `votes/${this.#voteId}`);
      await events.withdrawn(this.#question);
    }));
  }

  // `known` is the names that the voter ticked, or null for all.
  async open(question, known) {
    // An election does not have the items that were written in on its topic's other questions.
    const asked = ["votes/mine", "items"].map((path) => this.#call("GET", path, {}, question));
    const [{ votes }, { items }] = await Promise.all(asked);
    this.#names = items.filter(({ status }) => status === "shown").map(({ name }) => name);
    known &&= known.filter((name) => this.#names.includes(name));
    one("#all-items").replaceChildren(...this.#names.map((value) => make("option", { value })));
    const earlier = question.repeat === "replace" ? votes[0] : undefined;
    const places = fromVote(earlier?.ranking);
    const offered = new Set([...(await this.#offer(question, known)), ...places.flat()]);
    this.#question = question;
    this.#voteId = earlier?.id ?? null;
    this.#idempotencyKey = null;
    this.#editor.start(shuffled([...offered]), places);
    one("#adding").reset();
    one('[data-sieve="pool"]').value = "";
    const takesWriteIns = question.write_ins !== "off";
    const { invite, isAdmin } = this.#setup;
    showStep("ballot", question.title, {
      [question.unranked]: true,
      [invite ? "invited" : isAdmin ? "admin" : "anonymous"]: true,
      [takesWriteIns ? "write-in" : "lookup"]: true,
      adding: takesWriteIns || this.#names.some((name) => !offered.has(name)),
      review: question.write_ins === "review",
      many: offered.size > SIEVED,
      voted: earlier,
      held: earlier?.status === "held",
    });
  }

  async #offer(question, known) {
    const isShort = !this.#setup.isTour && this.#names.length <= OFFERED_WHOLE;
    if (question.unranked === "last" || isShort) return this.#names;
    const query = new URLSearchParams({ size: SUGGESTED });
    // An address has room for only so many names. A random share of them still leaves a good choice.
    for (const name of known?.length < this.#names.length ? shuffled(known) : []) {
      if (String(query).length < LONGEST_QUERY) query.append("known", name);
    }
    return (await this.#call("GET", `next-ballot?${query}`, {}, question)).items;
  }

  #touch() {
    this.#idempotencyKey = randomHex(16);
    one("#ballot .problem").replaceChildren();
  }

  #add(form) {
    const typed = one("input", form).value.trim().normalize();
    const fold = (name) => (this.#question.names === "exact" ? name : name.toLowerCase());
    const name = [...this.#editor.offered, ...this.#names].find((name) => fold(name) === fold(typed));
    if (!name && this.#question.write_ins === "off") throw new Error(`“${typed}” is not one of the items.`);
    if (typed) this.#editor.add(name ?? typed);
    form.reset();
  }

  async #cast() {
    const { places } = this.#editor;
    const typed = one("#adding input").value.trim();
    if (typed) throw new Error(`Press Add to rank “${typed}”, or clear the box.`);
    const fewest = this.#question.unranked === "last" ? 1 : 2;
    if (places.flat().length < fewest) throw new Error(`Pick at least ${fewest === 1 ? "one" : "two"} first.`);
    if (!this.#idempotencyKey) throw new Error("This is the vote you gave before. It still counts.");
    // With a token from the start, a retry after a lost answer cannot become a second voter.
    if (!this.#setup.invite) await api("POST", "/api/voters");
    const headers = { "Idempotency-Key": this.#idempotencyKey };
    const answer = await this.#call("POST", "votes", { body: { ranking: toVote(places) }, headers });
    this.#voteId = answer.id;
    return answer;
  }

  #call(method, path, { body, headers } = {}, question = this.#question) {
    const options = { body, headers: { ...headers, ...voterHeaders(this.#setup.invite) } };
    return api(method, `/api/questions/${question.slug}/${path}`, options);
  }
}
