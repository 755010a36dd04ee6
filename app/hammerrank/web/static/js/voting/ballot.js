// One question's ballot: what it offers, the draft, and casting or withdrawing the vote.

import { Answers } from "./answers.js";
import { attempt, confirmed, counted, isolated, make, on, one, toast } from "../dom.js";
import { Editor } from "./editor.js";
import { ballotOf, isElection, leftOutRule, longestVote, offersEveryItem, withTieForLast } from "./left_out.js";
import { PairBallot } from "./pair_ballot.js";
import { fromVote, isSameRanking, shuffled, toVote } from "../ranking.js";
import { isCountedWhole, showStep } from "./steps.js";
import { isSame, readState } from "./voter_state.js";

const SUGGESTED = 6;
const OFFERED_WHOLE = 12; // a question on its own with no more items than this offers them all
const FILTERED_ABOVE = 30;
const LONGEST_QUERY = 4000;
const LONGEST_TIMER = 2 ** 31 - 1;
// Publishing results by a tag changes no term: voters are told that it may happen.
const TERMS = ["purpose", "winners", "proportional", "unranked", "repeat", "secret", "publish_ballots", "ballot_size", "voter_questions"];
const ANSWERS_OUTDATED = ["unknown_tag", "unknown_choice", "tag_is_fixed"];
const NO_LONGER_OPEN = ["question_closed", "question_not_open", "invite_required", "invite_spent", "voter_excluded", "key_required", "unknown_question"];

// The whole page waits for each action, so that none overtakes another.
export const act = (work) => attempt(one("#voting"), work);

// The server decides; this only spares a voter a ballot that it would refuse.
export function obstacle({ closed, voting, secret, opens_at }, { voter, isAdmin, millisecondsUntil }, { latest, is_excluded } = {}) {
  if (closed) return "closed";
  if (opens_at && millisecondsUntil(opens_at) > 0) return "early";
  if (is_excluded) return "excluded";
  if (latest?.status === "spent") return "spent";
  if (voting === "public") return null;
  if (voter.invite || latest?.receipt) return voting === "key" ? voting : null;
  return isAdmin && !secret ? null : voting;
}

export function reloadAt(time, { millisecondsUntil }) {
  if (time && millisecondsUntil(time) < LONGEST_TIMER) setTimeout(() => location.reload(), millisecondsUntil(time));
}

// Which of the page's words apply to this question.
export function factsOf(question) {
  const { slug, description, repeat, secret, closed, opens_at, closes_at, publish_ballots, votes } = question;
  return {
    outcome: outcomeOf(question),
    candidates: leftOutRule(question) === "tied" && question.items,
    [secret ? "secret" : repeat]: true,
    [publish_ballots ? "published" : "unpublished"]: true,
    ballots: publish_ballots && closed && votes !== null && `/api/questions/${slug}/ballots`,
    description,
    withdrawable: !secret,
    onward: question.voting === "public",
    opens: opens_at,
    closes: !closed && closes_at,
  };
}

function outcomeOf(question) {
  const { winners, items } = question;
  if (winners === 1) return isElection(question) ? "One will win." : "";
  const howMany = `${winners > items?.length ? "Up to " : ""}${winners.toLocaleString("en")}`;
  return isElection(question) ? `${howMany} candidates will be elected.` : `${howMany} will be chosen in all.`;
}

export class Ballot {
  #setup;
  #events;
  #answers;
  #editor = new Editor(() => this.#saveDraft());
  #pairs = new PairBallot(this);
  #known; // the ids that the voter ticked, or null for all
  #state; // the voter's state, as it is on the screen
  #tags; // their answers about themselves, or null until they give them

  // Both events are optional. `events.shown(question, isAnswered)` is told of each state.
  // `events.answered(state)` may leave for another question in place of the receipt, and then gives true.
  constructor(setup, events = {}) {
    this.#setup = setup;
    this.#events = events;
    this.#answers = new Answers(setup);
    on("click", "#change-answers", () => this.#answers.ask(this.#state.question, this.#state.latest));
    on("submit", "#about", () => act(() => {
      this.#answers.save();
      return this.#reopen();
    }));
    on("submit", "#adding", (form) => this.#add(form));
    on("input", "#adding", () => this.#saveDraft());
    on("click", "#submit", () => this.perform(() => this.#submit()));
    on("click", "#again", () => act(() => this.#reopen({ changing: true })));
    on("click", "#abstain", async () => {
      if (!(await confirmed("Abstain? You will count as having taken part, but rank nothing. You can change this until voting closes.", "Yes, abstain"))) return;
      await this.perform(() => this.#castRanking());
    });
    on("submit", "#pasting", (form) => act(async () => {
      await this.#state.adoptReceipt(form.elements.receipt.value);
      form.reset();
      await this.#reopen();
    }));
    on("click", "[data-withdraw]", async () => {
      if (await confirmed("Withdraw your vote? It will no longer count.", "Withdraw it")) await this.perform(() => this.#withdraw());
    });
    // Another tab may have answered the pair on the screen.
    document.addEventListener("visibilitychange", () => !document.hidden && !one("#pairs").hidden && act(() => this.#reopen()));
  }

  // `facts` adds to the words that apply.
  async open({ slug, title }, known, facts = {}) {
    this.#known = known;
    try {
      await this.show(await readState(this.#setup.voter, slug), facts);
    } catch (error) {
      if (error.code !== "unknown_question") throw error;
      this.#events.shown?.({ slug }, false);
      showStep("unavailable", title, { deleted: true, next: this.#setup.isTopic });
    }
  }

  #reopen(facts) {
    return this.open(this.#state.question, this.#known, facts);
  }

  #adopt(state) {
    this.#state = state;
    this.#events.shown?.(state.question, state.isAnswered);
  }

  async show(state, facts = {}) {
    const { question, latest } = state;
    const cause = obstacle(question, this.#setup, state);
    if (cause) return this.#showObstacle(cause, state);
    // A secret vote is never put on the screen unasked, and a judge who has finished is asked for no more.
    const hasFinished = state.ballots_wanted && state.isAnswered && !state.isPairs;
    if ((latest?.receipt || hasFinished) && !facts.changing) return this.#showReceipt(state);
    this.#tags = this.#answers.tagsFor(question, latest);
    if (!this.#tags) {
      this.#adopt(state);
      return this.#answers.ask(question, latest);
    }
    const terms = {
      ...facts,
      ...factsOf(question),
      ...factsOfVoter(state),
      ...this.#answers.factsOf(question, this.#tags, latest),
      [kindOfVoter(this.#setup)]: !question.secret,
      [takesWriteIns(question) ? "write-in" : "lookup"]: true,
      review: question.write_ins === "review",
    };
    return state.isPairs ? this.#showPairs(state, terms) : this.#showRanking(state, terms);
  }

  #showPairs(state, facts) {
    const dealt = state.items.filter(({ passed_over }) => !passed_over);
    const ticked = dealt.filter(({ id }) => this.#known?.includes(id));
    // A judge who ticked too few items to finish goes on with the others.
    const areEnough = (ticked.length * (ticked.length - 1)) / 2 >= (state.ballots_wanted ?? 1);
    const names = (areEnough ? ticked : dealt).map(({ name }) => name);
    this.#adopt(state);
    return this.#pairs.show({ state, names, facts, suggest: () => suggest(state, this.#known, 2) });
  }

  async #showRanking(state, terms) {
    const { question, items, latest } = state;
    const names = question.items;
    const draft = loadDraft(state);
    const rule = leftOutRule(question);
    const filled = draft ?? filledFrom(state, question.repeat === "replace" ? latest : null);
    const isShortList = !this.#setup.isTopic && names.length <= (question.ballot_size ?? OFFERED_WHOLE);
    const isWhole = offersEveryItem(question) || isShortList;
    const kept = draft && isSame(draft.known, this.#known) ? draft.offered : null;
    const fresh = isWhole ? names : (kept ?? (await suggest(state, this.#known, question.ballot_size ?? SUGGESTED)));
    const offered = new Set([...(kept ?? []), ...shuffled([...fresh, ...filled.places.flat()])]);

    this.#adopt(state);
    this.#editor.start([...offered], filled, items, rule === "tied");
    one("#all-items").replaceChildren(...names.map((value) => make("option", { value })));
    one("#adding input").value = draft?.typed ?? "";
    one('[data-filter="pool"]').value = "";
    one("#ballot").dataset.leftOut = rule;
    showStep("ballot", question.title, {
      ...terms,
      [rule]: true,
      tally: rule !== "ignore",
      several: question.winners > 1 && offersEveryItem(question),
      unjudged: !draft && filled.noOpinion.length,
      adding: takesWriteIns(question) || names.some((name) => !offered.has(name)),
      many: offered.size > FILTERED_ABOVE,
      voted: latest && !question.secret,
      draft: draft?.places.length && !isSameRanking(this.#editor.vote, fromVote(latest?.ranking)),
    }, question.secret ? null : latest);
  }

  #showReceipt(state, vote = state.latest) {
    const { question } = state;
    this.#adopt(state);
    const again = question.secret || state.ballots_wanted || !this.#setup.isTopic;
    showStep("receipt", question.title, { ...factsOf(question), ...factsOfVoter(state), again }, vote);
  }

  #showObstacle(cause, state) {
    const { question, latest } = state;
    const isSpent = latest?.status === "spent";
    const isStranger = !latest && !this.#setup.voter.invite;
    const mayHoldReceipt = isSpent || (isStranger && ["invite", "closed"].includes(cause));
    const pasting = question.secret && mayHoldReceipt;
    if (cause === "early") reloadAt(question.opens_at, this.#setup);
    this.#adopt(state);
    const cast = state.ballots > 1 && counted(state.ballots, "vote");
    const facts = { ...factsOf(question), [cause]: true, used: isSpent, cast, pasting, next: this.#setup.isTopic };
    showStep("unavailable", question.title, facts, isSpent ? null : latest);
  }

  // Runs an action that writes. If the server refuses it because the question has changed, the page shows how.
  perform(work) {
    return act(() => work().catch(async (error) => {
      const areAnswersOutdated = ANSWERS_OUTDATED.includes(error.code);
      if (!areAnswersOutdated && !NO_LONGER_OPEN.includes(error.code)) throw error;
      if (areAnswersOutdated && this.#setup.voter.invite) await this.#setup.voter.identify();
      await this.#reopen();
      if (areAnswersOutdated) throw new Error("What is recorded with your vote has changed, so it was not saved. Check it, then vote again.");
      throw new Error(error.code === "question_closed" ? "That came too late, and changed nothing." : "What you just did was not saved.");
    }));
  }

  // Gives the state `after`, and the stored `vote`. There is none if `isOvertaken(state)`, or if another took its turn.
  async send(ranking, isOvertaken) {
    try {
      const now = await this.#state.reread();
      // An earlier try may have been stored, and its answer lost.
      const vote = now.castSince(this.#state).find((stored) => isSameRanking(fromVote(stored.ranking), fromVote(ranking)));
      if (!vote) await this.#requireSameBallot(now);
      return vote || isOvertaken(now) ? { after: now, vote } : await now.cast(ranking, this.#tags);
    } catch (error) {
      if (error.isUncertain) error.message += " Trying again will not count your vote twice.";
      throw error;
    }
  }

  // A vote would mean something else under other rules, or with a candidate that its voter has not seen.
  async #requireSameBallot(now) {
    const { question, created_at, isPairs } = this.#state;
    const offered = new Set(this.#editor.offered);
    const hasUnseen = offersEveryItem(now.question) && now.question.items.some((name) => !offered.has(name));
    const hasSameTerms = now.created_at === created_at && TERMS.every((name) => isSame(now.question[name], question[name]));
    if (now.question.closed || (hasSameTerms && !hasUnseen)) return;
    if (!isPairs) this.#saveDraft();
    await this.#reopen({ changing: true });
    const advice = isPairs ? "That choice was not saved." : "Your ranking is kept. Check it, then submit it again.";
    throw new Error(`The ballot has changed since you opened it. ${advice}`);
  }

  // Gives the name that is typed in a form, as it is already spelt if it is known.
  typedName(form, offered) {
    const typed = one("input", form).value.trim().normalize().replace(/\s+/g, " ");
    const name = this.#state.find(typed, offered);
    if (this.#state.hidden.includes(name)) throw new Error(`The organiser has turned down or removed “${name}”.`);
    if (!name && !takesWriteIns(this.#state.question)) throw new Error(`“${typed}” is not one of the items.`);
    return name ?? typed;
  }

  #add(form) {
    try {
      const name = this.typedName(form, this.#editor.offered);
      form.reset();
      if (name) this.#editor.add(name);
      this.#saveDraft();
    } catch (error) {
      act(() => Promise.reject(error));
    }
  }

  #saveDraft() {
    const { offered, places, noOpinion } = this.#editor;
    saveDraft(this.#state, { offered, places, noOpinion, known: this.#known, typed: one("#adding input").value });
    one("#ballot .problem").replaceChildren();
  }

  async #submit() {
    const typed = one("#adding input").value.trim();
    if (typed) throw new Error(`Press Add to rank “${typed}”, or clear the box.`);
    requireUsable(this.#editor, this.#state.question);
    await this.#castRanking(toVote(this.#editor.vote));
  }

  // With no ranking it abstains.
  async #castRanking(ranking) {
    const adds = this.#state.question.repeat === "add";
    const { after, vote } = await this.send(ranking, (now) => adds && now.castSince(this.#state).length > 0);
    if (!vote) {
      // The voter has a vote that they did not know of. Only they can say which they want.
      this.#saveDraft();
      await this.show(after, { changing: true });
      const advice = adds ? "Submit to keep both, or withdraw the earlier one first." : "Submit again to replace it.";
      throw new Error(`An earlier ranking of yours was saved, and this one is not yet. ${advice}`);
    }
    after.saveDraft(null);
    this.#adopt(after);
    // The receipt is shown if there is more to say than this, or if nothing follows.
    const goOn = () => (after.isAnswered ? this.#events.answered?.(after) : this.show(after).then(() => true));
    const mayGoOn = !after.question.secret && isCountedWhole(vote);
    const hasGoneOn = mayGoOn && (await goOn()?.catch(() => false));
    if (hasGoneOn) toast(after.ballots === after.ballots_wanted ? "Thank you: that question is done." : "Your vote is counted.");
    else this.#showReceipt(after, vote);
  }

  async #withdraw() {
    const { latest, question } = this.#state;
    const after = await this.#state.withdraw();
    const stands = after.votes.some(({ id }) => question.repeat === "replace" || id === latest.id);
    // One press of Submit brings it back. A ranking that is being made is kept instead.
    if (!stands && !loadDraft(after)?.places.length) saveDraft(after, { ...filledFrom(after, latest), offered: latest.ranking.flat(), known: this.#known });
    await this.show(after, { changing: true });
    toast(stands ? "Nothing was withdrawn: you have voted again since, and that vote stands." : "Your vote is withdrawn.", { stays: stands });
  }
}

// Which of the page's words apply to this voter. A ranking's receipt tells of its own write-ins.
function factsOfVoter({ ballots, ballots_wanted, isAnswered, isPairs, latest, pending, hidden }) {
  const told = isPairs ? [] : (latest?.ranking.flat() ?? []);
  const untold = (names) => names.filter((name) => !told.includes(name)).map(isolated).join(", ");
  return {
    done: ballots_wanted && `${Math.min(ballots, ballots_wanted)} of ${ballots_wanted} done`,
    bar: { max: ballots_wanted ?? 1, value: ballots },
    thanks: ballots_wanted && isAnswered,
    unlimited: !ballots_wanted,
    waiting: untold(pending),
    refused: untold(hidden),
  };
}

// Two items that have been merged keep the better place.
function namedPlaces(state, places) {
  const seen = new Set();
  const isNew = (name) => !seen.has(name) && seen.add(name);
  return places.map((place) => state.namesOf(place).filter(isNew)).filter((place) => place.length);
}

function saveDraft(state, { offered, places, noOpinion, ...rest }) {
  const ids = (names) => state.idsOf(names);
  state.saveDraft({ ...rest, offered: ids(offered), places: places.map(ids), noOpinion: ids(noOpinion) });
}

// A draft that was submitted, though its answer was lost, is a draft no longer.
function loadDraft(state) {
  const { draft, question } = state;
  if (!draft) return null;
  const places = namedPlaces(state, draft.places);
  const noOpinion = state.namesOf(draft.noOpinion).filter((name) => !places.flat().includes(name));
  const named = { ...draft, offered: state.namesOf(draft.offered), places, noOpinion };
  const vote = leftOutRule(question) === "tied" ? withTieForLast(named, question.items) : named.places;
  const wasStored = state.castSince(draft).some(({ ranking }) => isSameRanking(namedPlaces(state, fromVote(ranking)), vote));
  if (wasStored) state.saveDraft(null);
  return wasStored ? null : named;
}

// The ballot that stands for a stored vote, or an empty one.
function filledFrom(state, vote) {
  const { question } = state;
  const isTied = leftOutRule(question) === "tied" && vote?.ranking.length;
  const { places, noOpinion = [] } = isTied ? ballotOf(vote, question.items) : { places: fromVote(vote?.ranking) };
  return { places: namedPlaces(state, places), noOpinion };
}

function requireUsable({ places, noOpinion, vote }, question) {
  const rule = leftOutRule(question);
  const named = vote.flat().length;
  if (rule === "ignore" && named < 2) throw new Error("Pick at least two first.");
  if (!places.length) throw new Error("Pick at least one first.");
  if (rule !== "tied") return;
  if (named === 1 && noOpinion.length) {
    throw new Error("With no opinion of all the others, your vote would count for nothing. Rank another, or let one be last.");
  }
  if (named > longestVote) throw new Error(`A vote can hold ${longestVote} names. Mark ${named - longestVote} more as No opinion.`);
}

function kindOfVoter({ voter, isAdmin }) {
  if (voter.invite) return "invited";
  return isAdmin ? "admin" : "anonymous";
}

const takesWriteIns = (question) => question.write_ins !== "off";

async function suggest(state, known, size) {
  const { items } = state;
  const names = known ? items.filter(({ id }) => known.includes(id)).map(({ name }) => name) : [];
  const query = new URLSearchParams({ size });
  const narrowsChoice = names.length > 1 && names.length < items.length;
  if (narrowsChoice) {
    // An address has room for only so many names. A random share of them still leaves a good choice.
    for (const name of shuffled(names)) if (String(query).length < LONGEST_QUERY) query.append("known", name);
  }
  return (await state.call("GET", `/next-ballot?${query}`)).items;
}
