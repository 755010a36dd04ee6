// Brings elements into line with new markup, by changing only what the server has changed.
// So the reader keeps the focus, typed text, an open menu or dialog, and all that a script has added.

import { all } from "./dom.js";

// For each element on the page, the same element as the server last sent it.
const sources = new WeakMap();

function pair(element, source) {
  sources.set(element, source);
  for (const [index, child] of [...element.children].entries()) pair(child, source.children[index]);
}

// Call it before the reader or a script can have changed the element.
export function remember(element) {
  if (!sources.has(element)) pair(element, element.cloneNode(true));
}

// Gives `element` the content of `wanted`, and slides rows to their new places. Returns whether it changed.
export function morph(element, wanted) {
  remember(element);
  if (sources.get(element).innerHTML === wanted.innerHTML) return false;
  const focused = document.activeElement;
  const tops = new Map(all("[data-row]", element).map((row) => [row, row.offsetTop]));
  updateChildren(element, wanted);
  const source = sources.get(element).cloneNode(); // its own attributes are not at issue
  source.append(...wanted.childNodes);
  sources.set(element, source);
  if (focused !== document.activeElement) focused.focus({ preventScroll: true }); // moving a row takes it away
  if (!matchMedia("(prefers-reduced-motion)").matches) {
    const shifts = [...tops].map(([row, top]) => [row, top - row.offsetTop]);
    for (const [row, shift] of shifts.filter(([, shift]) => shift)) {
      row.animate({ transform: [`translateY(${shift}px)`, "none"] }, { duration: 450, easing: "ease-out" });
    }
  }
  element.dispatchEvent(new Event("drawn", { bubbles: true }));
  return true;
}

function update(element, wanted) {
  const source = sources.get(element);
  if (source.isEqualNode(wanted)) return;
  for (const name of source.getAttributeNames()) if (!wanted.hasAttribute(name)) element.removeAttribute(name);
  for (const { name, value } of wanted.attributes) if (source.getAttribute(name) !== value) element.setAttribute(name, value);
  if (element.matches("[data-part]")) return; // it fetches its own content
  updateChildren(element, wanted);
  sources.set(element, wanted);
}

function updateChildren(element, wanted) {
  const unused = new Map();
  for (const child of [...element.children].filter((child) => sources.has(child))) {
    const key = keyOf(sources.get(child));
    if (!unused.has(key)) unused.set(key, []);
    unused.get(key).push(child);
  }
  const children = [...wanted.childNodes].map((node) => {
    if (node.nodeType !== Node.ELEMENT_NODE) return node.cloneNode();
    const twin = unused.get(keyOf(node))?.shift();
    if (!twin) return copyOf(node);
    update(twin, node);
    return twin;
  });
  const texts = [...element.childNodes].filter((node) => node.nodeType !== Node.ELEMENT_NODE);
  for (const node of [...texts, ...[...unused.values()].flat()]) node.remove();
  let next = element.firstChild;
  for (const child of children) {
    if (child === next) next = child.nextSibling;
    else element.insertBefore(child, next);
  }
}

function copyOf(node) {
  const copy = document.importNode(node, true);
  pair(copy, node);
  return copy;
}

// Among siblings with the same key, the first stays the first.
function keyOf(element) {
  const { id, tagName, dataset } = element;
  const names = ["name", "action"].map((name) => element.getAttribute(name));
  const kind = dataset.row ?? (element.matches("option") ? element.value : element.classList[0]);
  return JSON.stringify([tagName, id, dataset.key, kind, ...names]);
}
