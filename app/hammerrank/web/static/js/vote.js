// The voting page: finds out who is voting, then opens one ballot or a topic's tour.

import { Ballot } from "./ballot.js";
import { attempt, on, one, toast } from "./dom.js";
import { keptInvite, knownIds, takeInvite } from "./memory.js";
import "./sieve.js";
import { showStep } from "./steps.js";
import { startTour } from "./tour.js";

const setup = JSON.parse(one("#voting").dataset.setup);
const title = one("#heading").textContent;
const slug = setup.isTour ? null : setup.questions[0].slug;
setup.invite = takeInvite(slug ? `questions/${slug}` : `topics/${setup.topic}`) ?? keptInvite(slug, setup.topic);

// The server decides; this only spares a voter a ballot that it would refuse.
function obstacle({ closed, voting }) {
  if (closed) return "closed";
  const isLetIn = setup.invite ? voting !== "key" : setup.isAdmin || voting === "public";
  return isLetIn ? null : voting;
}

function startSingle(question) {
  const ticked = new Set(setup.topic && knownIds(setup.topic));
  const known = setup.items.filter(({ id }) => ticked.has(id)).map(({ name }) => name);
  const open = () => ballot.open(question, known.length > 1 ? known : null);
  const ballot = new Ballot(setup, {
    cast(_, places, isHeld) {
      one("#receipt").textContent = places.map((place) => place.join(" = ")).join(" > ");
      showStep("done", title, { [isHeld ? "held" : "counted"]: true, [question.repeat]: true, onward: question.voting === "public" });
    },
    withdrawn() {
      toast("Your vote is withdrawn.");
      return open();
    },
  });
  on("click", "#again", (button) => attempt(button, open));
  return open();
}

// Pasting another invite over this one changes only the fragment.
addEventListener("hashchange", () => location.hash.startsWith("#invite=") && location.reload());

const askable = setup.questions.filter((question) => !obstacle(question));
try {
  if (askable.length) await (setup.isTour ? startTour(setup, askable) : startSingle(askable[0]));
  else {
    const obstacles = setup.questions.map(obstacle);
    showStep("shut", title, { [["invite", "closed"].find((cause) => obstacles.includes(cause)) ?? "key"]: true });
  }
} catch (error) {
  one("#failure").textContent = error.message;
  showStep("shut", title, { failed: true });
}
