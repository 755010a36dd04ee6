// What a voter is asked about themselves before the ballot. The answers go with each vote as its tags.

import { all, isolated, make, one } from "../dom.js";
import { isSame } from "./voter_state.js";
import { showStep, spelledTags } from "./steps.js";

const DECLINED = "Prefer not to say";

export class Answers {
  #voter;
  #key;
  #title = one("#heading").textContent; // of the page, which is a topic's or a question's
  #shown = [];

  // Answers are remembered for a whole topic, so that its voter is asked once.
  constructor({ voter, topic, questions }) {
    this.#voter = voter;
    this.#key = topic ? `answers:topics/${topic}` : `answers:questions/${questions[0].slug}`;
  }

  // Pairs of what was asked and its answer, newest first. The answer is null if the voter declined.
  get #given() {
    return this.#voter.memory.get(this.#key) ?? [];
  }

  #remember(pairs) {
    const others = this.#given.filter(([earlier]) => !pairs.some(([asked]) => isSame(asked, earlier)));
    this.#voter.memory.set(this.#key, [...pairs, ...others]);
  }

  #askedOn({ voter_questions }) {
    return voter_questions.filter(({ tag }) => !Object.hasOwn(this.#voter.tags, tag));
  }

  // The tags to send, or null if the voter must be asked first. A question that has changed is asked again.
  tagsFor(question, latest) {
    const asked = this.#askedOn(question);
    // On another device, the voter's stored vote has the answers.
    const unseen = asked.filter(({ tag }) => !this.#given.some(([earlier]) => earlier.tag === tag));
    const stored = unseen.map((wanted) => [wanted, latest?.tags[wanted.tag]]).filter(([{ choices }, answer]) => choices.includes(answer));
    if (stored.length) this.#remember(stored);
    const found = asked.map((wanted) => this.#given.find(([earlier]) => isSame(earlier, wanted)));
    if (!found.every(Boolean)) return null;
    return Object.fromEntries(found.filter(([, answer]) => answer !== null).map(([{ tag }, answer]) => [tag, answer]));
  }

  ask(question, latest) {
    const given = this.#given;
    this.#shown = this.#askedOn(question);
    one("#asked").replaceChildren(...this.#shown.map((asked, index) => {
      const [, earlier] = given.find(([{ tag }, answer]) => tag === asked.tag && (answer === null || asked.choices.includes(answer))) ?? [];
      const chip = (choice) => {
        const radio = make("input", { type: "radio", name: `answer-${index}`, value: choice ?? "", checked: choice === earlier });
        return make("label", { className: "chip" }, radio, make("bdi", {}, choice ?? DECLINED));
      };
      return make("fieldset", {}, make("legend", {}, make("bdi", {}, asked.title)), make("div", { className: "chips" }, ...[...asked.choices, null].map(chip)));
    }));
    showStep("about", this.#title, { ...publicity(question, this.#shown.map(({ tag }) => tag)), revising: latest || given.length });
  }

  save() {
    const chosen = all("#asked fieldset").map((group) => one(":checked", group));
    const missed = chosen.indexOf(null);
    if (missed >= 0) {
      one("input", all("#asked fieldset")[missed]).focus();
      throw new Error(`Answer “${this.#shown[missed].title}”, or choose “${DECLINED}”.`);
    }
    this.#remember(this.#shown.map((asked, index) => [asked, chosen[index].value || null]));
  }

  // Which of the ballot's words apply, with these answers.
  factsOf(question, answers, latest) {
    const recorded = { ...this.#voter.tags, ...answers };
    const asked = this.#askedOn(question).length > 0;
    const tagged = spelledTags(recorded);
    return {
      ...publicity(question, Object.keys(recorded)),
      about: asked || tagged,
      asked,
      tagged,
      declined: !tagged,
      retagged: latest && question.repeat === "replace" && spelledTags(latest.tags) !== tagged,
    };
  }
}

function publicity({ published_tag, results }, names) {
  const isPublished = results !== "admin" && names.includes(published_tag);
  return { "published-tag": isPublished && isolated(published_tag), later: results === "after-close" };
}
