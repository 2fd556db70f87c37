// Two runs side by side. Every figure and sentence arrives ready; this only lays them out.

import { drawPage, picker, sentence } from "./choosing.js";
import { el, nameFormWithChoice, quiet } from "./dom.js";
import { questionField, verdictBlock } from "./ratings.js";
import { answerFields, markSpans, passageList } from "./text.js";

const PAGE = 5;
const MARKS = { better: "✓", worse: "✗", no_clear_change: "≈" };
const TURNS = { now_fails: "Passed before, and fail now", now_passes: "Failed before, and pass now" };
const COST = "These show the judge's verdicts, which could sway you. So any label that you give these items afterwards cannot earn the judge trust.";

function track({ size }, reach) {
  const at = (change) => 50 + (50 * change) / reach;
  return el(
    "span",
    { class: "track", "aria-hidden": "true" },
    el("span", { class: "bar", style: "left: 50%" }),
    el("span", { class: "range", style: `left: ${at(size.low)}%; right: ${100 - at(size.high)}%` }),
    el("span", { class: "point", style: `left: ${at(size.estimate)}%` }),
  );
}

// A judged row's cells open their flipped cases.
function changeTable(title, rows, { languages, choice }, choose) {
  const cellOf = (row, cell, [language, name]) => {
    if (!cell) return el("p", { class: "quiet none" }, el("span", { class: "language" }, name), "No cases");
    const { criterion } = row;
    const opening = criterion && {
      "aria-pressed": String(criterion === choice.criterion && language === choice.language),
      "aria-label": `${row.title}, ${name}: ${cell.words}, ${cell.point} points`,
      "data-focus": `${criterion} ${language}`,
      onclick: () => choose({ criterion, language }),
    };
    return el(
      criterion ? "button" : "div",
      { class: `cell ${cell.finding}`, ...opening },
      el("span", { class: "language quiet" }, name),
      el("span", { class: "badge" }, `${MARKS[cell.finding]} ${cell.words}`),
      el("span", { class: "line" }, el("strong", {}, cell.point), el("span", { class: "quiet" }, `(${cell.range})`)),
      el("span", { class: "line" }, el("span", {}, cell.rates), el("span", { class: "quiet" }, cell.cases)),
      track(cell, row.reach),
    );
  };
  const line = (row) =>
    el("tr", {}, el("th", { scope: "row" }, el("bdi", {}, row.title), quiet(sentence(row.meaning))), row.cells.map((cell, index) => el("td", {}, cellOf(row, cell, languages[index]))));
  const head = el("tr", {}, [title, ...languages.map(([, name]) => name)].map((name) => el("th", { scope: "col" }, name)));
  const table = el("table", { class: "cells", "aria-label": title, style: `--columns: ${languages.length}` }, el("thead", {}, head), el("tbody", {}, rows.map(line)));
  return rows.length > 0 && el("div", { class: "wide" }, table);
}

function settingsPanel({ settings, noSettings }) {
  const value = (text) => el("bdi", { class: "value", title: text }, text);
  const line = ([name, a, b]) => el("p", { class: "setting" }, el("strong", {}, el("bdi", {}, name)), value(a), "→", value(b));
  return el("section", { class: "panel" }, el("h3", {}, "Settings that differ"), settings.length ? settings.map(line) : quiet(noSettings));
}

function shownFlip({ a, b, same_text }, choice) {
  const side = (run, { item, said }, withQuestion) =>
    el(
      "div",
      { class: "side" },
      el("h3", {}, el("bdi", { class: "name" }, run)),
      withQuestion && questionField(item),
      answerFields(item, (field) => markSpans(item, field, said.marks, "judged")),
      verdictBlock(said, item),
      item.contexts.length > 0 && el("details", {}, el("summary", {}, `Passages · ${item.contexts.length}`), passageList(item)),
    );
  const asked = ({ item }) => JSON.stringify([item.history, item.question]);
  const isReworded = asked(a) !== asked(b);
  return el(
    "article",
    { class: "flip" },
    !isReworded && questionField(b.item),
    same_text && el("p", { class: "warning" }, "The judge was shown the same text both times, and changed its mind."),
    el("div", { class: "both" }, side(choice.a, a, isReworded), side(choice.b, b, isReworded)),
  );
}

function flipsSection(data, choose, ask) {
  const { choice, longestName } = data;
  const { title, counts, sameText, leftOut, shown } = data.flips;
  const flips = shown?.flips ?? [];
  const next = Math.min(PAGE, (shown?.total ?? counts[choice.turn]) - flips.length);
  const turnButton = ([turn, words]) => el("button", { "aria-pressed": String(turn === choice.turn), "data-focus": turn, onclick: () => choose({ turn }) }, `${words}: ${counts[turn].toLocaleString("en")}`);
  const more = el("button", { "data-focus": "flips", onclick: () => ask(flips.length + next) }, shown ? `Show ${next} more` : `Show ${next} case${next === 1 ? "" : "s"}`);
  const facts = [
    sameText > 0 && `Cases where the text is the same, and only the judge changed its mind: ${sameText.toLocaleString("en")}. `,
    leftOut > 0 && `Left out, as refusals or with no verdict: ${leftOut.toLocaleString("en")}. `,
    counts[choice.turn] > 0 && COST,
  ];
  return [
    el("h2", {}, sentence(title)),
    el("div", { class: "pickers" }, Object.entries(TURNS).map(turnButton)),
    quiet(facts),
    shown?.disputed > 0 && quiet(`Not shown until someone rules on them, on the Disputes page: ${shown.disputed}.`),
    flips.map((flip) => shownFlip(flip, choice)),
    next > 0 && (longestName ? nameFormWithChoice(data) : el("p", {}, more)),
  ];
}

export default function (component) {
  const { data, setTriggerValue } = component;
  const { choice, runs } = data;
  const ask = (count) => setTriggerValue("asked", { choice, count });
  drawPage(component, "changes", (choose) => [
    el(
      "div",
      { class: "pickers" },
      picker("Before", runs, choice.a, (a) => choose(a === choice.b ? { a, b: choice.a } : { a })),
      picker("After", runs, choice.b, (b) => choose(b === choice.a ? { a: choice.b, b } : { b })),
      data.judges?.length > 1 && picker("Judge", data.judges, choice.judge, (judge) => choose({ judge })),
    ),
    data.refusal
      ? [el("h1", {}, "These runs cannot be compared."), el("p", { class: "warning" }, sentence(data.refusal))]
      : [
          el("h1", {}, data.headlines.map((headline) => el("span", { class: "headline" }, sentence(headline)))),
          data.warnings.length > 0 && el("div", { class: "warning" }, data.warnings.map((warning) => el("p", {}, sentence(warning)))),
          changeTable("Change, in points", data.judged, data, choose),
          el("p", { class: "quiet notes" }, data.basis),
          settingsPanel(data),
          data.flips && flipsSection(data, choose, ask),
          data.measured.length > 0 && el("h2", {}, "Measured with no judge"),
          changeTable("Change, in points", data.measured, data, choose),
          el("p", { class: "quiet notes" }, sentence(data.notes.join(" "))),
        ],
  ]);
}
