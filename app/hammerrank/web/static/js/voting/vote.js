// The voting page: finds out who is voting, then opens one ballot or takes them through a topic.

import { Ballot, act } from "./ballot.js";
import "../copy.js";
import { confirmed, on, one } from "../dom.js";
import "../filter.js";
import "./lost_link.js";
import "../published.js";
import { showStep } from "./steps.js";
import { startTopic } from "./topic_vote.js";
import { Voter } from "../voter.js";

const setup = JSON.parse(one("#voting").dataset.setup);
const title = one("#heading").textContent;
const owners = [...(setup.isTopic ? [] : [`questions/${setup.questions[0].slug}`]), `topics/${setup.topic}`];
const voter = new Voter(owners, setup.questions.some(({ secret }) => secret));
setup.voter = voter;
const clockError = setup.now ? Date.now() - setup.now : 0;
setup.millisecondsUntil = (time) => Date.parse(time) - (Date.now() - clockError);

async function nameInvitee() {
  one("#invitee bdi").textContent = await voter.identify();
  one("#invitee").hidden = false;
}

on("click", "[data-leave]", async () => {
  const hasReceipt = setup.questions.some(({ slug }) => voter.secrets.get(`receipt:${slug}`));
  const warning = "The vote stands, but this device will forget its receipt. Without a copy of that, nobody can see or change the vote again.";
  if (!hasReceipt || (await confirmed(warning, "Forget it"))) voter.leave();
});
on("click", "#retry", () => location.reload());

await act(async () => {
  try {
    if (voter.invite) await nameInvitee();
    if (setup.isTopic) await startTopic(setup);
    else await new Ballot(setup).open(setup.questions[0], setup.topic && voter.memory.get(`known:${setup.topicKey}`));
  } catch (error) {
    one("#failure").textContent = error.message;
    showStep("unavailable", title, { failed: true, [error.code === "invalid_token" ? "dead" : "retry"]: true });
  }
});
