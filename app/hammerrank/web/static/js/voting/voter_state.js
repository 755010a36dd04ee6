// One voter's state on one question, as the server gave it at one moment. Both ballots are drawn from it.
//
// A vote's Idempotency-Key is the voter's turn, which is the number of votes that they have cast. So of all the
// retries, tabs and devices that start from one state, the server stores one vote. Only a tap ever sends one.

import { api, randomHex } from "../api.js";
import { headersOf } from "../voter.js";

export const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

const withoutRanking = (status) => ({ status, ranking: [], tags: {}, pending: [], hidden: [] });

function call(voter, slug, method, path, headers, body) {
  return api(method, `/api/questions/${slug}${path}`, { body, headers: { ...voter.headers, ...headers } });
}

// The items' details are taken from the `earlier` state, unless the items have changed.
export async function readState(voter, slug, earlier) {
  // If the answer to a secret vote was lost, the key that it was sent with brings its receipt.
  const key = voter.secrets.get(`first:${slug}`)?.key;
  const found = await call(voter, slug, "GET", `/voter-state?items=${!earlier}`, key && { "Idempotency-Key": key });
  const hasOtherItems = earlier && !isSame([found.created_at, found.question.items], [earlier.created_at, earlier.question.items]);
  if (hasOtherItems) return readState(voter, slug);
  if (found.receipt) keepReceipt(voter, slug, found.receipt);
  if (found.question.secret && (found.has_voted || !voter.invite)) found.votes = await readSecretVote(voter, slug, found);
  return new VoterState(voter, { items: earlier?.items, ...found });
}

// A secret vote's status is "abstained", or "spent" if this browser has no receipt for it.
async function readSecretVote(voter, slug, { has_voted }) {
  const receipt = voter.secrets.get(`receipt:${slug}`);
  if (!receipt) return has_voted ? [withoutRanking("spent")] : [];
  const [vote = withoutRanking("abstained")] = (await call(voter, slug, "GET", "/votes/mine", headersOf(receipt))).votes;
  return [{ ...vote, receipt }];
}

function keepReceipt(voter, slug, receipt) {
  voter.secrets.set(`receipt:${slug}`, receipt);
  voter.secrets.set(`first:${slug}`, null);
}

// It has the fields of `GET …/voter-state`, and `latest`, the newest vote that stands.
class VoterState {
  #voter;
  #names;
  #memory;
  #draftMark;

  constructor(voter, found) {
    Object.assign(this, found);
    this.latest = this.votes[0];
    this.isPairs = this.question.ballot_size === 2 && this.items.length > 1;
    this.isAnswered = this.ballots_wanted ? this.ballots >= this.ballots_wanted : Boolean(this.latest);
    this.#voter = voter;
    this.#names = new Map([...this.merged, ...this.items.map(({ id, name }) => [id, name])]);
    this.#memory = this.question.secret ? voter.secrets : voter.memory;
    this.#draftMark = [this.created_at, this.isPairs];
  }

  call(method, path, headers, body) {
    return call(this.#voter, this.question.slug, method, path, headers, body);
  }

  reread() {
    return readState(this.#voter, this.question.slug, this);
  }

  // What the voter has begun and not submitted. One for an earlier question at this address, or the other ballot, is ignored.
  get draft() {
    const draft = this.#memory.get(`draft:${this.question.slug}`);
    return isSame(draft?.mark, this.#draftMark) ? draft : null;
  }

  saveDraft(fields) {
    this.#memory.set(`draft:${this.question.slug}`, fields && { ...fields, mark: this.#draftMark, turn: this.turn });
  }

  // Items are remembered by id, so that a draft follows a new name. A write-in has only its name.
  idsOf(names) {
    const ids = new Map(this.items.map(({ id, name }) => [name, id]));
    return names.map((name) => ids.get(name) ?? name);
  }

  // Gives the present names of these ids and names, less any that the organiser has removed.
  namesOf(entries) {
    const names = entries.map((entry) => (typeof entry === "number" ? this.#names.get(entry) : (this.find(entry) ?? entry)));
    return names.filter((name) => name && !this.hidden.includes(name));
  }

  // Gives the spelling of a name that the voter already has, among `offered` or on the server. A merged name gives its target.
  find(typed, offered = []) {
    const fold = (name) => (this.question.names === "exact" ? name : name.toLowerCase());
    const isTyped = (name) => typeof name === "string" && fold(name) === fold(typed);
    const found = [...offered, ...this.question.items, ...this.pending, ...this.hidden].find(isTyped);
    return found ?? this.merged.find(([name]) => isTyped(name))?.[1];
  }

  // The votes that stand and were cast after an earlier state or draft, newest first.
  castSince({ turn, votes = [] }) {
    return this.votes.slice(0, Math.max(this.turn - turn, 0)).filter(({ id }) => !votes.some((known) => known.id === id));
  }

  // Gives the state `after`, and the stored `vote` unless another took this turn. With no ranking it abstains.
  async cast(ranking, tags, key = `turn-${this.turn}`) {
    if (this.question.secret) return this.#castInSecret(ranking);
    // With a token from the start, a retry after a lost answer cannot become a second voter.
    if (!this.#voter.invite && !this.turn) await api("POST", "/api/voters");
    const answer = await this.call("POST", "/votes", { "Idempotency-Key": key }, { ranking, tags }).catch((error) => {
      if (error.code !== "idempotency_key_reused") throw error;
    });
    const after = await this.reread();
    const wasTurnErased = after.turn === this.turn && key.startsWith("turn-"); // an erased vote's key stays used
    if (wasTurnErased) return this.cast(ranking, tags, randomHex(16));
    return { after, vote: after.votes.find(({ id }) => id === answer?.id) };
  }

  // The invite casts a secret vote once, and from then on only its receipt reaches it.
  async #castInSecret(ranking) {
    const { slug } = this.question;
    const post = (headers) => this.call("POST", ranking ? "/votes" : "/abstentions", headers, ranking && { ranking });
    if (this.latest?.receipt) await post(headersOf(this.latest.receipt));
    else {
      // The receipt is made from this key, so it is kept before it is sent, and every try has the same one.
      const key = this.#memory.get(`first:${slug}`)?.key ?? randomHex(20);
      this.#memory.set(`first:${slug}`, { key });
      keepReceipt(this.#voter, slug, (await post({ "Idempotency-Key": key })).receipt);
    }
    const after = await this.reread();
    return { after, vote: after.latest };
  }

  async adoptReceipt(pasted) {
    const [receipt] = pasted.replace(/\s/g, "").match(/receipt_[0-9a-f]{48}/) ?? [];
    const incomplete = new Error("That is not a whole receipt. It begins with “receipt_”.");
    if (!receipt) throw incomplete;
    const own = await this.call("GET", "/votes/mine", headersOf(receipt)).catch((error) => {
      throw error.status === 401 ? incomplete : error;
    });
    if (!own.has_voted) throw new Error("No ballot has that receipt. It is for an abstention, or for another question.");
    keepReceipt(this.#voter, this.question.slug, receipt);
  }

  // Withdraws the latest vote of this state, and gives the state after.
  async withdraw() {
    await this.call("DELETE", `/votes/${this.latest.id}`).catch((error) => {
      if (!["vote_replaced", "unknown_vote"].includes(error.code)) throw error;
    });
    return this.reread();
  }
}
