// An item as a voter sees it: a button with its picture and name, and its description and link beside that.

import { make } from "./dom.js";

const LONG = 120;

export const hasDetails = ({ picture, description, link }) => Boolean(picture || description || link);

export function chipFor({ name, picture }) {
  const image = picture ? make("img", { loading: "lazy", src: picture, alt: "", draggable: false }) : "";
  const chip = make("button", { type: "button", className: "chip" }, image, make("bdi", {}, name));
  chip.dataset.name = name;
  return chip;
}

export function cardFor(item) {
  const { name, description, link } = item;
  const card = make("div", { className: "item-card" }, chipFor(item));
  if (description) card.append(make("p", { className: `description${description.length > LONG ? " long" : ""}`, dir: "auto" }, description));
  if (link) {
    const site = new URL(link).hostname.replace(/^www\./, "");
    card.append(make("a", { href: link, target: "_blank", rel: "nofollow noreferrer ugc", className: "item-link", ariaLabel: `${site}, about ${name}` }, site));
  }
  return card;
}
