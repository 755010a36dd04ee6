// A search box that hides the entries of a list which do not match.

import { on } from "./dom.js";

on("input", "[data-filter]", (box) => {
  const wanted = box.value.trim().toLowerCase();
  for (const entry of document.getElementById(box.dataset.filter).children) {
    entry.hidden = !entry.textContent.toLowerCase().includes(wanted);
  }
});

on("keydown", "[data-filter]", (_, event) => {
  if (event.key === "Enter") event.preventDefault();
});
