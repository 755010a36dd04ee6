// A ballot of two items: one tap is one vote, and the next pair follows. The server knows which pairs the voter has
// answered. The draft holds only the `current` pair and the `skipped` ones.

import { cardFor } from "./cards.js";
import { all, counted, isolated, make, on, one } from "../dom.js";
import { shuffled, spelledRanking } from "../ranking.js";
import { showStep } from "./steps.js";

const keyOf = (names) => JSON.stringify(names.toSorted());
const isSuggestion = (entry) => typeof entry === "string"; // an item goes by its id

export class PairBallot {
  #ballot;
  #view; // the argument of `show`
  #pair; // the ids on the screen, or the name of a write-in
  #dealt = []; // the server's latest suggestion

  constructor(ballot) {
    this.#ballot = ballot;
    const onClick = (selector, work) => on("click", selector, (button) => ballot.perform(() => work(button)));
    onClick("#pair .chip", ({ dataset }) => this.#choose(dataset.name));
    onClick("#undecided", () => this.#skip());
    onClick("#undo-pair", () => this.#undo());
    onClick("#drop-suggestion", () => this.#change({ current: [] }));
    onClick("#ask-skipped-pairs", () => this.#change({ skipped: [] }));
    onClick("#more-pairs", () => this.#change({ wantsMore: true }));
    on("submit", "#pair-adding", (form) => ballot.perform(() => this.#add(form)));
  }

  get #draft() {
    return this.#view.state.draft ?? { current: [], skipped: [] };
  }

  // The skip that Undo takes back, if no vote has followed it.
  get #lastSkip() {
    const skip = this.#draft.skipped.at(-1);
    return skip?.ballots === this.#view.state.ballots ? skip : null;
  }

  get #suggestion() {
    return this.#pair.find(isSuggestion);
  }

  // `names` are the items to compare, and `suggest()` gives two of them.
  async show(view) {
    const { state, facts, suggest } = view;
    const isOnward = !one("#pairs").hidden && this.#view.state.question.slug === state.question.slug;
    const deal = () => suggest().then((names) => (this.#dealt = names), () => []); // without it, any pair is asked
    if (!isOnward) await deal();
    this.#view = view;
    const thanks = facts.thanks && !this.#draft.wantsMore && !this.#draft.current.some(isSuggestion);
    const pair = thanks ? [] : this.#openPair();
    this.#pair = state.idsOf(pair);
    state.saveDraft({ ...this.#draft, current: this.#pair });

    const focused = document.activeElement;
    const place = all("#pair .chip").indexOf(focused);
    const itemOf = (name) => state.items.find((item) => item.name === name) ?? { name };
    one("#pair").replaceChildren(...pair.map(itemOf).map(cardFor));
    for (const scrolled of all("#pair .wide .description")) scrolled.tabIndex = 0;
    showStep("pairs", state.question.title, { ...facts, ...this.#facts(), thanks, pair: pair.length, exhausted: !pair.length && !thanks });
    one("#moves").textContent = pair.length ? `${pair[0]}, or ${pair[1]}?` : "No pair is left.";
    if (isOnward) (all("#pair .chip")[place] ?? focused).focus({ preventScroll: true });
    // The next pair and its pictures are fetched while the voter looks at this one.
    deal().then((names) => {
      for (const { picture } of names.map(itemOf)) if (picture) make("img", { src: picture });
    });
  }

  #facts() {
    const { state } = this.#view;
    const { latest } = state;
    const mayUndo = !this.#suggestion && (this.#lastSkip || (latest && latest.status !== "excluded"));
    return {
      compared: counted(state.ballots, "vote"),
      held: latest?.status === "held",
      skipped: this.#draft.skipped.length,
      suggestion: this.#suggestion && isolated(this.#suggestion),
      undo: mayUndo && (this.#lastSkip ? "You skipped a pair" : spelledRanking(latest.ranking)),
    };
  }

  // The current pair, or else the dealt one, or else any: the first that is neither answered nor skipped.
  #openPair() {
    const { state, names } = this.#view;
    const { current, skipped } = this.#draft;
    const asked = new Set([...state.pairs, ...skipped.map(({ pair }) => pair)].map((pair) => keyOf(state.namesOf(pair))));
    const isOffered = (name) => names.includes(name) || !state.question.items.includes(name);
    const isOpen = (pair) => new Set(pair).size === 2 && !asked.has(keyOf(pair));
    const kept = state.namesOf(current).filter(isOffered);
    const preferred = [kept, this.#dealt.filter((name) => names.includes(name))].find(isOpen);
    if (preferred) return preferred;
    const mixed = shuffled(names);
    for (const first of mixed) {
      const second = mixed.find((other) => isOpen([first, other]));
      if (second) return [first, second];
    }
    return [];
  }

  #change(fields, state = this.#view.state) {
    state.saveDraft({ ...this.#draft, ...fields });
    return this.#ballot.show(state);
  }

  // A lost answer, or another tab, may have settled the pair on the screen, and the organiser may have removed an item.
  #whyOvertaken(now) {
    const pair = now.namesOf(this.#pair);
    if (new Set(pair).size < 2) return "One of those two has been removed, so nothing was saved.";
    const answer = now.pairs.map((ids) => now.namesOf(ids)).find((names) => keyOf(names) === keyOf(pair));
    return answer && `Your earlier choice of “${answer[0]}” on that pair was saved, and stands.`;
  }

  async #choose(winner) {
    const loser = this.#view.state.namesOf(this.#pair).find((name) => name !== winner);
    const { after, vote } = await this.#ballot.send([winner, loser], (now) => this.#whyOvertaken(now));
    const failure = !vote && (this.#whyOvertaken(after) ?? "You voted in another window just now. Choose again.");
    await this.#change(vote ? { current: [] } : {}, after);
    if (failure) throw new Error(failure);
  }

  async #skip() {
    const now = await this.#view.state.reread();
    const failure = this.#whyOvertaken(now);
    if (failure) {
      await this.#ballot.show(now);
      throw new Error(failure);
    }
    if (this.#suggestion) return this.#compareWithAnother(this.#suggestion);
    await this.#change({ skipped: [...this.#draft.skipped, { pair: this.#pair, ballots: now.ballots }] }, now);
  }

  async #undo() {
    const { state } = this.#view;
    if (this.#lastSkip) return this.#change({ current: this.#lastSkip.pair, skipped: this.#draft.skipped.slice(0, -1) });
    await this.#change({ current: state.idsOf(state.latest.ranking.flat()) }, await state.withdraw());
  }

  // A write-in is saved by the first vote that names it.
  async #add(form) {
    const name = this.#ballot.typedName(form);
    if (this.#view.state.find(name)) throw new Error(`“${name}” has been suggested or listed already.`);
    form.reset();
    if (name) await this.#compareWithAnother(name);
  }

  #compareWithAnother(name) {
    const ids = shuffled(this.#view.state.idsOf(this.#view.names));
    return this.#change({ current: [name, ids.find((id) => !this.#pair.includes(id)) ?? ids[0]] });
  }
}
