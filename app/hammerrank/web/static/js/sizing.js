// What a stylesheet cannot measure: whether a box scrolls, and the largest type at which a board fits its screen or frame.

import { all, one } from "./dom.js";

const SMALLEST_SCALE = 0.3;

export function updateSizes() {
  for (const box of all(".scroller")) box.toggleAttribute("data-scrolls", box.scrollWidth > box.clientWidth);
  const board = one(".room, .embed");
  if (!board) return;
  for (let scale = 1; scale >= SMALLEST_SCALE; scale -= 0.05) {
    board.style.setProperty("--scale", scale);
    if (document.body.offsetHeight <= innerHeight) break;
  }
}

addEventListener("drawn", updateSizes);
addEventListener("resize", updateSizes);
updateSizes();
