// Voting through a topic: tick the items you know, then take one question after another.

import { api } from "../api.js";
import { Ballot, act, obstacle, reloadAt } from "./ballot.js";
import { all, counted, make, on, one } from "../dom.js";
import { offersEveryItem } from "./left_out.js";
import { shuffled } from "../ranking.js";
import { showStep } from "./steps.js";

function showProgress(isShown) {
  for (const element of all("[data-progress]")) element.hidden = !isShown;
}

export async function startTopic(setup) {
  const { topic, topicKey, voter, items } = setup;
  const title = one("#heading").textContent;
  const readAnswered = async () => new Set((await api("GET", `/api/topics/${topic}/progress`, { headers: voter.headers })).answered);
  let answered = await readAnswered();
  const open = setup.questions.filter((question) => !obstacle(question, setup));
  const listed = setup.questions.filter((question) => open.includes(question) || answered.has(question.slug));
  const saved = voter.memory.get(`progress:${topicKey}`) ?? { order: [], skipped: [] };
  // Most visitors stop early, so a random order spreads their votes. An election keeps its own.
  const slugs = open.map(({ slug }) => slug);
  const order = voter.invite ? slugs : [...new Set([...saved.order, ...shuffled(slugs)])].filter((slug) => slugs.includes(slug));
  const skipped = new Set(saved.skipped);
  const needsTicks = items.length > 2 && open.some((question) => !offersEveryItem(question));
  const known = () => (voter.memory.get(`known:${topicKey}`) ?? []).filter((id) => items.some((item) => item.id === id));
  const isAhead = (slug) => order.includes(slug) && !answered.has(slug) && !skipped.has(slug);
  let current = isAhead(saved.current) || voter.memory.get(`draft:${saved.current}`) ? saved.current : order.find(isAhead);

  const ballot = new Ballot(setup, {
    shown({ slug }, isAnswered) {
      if (isAnswered) answered.add(slug);
      else answered.delete(slug);
      drawProgress();
    },
    async answered({ question }) {
      Object.assign(one("#previous a"), { href: `/questions/${question.slug}`, textContent: question.title });
      one("#previous").hidden = question.votes === null;
      await moveOn();
      return true;
    },
  });

  async function show(slug) {
    const question = listed.find((question) => question.slug === slug);
    if (question) await ballot.open(question, needsTicks ? known() : null, { skipped: skipped.has(slug) && !answered.has(slug) });
    else {
      answered = await readAnswered();
      const causes = setup.questions.map((question) => obstacle(question, setup));
      const cause = ["early", "invite", "closed", "key"].find((cause) => causes.includes(cause)) ?? "empty";
      const [opens] = setup.questions.filter((_, index) => causes[index] === "early").map((one) => one.opens_at).sort();
      reloadAt(opens, setup);
      if (open.length) showStep("finished", title, { skipped: order.some((slug) => !answered.has(slug)) });
      else showStep("unavailable", title, { [cause]: true, opens, answered: answered.size });
    }
    current = slug;
    drawProgress();
  }

  const moveOn = () => show(order.find((slug) => slug !== current && isAhead(slug)));

  function drawProgress() {
    voter.memory.set(`progress:${topicKey}`, { order, skipped: [...skipped], current });
    const done = listed.filter(({ slug }) => answered.has(slug)).length;
    showProgress(listed.length > 0);
    one("#change-known").hidden = !needsTicks;
    one("#answered").textContent = `${done} of ${counted(listed.length, "question")} answered`;
    one("#thanks").textContent = `Thank you. You answered ${done} of ${listed.length}.`;
    Object.assign(one("#progress"), { max: listed.length || 1, value: done });
    one("#question-list").replaceChildren(...listed.map(({ slug, title }) => {
      const button = make("button", { className: "plain", onclick: () => act(() => show(slug)) }, title);
      const row = make("li", {}, button);
      if (answered.has(slug)) row.append(make("span", { className: "tag" }, "Answered"));
      else if (skipped.has(slug)) row.append(make("span", { className: "tag" }, "Skipped"));
      return row;
    }));
  }

  const tickedIds = () => all("#known input:checked").map((box) => Number(box.value));
  const saveTicks = () => voter.memory.set(`ticking:${topicKey}`, tickedIds());

  function askForTicks() {
    const ticked = voter.memory.get(`ticking:${topicKey}`) ?? known();
    for (const box of all("#known input")) box.checked = ticked.includes(Number(box.value));
    showProgress(false);
    showStep("ticking", "Which of these do you know?");
  }

  on("click", "[data-tick]", ({ dataset }) => {
    for (const box of all("#known :not([hidden]) > input")) box.checked = dataset.tick === "all";
    saveTicks();
  });
  on("change", "#known", saveTicks);
  on("submit", "#ticking", () => act(() => {
    if (tickedIds().length < 2) throw new Error("Tick at least two.");
    voter.memory.set(`known:${topicKey}`, tickedIds());
    voter.memory.set(`ticking:${topicKey}`, null);
    return show(current);
  }));
  on("click", "#change-known", askForTicks);
  on("click", "[data-skip]", () => act(async () => {
    if (!answered.has(current)) skipped.add(current);
    await moveOn();
  }));
  on("click", "#ask-skipped", () => act(async () => {
    skipped.clear();
    await moveOn();
  }));

  if (needsTicks && known().length < 2) askForTicks();
  else await show(current);
}
