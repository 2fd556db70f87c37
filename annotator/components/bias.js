// The Bias page. Every figure and sentence arrives ready; this only lays them out.

import { checkItems } from "./bias_items.js";
import { el, fill, inOrder, quiet } from "./dom.js";
import { effectChart, effectTrack } from "./effect.js";
import { speak } from "./words.js";

const FINDING_MARKS = { bias: "✗", no_bias: "✓", inconclusive: "?", not_checked: "○", does_not_apply: "–" };

function findingBadge(cell) {
  return el("span", { class: `badge ${cell.finding}` }, `${FINDING_MARKS[cell.finding]} ${cell.words}`);
}

function picker(title, options, chosen, onChoice) {
  const entries = options.map(([value, words]) => el("option", { value, selected: value === chosen }, words));
  const select = el("select", { "aria-label": title, "data-focus": title, onchange: () => onChoice(select.value) }, entries);
  return el("label", { class: "picker" }, title, select);
}

function overview({ checks, languages, margin, choice }, choose) {
  const cellButton = (check, cell, language) => {
    const [effect] = cell.effects;
    return el(
      "button",
      {
        class: `cell ${cell.finding}`,
        "aria-pressed": String(cell.id === choice.cell),
        "aria-label": `${check.title}, ${language}: ${cell.words}${effect ? `, ${effect.point}` : ""}`,
        "data-focus": cell.id,
        onclick: () => choose({ cell: cell.id }),
      },
      el("span", { class: "language quiet" }, language),
      el("span", { class: "line" }, findingBadge(cell), effect && el("span", { class: "quiet" }, effect.point)),
      effect && check.isMixed && el("span", { class: "notes quiet" }, effect.title),
      effect && effectTrack(effect, margin, check.reach),
    );
  };
  const rows = checks.map((check) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, check.title, quiet(check.asks)),
      check.cells.map((cell, index) => el("td", {}, cellButton(check, cell, languages[index]))),
    ),
  );
  const head = el("tr", {}, [el("span", {}, "Checks on ", el("bdi", {}, choice.criterion.replaceAll("_", " "))), ...languages].map((title) => el("th", { scope: "col" }, title)));
  return el("div", { class: "wide" }, el("table", { class: "cells", style: `--columns: ${languages.length}` }, el("thead", {}, head), el("tbody", {}, rows)));
}

function copyable(command) {
  const code = el("code", { dir: "ltr" }, command);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      // A page that is served without HTTPS has no clipboard.
      getSelection().selectAllChildren(code);
      button.textContent = "Selected: press Ctrl+C";
    }
  };
  const button = el("button", { onclick: copy, "aria-live": "polite" }, "Copy");
  const hint = command.startsWith("miyar import FILE") ? "Upload the file on the Import page, or run:" : "For whoever runs miyar, in the project's folder:";
  return [quiet(hint), el("div", { class: "command" }, code, button)];
}

function controlPicker({ controls, choice }, choose) {
  return [
    picker("Control", [["", "The project's own choice"], ...controls], choice.control, (control) => choose({ control })),
    quiet('Choosing one here changes only this page. To have it count for trust, put control = "NAME" in the judge\'s table in miyar.toml.'),
  ];
}

function detailSection(data, choose, ask) {
  const { detail, margin, checks, controls } = data;
  const { reach } = checks.find((check) => check.cells.some((cell) => cell.id === detail.id));
  const panel = (className, title, ...content) => el("section", { class: `panel ${className}` }, el("h3", {}, title), content);
  const figures = detail.figures.rows.map(([title, figure]) => el("div", { class: "figure" }, el("span", {}, inOrder(title)), el("bdi", { dir: "ltr" }, figure)));
  const terms = quiet("A family is one maker's models, such as GPT or Claude. The generator is the model that wrote an answer. A control is a judge of another family: if it likes the same answers, they may just be better.");
  return el(
    "section",
    { class: "detail" },
    el("h2", {}, detail.title, findingBadge(detail)),
    el("div", {}, el("p", { class: "reasons" }, inOrder(detail.summary)), detail.meaning && quiet(detail.meaning)),
    el(
      "div",
      { class: "panels" },
      detail.effects.length > 0 && panel(detail.finding, "How large it is", detail.effects.map((effect) => effectChart(effect, margin, reach))),
      el(
        "div",
        { class: "stack" },
        (detail.remedy || detail.command) && panel("remedy", "What to do", el("p", {}, inOrder(detail.remedy ?? "")), detail.command && copyable(detail.command)),
        detail.isFamily && panel("", "Families and the control", terms, controls.length > 0 && controlPicker(data, choose)),
      ),
      figures.length > 0 && panel("", "Figures", figures, detail.figures.meaning && quiet(detail.figures.meaning)),
    ),
    detail.listed > 0 && checkItems(data, ask),
  );
}

export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  speak();
  const page = (parentElement.page ??= parentElement.appendChild(el("div", { class: "miyar grid checks" })));
  const { choice, margin } = data;
  const choose = (change) => {
    if (Object.entries(change).every(([name, value]) => choice[name] === value)) return;
    page.setAttribute("aria-busy", "true");
    page.opened = change.cell;
    setStateValue("choice", { ...choice, ...change });
  };
  const ask = (count) => setTriggerValue("asked", { choice, count });
  const legend =
    "A point is one verdict in 100. The dot is the effect that was measured, and its line the range in which the true one very likely lies (95%). " +
    `An effect inside the shaded band, ${+(100 * margin).toFixed(1)} points either way, is too small to matter. Choose a cell to open it.`;
  const focused = page.getRootNode().activeElement?.dataset.focus;
  page.removeAttribute("aria-busy");
  fill(
    page,
    el(
      "div",
      { class: "pickers" },
      data.criteria.length > 1 && picker("Criterion", data.criteria, choice.criterion, (criterion) => choose({ criterion, judge: "", control: "", cell: "" })),
      data.judges.length > 1 && picker("Judge", data.judges, choice.judge, (judge) => choose({ judge, control: "", cell: "" })),
    ),
    el("h1", {}, inOrder(data.headline)),
    data.warnings.map((warning) => el("p", { class: "warning" }, el("strong", {}, "Warning: "), inOrder(warning))),
    overview(data, choose),
    el("p", { class: "quiet notes" }, legend),
    detailSection(data, choose, ask),
    el("ul", { class: "quiet notes" }, data.notes.map((note) => el("li", {}, inOrder(note)))),
  );
  [...page.querySelectorAll("[data-focus]")].find((each) => each.dataset.focus === focused)?.focus({ preventScroll: true });
  if (page.opened === choice.cell) {
    page.opened = null;
    // Under a long overview, the detail would otherwise open out of sight.
    page.querySelector(".reasons").scrollIntoView({ block: "nearest", behavior: "smooth" });
  }
}
