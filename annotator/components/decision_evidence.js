// What lies behind a cell of the Decision page: its figures, counts, threshold, slices and disagreements.

import { labels, outcomeBadge, panel, prose } from "./decision_parts.js";
import { el, nameForm, quiet } from "./dom.js";
import { ratedItem } from "./ratings.js";
import { titleOf } from "./words.js";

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
  return causes.map(([cause, count]) => barRow(titleOf(cause), count / causes[0][1], count));
}

function thresholdPanel({ current, best, held_out_kappa, held_out_agreement, auc, curve }) {
  const percent = (share) => `${Math.round(100 * share)}%`;
  const verdict = best === current ? `The current one, ${current}, fits best.` : `${best} fits best; the current one is ${current}.`;
  const meaning = "The threshold is the score at which the judge's number counts as a pass.";
  const heldOut = `Tried on labels that were not used to choose it, the best threshold gives kappa ${held_out_kappa?.toFixed(2) ?? "undefined"} and agreement ${percent(held_out_agreement)}.`;
  const ranking = `The judge scores a good answer above a bad one ${percent(auc)} of the time. The share that people pass, at each score:`;
  const points = curve.map(({ score, pass_rate, n }) => barRow(`${+score.toFixed(2)} (${labels(n)})`, pass_rate, percent(pass_rate)));
  return [el("p", {}, `${meaning} ${verdict}`), el("p", { class: "quiet" }, `${heldOut} ${ranking}`), ...points];
}

function sliceList(slices) {
  return slices.map((slice) =>
    el(
      "div",
      { class: "figure" },
      el("bdi", { class: "name" }, slice.title),
      outcomeBadge(slice),
      el("p", { class: "quiet" }, `Kappa ${slice.point ? `${slice.point} (${slice.range})` : "undefined"}, on ${labels(slice.n)}. `, slice.outcome === "not_trusted" && prose(slice.reasons)),
    ),
  );
}

export function evidencePanels(detail) {
  const figures = detail.figures.map(([name, figure, meaning]) => el("div", { class: "figure" }, el("span", {}, name), el("bdi", { dir: "ltr" }, figure), quiet(meaning)));
  return el(
    "div",
    { class: "panels" },
    panel("Estimated for all the items", figures, quiet("The brackets hold the range in which the true value lies, 95 times in 100.")),
    panel("Labelled items, as counted", countTable(detail.table), quiet(detail.apart)),
    panel("Causes that reviewers named", causeList(detail.causes)),
    detail.judgeErrors.length > 0 && panel("Why reviewers say the judge erred", causeList(detail.judgeErrors)),
    detail.tuning && panel("Threshold", thresholdPanel(detail.tuning)),
    detail.slices.length > 0 && panel("Kinds of item", sliceList(detail.slices)),
  );
}

export function disagreements({ detail, pages, longestName }, page) {
  const left = detail.total - detail.disagreements.length;
  return [
    el("h2", { class: "disagreements", tabindex: -1 }, `Where the judge and people disagree: ${detail.total}`),
    detail.disputed > 0 && quiet(`Not shown until someone rules on them, on the Disputes page: ${detail.disputed}.`),
    detail.disagreements.map(ratedItem),
    left > 0 && (longestName ? nameForm(longestName, "Go on") : el("button", { onclick: () => page.choose(detail.id, pages + 1) }, pages ? `Show more (${left} left)` : "Show the items")),
    left > 0 && !longestName && !pages && quiet("These show the judge's verdicts, which could sway you. So any label that you give these items afterwards cannot earn the judge trust."),
  ];
}
