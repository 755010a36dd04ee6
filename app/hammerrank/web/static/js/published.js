// Finding a ballot by its code. The browser searches the whole published file, so the server never learns which.

import { LONG_TIMEOUT_SECONDS, send } from "./api.js";
import { attempt, counted, on, one } from "./dom.js";
import { spelledRanking } from "./ranking.js";

on("submit", "[data-ballots]", (form) => attempt(form, async () => {
  const found = one("output", form);
  found.replaceChildren();
  const code = form.elements.code.value.replace(/\s/g, "").toLowerCase();
  if (!/^[0-9a-f]{12}$/.test(code)) throw new Error("A code has 12 letters and digits. The voting page shows yours.");
  const file = await (await send("GET", form.dataset.ballots, { seconds: LONG_TIMEOUT_SECONDS })).text();
  const ballots = file.split("\n").filter(Boolean).map((line) => JSON.parse(line)).filter((line) => line.code);
  const own = ballots.find((ballot) => ballot.code === code);
  if (!own) throw new Error("No published ballot has that code. A vote that was replaced, withdrawn, held or excluded is not among them.");
  found.append(`Found among ${counted(ballots.length, "published ballot")}: ${spelledRanking(own.ranking)}`);
}));
