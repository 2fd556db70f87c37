// The Decision page's grid: a row for each judge, a column for each language, and people's own agreement below.

import { chart } from "./chart.js";
import { folded, kappaLine, labels, outcomeBadge } from "./decision_parts.js";
import { el, quiet } from "./dom.js";

// More would push the chosen cell's next step off the screen.
const JUDGES_SHOWN = 3;

// In a narrow window the cells wrap, and each names its own column.
const named = (language) => el("span", { class: "language quiet", "aria-hidden": "true" }, language);

function judgeRow(judge, { detail, languages }, page) {
  const cellButton = (cell, language) =>
    el(
      "button",
      {
        class: `cell ${cell.isSummary ? "summary-cell" : cell.outcome}`,
        "aria-pressed": String(cell.id === detail.id),
        "aria-label": `${judge.title}, ${language}: ${cell.words}, kappa ${cell.point ?? "undefined"} ${cell.range}. ${cell.recorded ?? ""}`,
        onclick: () => page.choose(cell.id),
      },
      cell.isSummary ? outcomeBadge(cell) : el("span", { class: "line" }, outcomeBadge(cell), el("span", { class: "quiet" }, labels(cell.n))),
      !cell.isSummary && [kappaLine(cell), chart(cell.track)],
      cell.recorded && el("span", { class: "recorded quiet" }, cell.recorded),
    );
  return el(
    "tr",
    {},
    el("th", { scope: "row" }, el("bdi", {}, judge.title), quiet(judge.facts)),
    judge.cells.map((cell, index) => el("td", {}, named(languages[index]), cell ? cellButton(cell, languages[index]) : el("p", { class: "empty quiet" }, "no verdicts"))),
  );
}

function peopleRow({ people, languages }) {
  const own = (each) => (each ? el("div", { class: "among-people" }, kappaLine(each), chart(each.track)) : el("p", { class: "empty quiet" }, "not measured"));
  return el("tr", { class: "people" }, el("th", { scope: "row" }, "People with each other"), people.map((each, index) => el("td", {}, named(languages[index]), own(each))));
}

export function gridTable(data, page) {
  if (data.judges.slice(JUDGES_SHOWN).some(({ cells }) => cells.some((cell) => cell?.id === data.detail.id))) page.unfolded.add("judges");
  const rest = data.judges.slice(JUDGES_SHOWN).filter(({ cells }) => cells.some((cell) => cell?.outcome === "trusted")).length;
  const [judges, more] = folded(page, "judges", data.judges, JUDGES_SHOWN, `judges (${rest || "none"} trusted in any language)`);
  const head = el("tr", {}, [el("span", {}, "Judges of ", el("bdi", {}, data.criterion.replaceAll("_", " "))), ...data.languages].map((title) => el("th", { scope: "col" }, title)));
  const rows = [
    judges.map((judge) => judgeRow(judge, data, page)),
    more && el("tr", {}, el("td"), el("td", { colspan: data.languages.length }, more)),
    data.people.some(Boolean) && peopleRow(data),
  ];
  return el("div", { class: "wide" }, el("table", { class: "cells", style: `--columns: ${data.languages.length}` }, el("thead", {}, head), el("tbody", {}, rows)));
}
