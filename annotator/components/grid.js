// The Agreement page. Every figure and sentence arrives ready; this only lays them out.

import { el, fill, nameInput, quiet } from "./dom.js";
import { ratedItem } from "./ratings.js";
import { speak } from "./words.js";

const OUTCOME_MARKS = { trusted: "✓", not_trusted: "✗", insufficient_evidence: "…" };

function labels(count) {
  return `${count} label${count === 1 ? "" : "s"}`;
}

// Advice puts a command between backticks.
function withCode(sentences) {
  return sentences.split("`").map((part, index) => (index % 2 ? el("code", {}, part) : part));
}

function outcomeBadge(cell) {
  return el("span", { class: `badge ${cell.outcome}` }, `${OUTCOME_MARKS[cell.outcome]} ${cell.words}`);
}

// Kappa's interval on a track from 0 to 1, with a tick at the bar.
function intervalTrack({ estimate, low, high }, bar) {
  const at = (kappa) => `${100 * Math.max(0, kappa)}%`;
  return el(
    "span",
    { class: "track", "aria-hidden": "true" },
    estimate !== null && el("span", { class: "range", style: `left: ${at(low)}; right: ${at(1 - Math.max(0, high))}` }),
    estimate !== null && el("span", { class: "point", style: `left: ${at(estimate)}` }),
    el("span", { class: "bar", style: `left: ${at(bar)}` }),
  );
}

function gridTable(data, choose) {
  const cellButton = (cell, judge, language) =>
    el(
      "button",
      {
        class: `cell ${cell.outcome}`,
        "aria-pressed": String(cell.id === data.detail.id),
        "aria-label": `${judge.title}, ${language}: ${cell.words}, kappa ${cell.point ?? "undefined"} ${cell.range}`,
        onclick: () => choose(cell.id, 1),
      },
      el("span", { class: "line" }, outcomeBadge(cell), el("span", { class: "quiet" }, labels(cell.n))),
      el(
        "bdi",
        { class: "line", dir: "ltr" },
        cell.point ? el("strong", {}, cell.point) : el("span", { class: "quiet" }, "kappa undefined"),
        el("span", { class: "quiet" }, cell.range),
      ),
      intervalTrack(cell.kappa, data.bar),
    );
  const rows = data.judges.map((judge) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, el("bdi", {}, judge.title), el("p", { class: "quiet" }, judge.facts)),
      judge.cells.map((cell, index) => el("td", {}, cell && cellButton(cell, judge, data.languages[index]))),
    ),
  );
  const head = el("tr", {}, ["Judge", ...data.languages].map((title) => el("th", { scope: "col" }, title)));
  return el("div", { class: "wide" }, el("table", { class: "cells", style: `--columns: ${data.languages.length}` }, el("thead", {}, head), el("tbody", {}, rows)));
}

function countTable(table) {
  const verdicts = Object.keys(Object.values(table)[0]);
  const head = el("tr", {}, el("td"), verdicts.map((verdict) => el("th", { scope: "col" }, `Judge: ${verdict}`)));
  const rows = Object.entries(table).map(([label, counts]) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, `People: ${label}`),
      verdicts.map((verdict) => el("td", { class: verdict === label ? "same" : null }, counts[verdict])),
    ),
  );
  return el("table", { class: "counts" }, head, rows);
}

function barRow(title, share, figure) {
  const bar = el("span", {}, el("span", { class: "amount", style: `width: ${100 * share}%` }));
  return el("div", { class: "bar-row" }, el("bdi", {}, title), bar, el("span", {}, figure));
}

function causeList(causes) {
  if (!causes.length) return el("p", { class: "quiet" }, "No label here names a cause.");
  return causes.map(([title, count]) => barRow(title, count / causes[0][1], count));
}

function thresholdPanel({ current, best, held_out_kappa, held_out_agreement, auc, curve }) {
  const percent = (share) => `${Math.round(100 * share)}%`;
  const verdict = best === current ? `The current one, ${current}, fits best.` : `${best} fits best; the current one is ${current}.`;
  const heldOut = `On labels that did not choose it, kappa is ${held_out_kappa?.toFixed(2) ?? "undefined"} and agreement ${percent(held_out_agreement)}.`;
  const ranking = `An item that people pass outscores one that they fail ${percent(auc)} of the time (AUC). What people pass, by score:`;
  const points = curve.map(({ score, pass_rate, n }) => barRow(`${+score.toFixed(2)} (${labels(n)})`, pass_rate, percent(pass_rate)));
  return [el("p", {}, verdict), el("p", { class: "quiet" }, `${heldOut} ${ranking}`), ...points];
}

function sliceList(slices) {
  return slices.map((slice) =>
    el(
      "div",
      { class: "figure" },
      el("bdi", { class: "name" }, slice.title),
      outcomeBadge(slice),
      el("p", { class: "quiet" }, `Kappa ${slice.point ? `${slice.point} (${slice.range})` : "undefined"}, on ${labels(slice.n)}.`),
    ),
  );
}

function nameForm(longestName) {
  const name = nameInput(longestName);
  const why = quiet("miyar notes who has seen these verdicts, since their later labels on these items are not blind.");
  return el("form", { class: "viewer" }, el("label", {}, "Your name ", name), el("button", {}, "Show the items"), why);
}

function detailSection({ detail, pages, longestName }, choose) {
  const panel = (title, ...content) => el("section", { class: "panel" }, el("h3", {}, title), content);
  const figures = detail.figures.map(([name, figure, meaning]) =>
    el("div", { class: "figure" }, el("span", {}, name), el("bdi", { dir: "ltr" }, figure), el("p", { class: "quiet" }, meaning)),
  );
  const left = detail.total - detail.disagreements.length;
  return el(
    "section",
    { class: "detail" },
    el("h2", {}, el("bdi", {}, detail.title), outcomeBadge(detail)),
    el("p", { class: "reasons" }, withCode(detail.reasons.join(" "))),
    detail.setting && el("p", {}, "To adopt that, put this in miyar.toml:", el("pre", {}, el("code", {}, detail.setting))),
    el(
      "div",
      { class: "panels" },
      panel("Weighted to all items, with 95% intervals", figures),
      panel("Labelled items, as counted", countTable(detail.table), el("p", { class: "quiet" }, detail.apart)),
      panel("Causes that reviewers named", causeList(detail.causes)),
      detail.judgeErrors.length > 0 && panel("Why reviewers say the judge erred", causeList(detail.judgeErrors)),
      detail.tuning && panel("Threshold", thresholdPanel(detail.tuning)),
      detail.slices.length > 0 && panel("Kinds of item", sliceList(detail.slices)),
    ),
    el("h2", {}, `Where the judge and people disagree: ${detail.total}`),
    detail.disputed > 0 && quiet(`Not shown until someone rules on them, on the Disputes page: ${detail.disputed}.`),
    detail.disagreements.map(ratedItem),
    left > 0 && (longestName ? nameForm(longestName) : el("button", { onclick: () => choose(detail.id, pages + 1) }, `Show more (${left} left)`)),
  );
}

export default function ({ data, parentElement, setStateValue }) {
  speak();
  const page = (parentElement.page ??= parentElement.appendChild(el("div", { class: "miyar grid" })));
  const choose = (cell, pages) => {
    page.chosen = pages === 1 ? cell : null;
    setStateValue("choice", { cell, pages });
  };
  const legend =
    `Kappa is agreement with people on ${data.criterion.replaceAll("_", " ")} beyond chance, shown with its 95% interval. ` +
    `A judge is trusted once kappa is shown to reach ${data.bar}, the tick on each track. Choose a cell to open it.`;
  const detail = detailSection(data, choose);
  fill(
    page,
    el("h1", {}, data.headline),
    el("p", { class: "quiet" }, legend),
    gridTable(data, choose),
    el("p", { class: "quiet notes" }, data.notes.join(" ")),
    detail,
  );
  if (page.chosen === data.detail.id) {
    page.chosen = null;
    page.querySelector('[aria-pressed="true"]').focus({ preventScroll: true });
    // Under a long grid, the detail would otherwise open out of sight.
    detail.querySelector(".panels").scrollIntoView({ block: "nearest", behavior: "smooth" });
  }
}
