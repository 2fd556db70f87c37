// The Decision page. Every figure and sentence arrives ready; this only lays them out.

import { chart } from "./chart.js";
import { disagreements, evidencePanels } from "./decision_evidence.js";
import { folded, labels, outcomeBadge, panel, prose } from "./decision_parts.js";
import { decisionPanels, draftKey, forgetDraft, keepingTheCaret } from "./decision_record.js";
import { el, fill, quiet } from "./dom.js";
import { gridTable } from "./grid.js";
import { speak } from "./words.js";

const RUNS_SHOWN = 4;
// These steps are taken on this page, and the others by the server.
const PLACES = { decide: ".record [data-draft]" };

function goTo(page, selector) {
  const place = page.querySelector(selector);
  place?.focus({ preventScroll: true });
  place?.scrollIntoView({ block: "center", behavior: "smooth" });
}

function stepButton(step, cell, data, page) {
  const take = () => {
    if (!PLACES[step.action]) page.act(cell, step.action, { more: step.more });
    else if (cell === data.detail.id) goTo(page, PLACES[step.action]);
    else page.choose(cell, 0, PLACES[step.action]);
  };
  return el("button", { class: "primary", onclick: take }, step.title);
}

function dueList(data, page) {
  return data.due.map(({ sentence, cell, step }) => el("div", { class: "due" }, el("p", {}, prose(sentence)), step && stepButton(step, cell, data, page)));
}

function doneBanner({ done, detail }, page) {
  return el(
    "div",
    { class: `done ${done.has_failed ? "not_trusted" : ""}`, role: done.has_failed ? "alert" : "status", tabindex: -1 },
    el("strong", {}, done.title),
    done.lines.map((line) => el("p", {}, prose(line))),
    done.to_label && el("button", { onclick: () => page.act(detail.id, "review") }, "Go to the Review page"),
  );
}

function answer(data, page) {
  const { detail } = data;
  const { step } = detail;
  return el(
    "div",
    { class: "ruling" },
    el("p", { class: "plain" }, el("strong", data.speech, detail.ruling), ` ${detail.errors}`),
    detail.split && el("p", { class: "split" }, prose(detail.split)),
    el("p", { class: "reasons" }, prose(detail.reasons)),
    step && el("div", { class: "step" }, stepButton(step, detail.id, data, page), quiet(step.why)),
    el("div", { class: "unchecked" }, detail.unchecked.map(([finding, asks]) => el("p", {}, el("strong", {}, finding), " ", el("span", { class: "quiet" }, asks)))),
  );
}

function kappaPanel({ detail }) {
  const row = (title, { point, range, track }, basis) => [
    el("p", { class: "line" }, el("span", {}, title, el("span", { class: "quiet" }, ` on ${basis}`)), el("bdi", { dir: "ltr" }, point ? `${point} (${range})` : "undefined")),
    chart(track),
  ];
  const { people, onAll } = detail;
  return panel(
    "Kappa",
    row(onAll ? "The result that decided trust," : "The judge with people", detail, labels(detail.n)),
    onAll && row("For information only,", onAll, onAll.basis),
    people && row("People with each other", people, `${people.n} item${people.n === 1 ? "" : "s"}`),
    chart(detail.scale),
    quiet(people ? "A judge can hardly agree with people better than they do with each other." : "People's agreement with each other is not measured here: no item has labels from two of them."),
    el("div", { class: "terms" }, detail.terms.map(([name, meaning]) => quiet(el("strong", {}, `${name}: `), meaning))),
  );
}

function scorePanel({ meaning, runs, notes }, page) {
  const [shown, more] = folded(page, "runs", runs, RUNS_SHOWN, "runs");
  const titles = ["Run", "○ Judge says", "● Estimated true rate", el("span", { class: "line" }, el("span", {}, "0%"), el("span", {}, "100%")), "Left out"];
  const row = ({ run, own, corrected, note, leftOut, track }) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, el("bdi", {}, run)),
      el("td", {}, own),
      corrected ? [el("td", {}, el("strong", {}, corrected)), el("td", { class: "drawn" }, chart(track))] : el("td", { colspan: 2, class: "why" }, prose(note ?? "-")),
      el("td", { class: "quiet" }, leftOut),
    );
  const table = el("table", { class: "rates" }, el("thead", {}, el("tr", {}, titles.map((title) => el("th", { scope: "col" }, title)))), el("tbody", {}, shown.map(row)));
  return panel("How good is the system? Its pass rate in each run", el("div", { class: "wide" }, table), more, quiet(prose([meaning, ...notes].join(" "))));
}

function draw(page, data) {
  const { detail } = data;
  fill(
    page,
    el("h1", data.speech, data.speech.dir === "rtl" ? data.headline : prose(data.headline)),
    dueList(data, page),
    gridTable(data, page),
    el("p", { class: "quiet notes" }, `${data.legend} Choose a cell to open it.`),
    el(
      "section",
      { class: "detail" },
      el("h2", {}, el("span", {}, prose(detail.title)), outcomeBadge(detail), detail.recorded && el("span", { class: "recorded quiet" }, detail.recorded)),
      data.done && doneBanner(data, page),
      el("div", { class: "halves summary" }, answer(data, page), kappaPanel(data)),
      data.notes.length > 0 && el("ul", { class: "quiet notes warnings" }, data.notes.map((note) => el("li", {}, prose(note)))),
      detail.scores && scorePanel(detail.scores, page),
      decisionPanels(data, page),
      el("h2", {}, "The evidence"),
      el("p", { class: "quiet notes" }, prose(detail.identity)),
      evidencePanels(detail),
      disagreements(data, page),
    ),
  );
}

export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  speak();
  const page = (parentElement.page ??= Object.assign(parentElement.appendChild(el("div", { class: "miyar grid decision" })), { unfolded: new Set() }));
  page.redraw = () => keepingTheCaret(page, () => draw(page, data));
  page.choose = (cell, pages = 0, place = null) => {
    page.chosen = pages === 0 ? { cell, place } : null;
    setStateValue("choice", { cell, pages, turn: data.turn });
  };
  page.act = (cell, action, more = {}) => {
    if (page.acting) return;
    page.acting = { action, turn: data.turn, draft: draftKey(data) };
    page.setAttribute("aria-busy", "true");
    setTriggerValue("act", { cell, action, turn: data.turn, ...more });
  };
  const acted = page.acting?.turn !== data.turn && page.acting;
  if (acted) {
    page.acting = null;
    page.removeAttribute("aria-busy");
    if (acted.action === "decide" && !data.done?.has_failed) forgetDraft(acted.draft);
  }
  page.redraw();
  if (acted) goTo(page, ".done");
  else if (page.chosen?.cell === data.detail.id) {
    const { place } = page.chosen;
    page.chosen = null;
    page.querySelector('[aria-pressed="true"]')?.focus({ preventScroll: true });
    // Under a long grid, the detail would otherwise open out of sight.
    if (place) goTo(page, place);
    else page.querySelector(".step, .reasons").scrollIntoView({ block: "nearest", behavior: "smooth" });
  }
}
