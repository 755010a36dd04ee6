// Voting through a topic: tick the items you know, then take one question after another.

import { api } from "./api.js";
import { Ballot } from "./ballot.js";
import { all, attempt, counted, make, on, one, toast } from "./dom.js";
import { knownIds, voterHeaders } from "./memory.js";
import { shuffled } from "./ranking.js";
import { showStep } from "./steps.js";

const showProgress = (isShown) => all("[data-touring]").forEach((element) => (element.hidden = !isShown));

export async function startTour(setup, questions) {
  const { topic, invite, items } = setup;
  const title = one("#heading").textContent;
  const progress = await api("GET", `/api/topics/${topic}/progress`, { headers: voterHeaders(invite) });
  const answered = new Set(progress.answered);
  // Most visitors stop early, so a random order spreads their votes. An election keeps its own.
  const ahead = (invite ? questions : shuffled(questions)).filter(({ slug }) => !answered.has(slug));
  const needsTicks = items.length > 2 && questions.some((question) => question.unranked === "ignore");
  let ticked = new Set(knownIds(topic));
  let current = null;

  const knownNames = () => items.filter(({ id }) => ticked.has(id)).map(({ name }) => name);

  const ballot = new Ballot(setup, {
    cast(question, _, isHeld) {
      answered.add(question.slug);
      toast(isHeld ? "Your vote is saved. It counts once the organiser accepts it." : "Your vote is counted.");
      Object.assign(one("#previous a"), { href: `/questions/${question.slug}`, textContent: question.title });
      one("#previous").hidden = question.votes === null;
      return moveOn();
    },
    withdrawn(question) {
      answered.delete(question.slug);
      toast("Your vote is withdrawn.");
      return show(question);
    },
  });

  async function show(question) {
    if (question) await ballot.open(question, needsTicks ? knownNames() : null);
    else showStep("done", title, { finished: true });
    current = question;
    drawProgress();
  }

  function moveOn() {
    if (ahead.includes(current)) ahead.splice(ahead.indexOf(current), 1);
    return show(ahead[0]);
  }

  function drawProgress() {
    const done = questions.filter(({ slug }) => answered.has(slug)).length;
    showProgress(true);
    one("#retick").hidden = !needsTicks;
    one("#answered").textContent = `${done} of ${counted(questions.length, "question")} answered`;
    one("#receipt").textContent = `Thank you. You answered ${done} of ${questions.length}.`;
    Object.assign(one("#progress"), { max: questions.length, value: done });
    one("#itinerary").replaceChildren(...questions.map((question) => {
      const onclick = () => attempt(one("#itinerary"), () => show(question));
      const button = make("button", { className: "plain", onclick }, question.title);
      return make("li", {}, button, answered.has(question.slug) ? make("span", { className: "tag" }, "Answered") : "");
    }));
  }

  function askForTicks() {
    for (const box of all("#known input")) box.checked = ticked.has(Number(box.value));
    showProgress(false);
    showStep("ticking", "Which of these do you know?");
  }

  on("click", "[data-tick]", ({ dataset }) => {
    for (const box of all("#known :not([hidden]) > input")) box.checked = dataset.tick === "all";
  });
  on("submit", "#ticking", (form) => attempt(form, () => {
    const ids = all("#known input:checked").map((box) => Number(box.value));
    if (ids.length < 2) throw new Error("Tick at least two.");
    ticked = new Set(ids);
    knownIds(topic, ids);
    return show(current ?? ahead[0]);
  }));
  on("click", "#retick", askForTicks);
  on("click", "#skip", () => attempt(one("#ballot"), moveOn));

  if (needsTicks && knownNames().length < 2) askForTicks();
  else await show(ahead[0]);
}
