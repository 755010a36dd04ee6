// The voting page: finds out who is voting, then opens one ballot or takes them through a topic.

import { api } from "./api.js";
import { Ballot, act } from "./ballot.js";
import { on, one } from "./dom.js";
import "./filter.js";
import { showStep } from "./steps.js";
import { startTopic } from "./topic_vote.js";
import { Voter } from "./voter.js";

const setup = JSON.parse(one("#voting").dataset.setup);
const title = one("#heading").textContent;
const owners = [...(setup.isTopic ? [] : [`questions/${setup.questions[0].slug}`]), `topics/${setup.topic}`];
const voter = (setup.voter = new Voter(owners));

function startQuestion([listed]) {
  const ballot = new Ballot(setup, {
    cast: (question, vote) => showStep("receipt", question.title, { [question.repeat]: true, onward: question.voting === "public" }, vote),
  });
  on("click", "#again", () => act(() => ballot.reopen()));
  return ballot.open(listed, setup.topic && voter.memory.get(`known:${setup.topic}`));
}

async function nameInvitee() {
  one("#invitee bdi").textContent = (await api("GET", "/api/voters/me", { headers: voter.headers })).name;
  one("#invitee").hidden = false;
}

on("click", "[data-leave]", () => voter.leave());
on("click", "#retry", () => location.reload());

await act(async () => {
  try {
    if (voter.invite) await nameInvitee();
    await (setup.isTopic ? startTopic(setup) : startQuestion(setup.questions));
  } catch (error) {
    one("#failure").textContent = error.message;
    showStep("unavailable", title, { failed: true, [error.code === "invalid_token" ? "dead" : "retry"]: true });
  }
});
