// The first rows of an uploaded table, with a menu over each column for its role.

import { all, make, one } from "../dom.js";
import { updateSizes } from "../sizing.js";

const UNREAD = "ignored";
const ROLES_OF_MANY_COLUMNS = ["item", "place", "mark", "judge", "list", "opponent", "shown", "pick"];

const menusOf = (form) => all("[data-table] select", form);
const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

export function showTable(form, { table, roles }) {
  one("[data-table]", form).hidden = !table;
  one("[data-fill]", form).hidden = true;
  if (!table) return one("table", form).replaceChildren();
  one("[data-recognised]", form).hidden = !table.layout;
  one("[data-unrecognised]", form).hidden = Boolean(table.layout);
  const head = table.columns.map((column) => make("th", { scope: "col" }, menuFor(column, roles), make("bdi", {}, column.heading)));
  const rows = table.rows.map(({ number, cells }) =>
    make("tr", {}, make("th", { scope: "row" }, number), ...cells.map((cell) => make("td", { dir: "auto" }, cell))),
  );
  const corner = make("th", { scope: "col" }, make("span", { className: "unseen" }, "Row"));
  one("table", form).replaceChildren(make("thead", {}, make("tr", {}, corner, ...head)), make("tbody", {}, ...rows));
  markUnread(form);
  // In a form's export the columns that matter may be far to the right.
  const first = menusOf(form).find((menu) => menu.value !== UNREAD)?.parentElement;
  const scroller = one(".scroller", form);
  scroller.scrollLeft = first && first.offsetLeft + first.offsetWidth > scroller.clientWidth ? first.offsetLeft : 0;
  updateSizes();
}

function menuFor({ number, heading, role }, roles) {
  const menu = make("select", { ariaLabel: `Role of ${heading || `column ${number}`}` });
  // A closed menu has room for the name alone, so the meaning stands over it as a heading.
  for (const [value, meaning] of Object.entries(roles)) {
    const option = new Option(value === UNREAD ? "Not read" : capitalised(value), value, false, value === role);
    if (value === UNREAD) menu.prepend(option);
    else menu.append(make("optgroup", { label: meaning }, option));
  }
  menu.value = role;
  return menu;
}

function markUnread(form) {
  menusOf(form).forEach((menu, index) => {
    for (const row of one("table", form).rows) row.cells[index + 1].classList.toggle("unread", menu.value === UNREAD);
  });
}

// The value of the option `tags`, less the columns that their menus say are not read.
export function withoutUnread(form, tags, { columns }) {
  const unread = columns.filter((_, index) => menusOf(form)[index].value === UNREAD);
  const entries = tags.match(/(?:"[^"]*"|[^,])+/g) ?? [];
  const isUnread = (entry) => {
    const [, inQuotes, bare] = entry.match(/^\s*(?:"([^"]*)"|([^=]*))/);
    const name = (inQuotes ?? bare).trim().toLowerCase();
    if (/^\d+$/.test(name)) return unread.some(({ number }) => number === Number(name));
    const column = columns.find(({ heading }) => heading.toLowerCase() === name) ?? columns.find(({ heading }) => heading.toLowerCase().includes(name));
    return unread.includes(column);
  };
  return entries.filter((entry) => !isUnread(entry)).join(",");
}

// The value of the option `columns`, after this menu was changed.
export function statedRoles(form, changed) {
  const menus = menusOf(form);
  const later = menus.slice(menus.indexOf(changed) + 1).filter((menu) => menu.value === UNREAD);
  const fill = one("[data-fill]", form);
  fill.hidden = !(later.length && ROLES_OF_MANY_COLUMNS.includes(changed.value));
  fill.textContent = `Read the unread columns to its right as “${capitalised(changed.value)}” too`;
  fill.onclick = () => {
    for (const menu of later) menu.value = changed.value;
    changed.dispatchEvent(new Event("change", { bubbles: true }));
  };
  markUnread(form);
  const isStated = menus.some((menu) => menu.value !== UNREAD);
  return isStated ? menus.map((menu, index) => `${index + 1}=${menu.value}`).join(",") : "";
}
