// The Progress page. Every figure arrives ready; this only lays them out.

import { el, fill, quiet } from "./dom.js";
import { ratedItem } from "./ratings.js";
import { speak } from "./words.js";

function table({ title, columns, names, rows }) {
  const cell = (content, index) => el(index < names ? "th" : "td", { scope: index < names && "row" }, el("bdi", {}, content));
  const head = el("tr", {}, columns.map((name, index) => el("th", { scope: "col", class: index >= names && "figure" }, name)));
  const body = el("tbody", {}, rows.map((row) => el("tr", {}, row.map(cell))));
  return rows.length > 0 && el("div", { class: "wide" }, el("table", {}, el("caption", {}, title), el("thead", {}, head), body));
}

export default function ({ data, parentElement }) {
  speak();
  fill(
    (parentElement.page ??= parentElement.appendChild(el("div", { class: "miyar progress-page" }))),
    el("h1", {}, data.headline),
    data.notes.map((note) => el("p", {}, note)),
    data.tables.map(table),
    quiet(data.legend),
    data.flagged.length > 0 && el("h2", {}, data.flaggedTitle),
    data.flagged.map(ratedItem),
  );
}
