// A voter's votes on one question. Whatever this returns was read from the server.

import { api, randomHex } from "../api.js";

export const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export class OwnVotes {
  #voter;
  #slug;
  #hasToken = false;
  answers = {}; // sent as each vote's tags

  constructor(voter, slug) {
    this.#voter = voter;
    this.#slug = slug;
  }

  call(method, path, { body, headers } = {}) {
    return api(method, `/api/questions/${this.#slug}${path}`, { body, headers: { ...this.#voter.headers, ...headers } });
  }

  // Newest first.
  async list() {
    return (await this.call("GET", "/votes/mine")).votes;
  }

  // The vote as it is stored. However often this fails and is tried again, it adds one vote.
  // Unless it `readsBack`, which takes another request, there is only its id and status.
  async cast(ranking, repeat, { readsBack = true } = {}) {
    // With a token from the start, a retry after a lost answer cannot become a second voter.
    if (!this.#voter.invite && !this.#hasToken) await api("POST", "/api/voters");
    this.#hasToken = false; // until this has gone well
    const tags = Object.keys(this.answers).length ? this.answers : undefined;
    const unanswered = this.#voter.memory.get(`sent:${this.#slug}`);
    let stored = unanswered && (await this.#repeat(unanswered, readsBack));
    if (stored && !isSame([unanswered.ranking, unanswered.tags], [ranking, tags])) {
      if (repeat === "add") await this.call("DELETE", `/votes/${stored.id}`);
      stored = null;
    }
    stored ??= await this.#submit({ ranking, tags, key: randomHex(16) }, readsBack);
    this.#hasToken = true;
    this.#voter.memory.set(`sent:${this.#slug}`, null);
    if (!stored) throw new Error("Your vote was changed in another window just now. Submit again to keep this one.");
    return stored;
  }

  // A vote whose answer was lost may be stored all the same.
  async withdrawUnanswered() {
    const unanswered = this.#voter.memory.get(`sent:${this.#slug}`);
    const stored = unanswered && (await this.#repeat(unanswered, false));
    if (stored) await this.call("DELETE", `/votes/${stored.id}`);
    this.#voter.memory.set(`sent:${this.#slug}`, null);
  }

  // False if a later vote had replaced it, which then still stands.
  async withdraw(id, repeat) {
    await this.call("DELETE", `/votes/${id}`).catch((error) => {
      if (!["vote_replaced", "unknown_vote"].includes(error.code)) throw error;
    });
    return !(await this.list()).some((vote) => repeat === "replace" || vote.id === id);
  }

  // Only the same request again can tell what became of it.
  #repeat(request, readsBack) {
    return this.#submit(request, readsBack).catch((error) => (isFinal(error) ? null : Promise.reject(error)));
  }

  async #submit(request, readsBack) {
    this.#voter.memory.set(`sent:${this.#slug}`, request);
    const options = { body: { ranking: request.ranking, tags: request.tags }, headers: { "Idempotency-Key": request.key } };
    const { id, status } = await this.call("POST", "/votes", options).catch((error) => {
      if (isFinal(error)) this.#voter.memory.set(`sent:${this.#slug}`, null);
      throw error;
    });
    if (!readsBack) return { id, status };
    const votes = await this.list();
    return votes.find((vote) => vote.id === id) ?? null;
  }
}

// A refusal that says the vote was not stored. The rate limit comes before the server looks.
export const isFinal = (error) => !error.isUncertain && error.status !== 429;
