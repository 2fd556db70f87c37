// What to mend first. Every figure and sentence arrives ready; this only lays them out.

import { drawPage, picker, sentence } from "./choosing.js";
import { el, quiet } from "./dom.js";
import { ratedItem } from "./ratings.js";

const figure = ({ point, range }) => el("bdi", { dir: "ltr", class: "share" }, el("strong", {}, point), range && el("span", { class: "quiet" }, ` (${range})`));

// The bar is the estimate, and the line across its end the likely range.
function bar({ size }, reach) {
  const at = (share) => (100 * share) / reach;
  return el(
    "span",
    { class: "meter", "aria-hidden": "true" },
    size.estimate !== null && [
      el("span", { class: "filled", style: `width: ${at(size.estimate)}%` }),
      el("span", { class: "whisker", style: `left: ${at(size.low)}%; width: ${at(size.high - size.low)}%` }),
    ],
  );
}

function stagePanel(stage, { choice, reach }, choose) {
  const causeButton = (cause) =>
    el(
      "button",
      { class: "measured", "aria-pressed": String(cause.key === choice.cause), "data-focus": cause.key, onclick: () => choose({ cause: cause.key }) },
      el("bdi", {}, cause.title),
      figure(cause),
      bar(cause, reach),
    );
  return el(
    "section",
    { class: "panel stage" },
    el("div", { class: "measured" }, el("h2", {}, stage.title), figure(stage), quiet(stage.meaning)),
    stage.causes.length ? stage.causes.map(causeButton) : quiet("No label names a cause here."),
  );
}

function partsPanel(title, parts, reach = Math.max(...parts.map(({ size }) => size.high ?? 0)), ...rest) {
  const line = (part) => el("div", { class: "measured" }, el("span", {}, el("bdi", {}, part.title), " ", el("bdi", { class: "quiet" }, part.seen)), part.size.estimate !== null && figure(part), bar(part, reach));
  return el("section", { class: "panel" }, el("h3", {}, title), parts.map(line), rest);
}

function causeDetail({ title, description, remedy, languages, runs, labels, examples }) {
  return el(
    "section",
    { class: "detail" },
    el("h2", {}, el("bdi", {}, title), el("span", { class: "quiet meaning" }, sentence(description))),
    el(
      "div",
      { class: "panels" },
      el("section", { class: "panel remedy" }, el("h3", {}, "The usual remedy"), el("p", {}, sentence(remedy))),
      languages.length > 1 && partsPanel("By language", languages),
      runs.length > 1 && partsPanel("By run", runs),
    ),
    examples.length > 0 && el("details", { class: "examples" }, el("summary", {}, `Read ${examples.length} of the ${labels.toLocaleString("en")} labelled with it`), examples.map(ratedItem)),
  );
}

function measures(title, { sentence: words, columns, rows }) {
  const head = el(
    "tr",
    {},
    ["Run", "Language"].map((name) => el("th", { scope: "col" }, name)),
    columns.map(([name, meaning]) => el("th", { scope: "col", class: "number" }, name, quiet(meaning))),
    el("th", { scope: "col", class: "number" }, "Questions"),
  );
  const line = ({ names, figures, cases }) =>
    el("tr", {}, names.map((name) => el("th", { scope: "row" }, el("bdi", {}, name))), figures.map((each) => el("td", {}, figure(each))), el("td", { class: "quiet" }, cases));
  const table = el("table", { class: "measures", "aria-label": title, style: `--columns: ${columns.length}` }, el("thead", {}, head), el("tbody", {}, rows.map(line)));
  return [el("h2", {}, title), el("p", {}, sentence(words)), rows.length > 0 && el("div", { class: "wide" }, table)];
}

function judgeErrors({ errors, howToSayWhy }) {
  const explained = errors.filter(({ isExplained }) => isExplained);
  const panel = ({ judge, errors: count, reasons, remedy }) => partsPanel([el("bdi", { class: "name" }, judge), `: ${count}`], reasons, 1, remedy && el("p", { class: "advice" }, sentence(remedy)));
  const unexplained = errors.filter(({ isExplained }) => !isExplained).map(({ judge }, index) => [index > 0 && ", ", el("bdi", {}, judge)]);
  return [
    el("h2", {}, "Why did the judge err?"),
    el("p", {}, "The judge errs when its verdict differs from a person's label. The remedies here are for the judge, and not for your system. Each share is of that judge's errors."),
    explained.length > 0 && el("div", { class: "panels" }, explained.map(panel)),
    quiet(unexplained.length > 0 && ["Nobody has given a reason for ", unexplained, ". "], howToSayWhy),
  ];
}

export default function (component) {
  const { data, parentElement } = component;
  const { choice, detail } = data;
  const wereExamplesOpen = parentElement.page?.querySelector(".examples")?.open;
  drawPage(component, "causes", (choose) => [
    el(
      "div",
      { class: "pickers" },
      data.criteria.length > 1 && picker("Criterion", data.criteria, choice.criterion, (criterion) => choose({ criterion, cause: "" })),
      data.runs.length > 2 && picker("Run", data.runs, choice.run, (run) => choose({ run, cause: "" })),
      data.languages.length > 2 && picker("Language", data.languages, choice.language, (language) => choose({ language, cause: "" })),
    ),
    el("h1", {}, sentence(data.headline)),
    quiet(sentence(data.basis), detail && " Choose a cause to open it."),
    data.caveats.length > 0 && el("p", { class: "warning" }, sentence(data.caveats.join(" "))),
    detail && [el("div", { class: "panels stages" }, data.stages.map((stage) => stagePanel(stage, data, choose))), causeDetail(detail)],
    measures("Does the search find the right passages?", data.retrieval),
    data.abstention && measures("Does the system decline when it should?", data.abstention),
    data.errors.length > 0 && judgeErrors(data),
    el("p", { class: "quiet notes" }, sentence(data.notes.join(" "))),
  ]);
  if (wereExamplesOpen) parentElement.page.querySelector(".examples")?.setAttribute("open", "");
}
