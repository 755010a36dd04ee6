// A search box that hides the entries of a list which lack any of its words.

import { on, one } from "./dom.js";

on("input", "[data-filter]", (box) => {
  const words = box.value.toLowerCase().split(/\s+/);
  for (const entry of document.getElementById(box.dataset.filter).children) {
    const text = (one("[data-searched]", entry) ?? entry).textContent.toLowerCase();
    entry.hidden = !words.every((word) => text.includes(word));
  }
});

on("keydown", "[data-filter]", (_, event) => {
  if (event.key === "Enter") event.preventDefault();
});
