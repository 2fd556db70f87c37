// Sentences, lists, tables, charts and items, as a page's script describes them. Users' text stays text.

import { chart } from "./chart.js";
import { prose } from "./decision_parts.js";
import { el, fill, nameForm, quiet } from "./dom.js";
import { ratedItem } from "./ratings.js";
import { table } from "./table.js";
import { speak } from "./words.js";

// A translated sentence arrives with its names isolated, and must not be cut into runs.
const sentence = (text, direction) => (direction === "rtl" ? text : prose(text));

const DRAW = {
  title: ({ text }, direction) => el("h1", {}, sentence(text, direction)),
  heading: ({ text }, direction) => el("h2", {}, sentence(text, direction)),
  line: ({ text, tone }, direction) => el("p", { class: tone }, sentence(text, direction)),
  notes: ({ lines }) => lines.length > 0 && el("ul", { class: "quiet", dir: "ltr", lang: "en" }, lines.map((line) => el("li", {}, prose(line)))),
  lines: ({ text }) => el("pre", {}, text.split("\n").map((line) => el("div", { dir: "auto", class: { "+": "added", "-": "removed" }[line[0]] }, line || " "))),
  table: (block) => table(block),
  charts: ({ charts }) => el("div", { class: "charts" }, charts.map((each) => el("figure", {}, el("figcaption", {}, each.title), chart(each.chart), quiet(each.meaning)))),
  jobs: ({ jobs }) => el("ol", { class: "jobs" }, jobs.map(({ title, facts, isNext }) => el("li", { "aria-current": isNext && "step" }, el("strong", {}, title), facts.map((fact) => quiet(fact))))),
  items: ({ items }) => items.map(ratedItem),
  name: ({ longest, action }) => nameForm(longest, action),
};

export default function ({ data, parentElement }) {
  speak();
  const isNew = !parentElement.page;
  const page = (parentElement.page ??= parentElement.appendChild(el("div")));
  Object.assign(page, { className: `miyar blocks ${data.tone}`, lang: data.language, dir: data.direction });
  if (data.tone) page.setAttribute("role", data.tone === "bad" ? "alert" : "status");
  fill(page, data.blocks.map((block) => DRAW[block.kind](block, data.direction)));
  // What came of an act may stand far from its button.
  if (isNew && data.tone) requestAnimationFrame(() => page.scrollIntoView({ block: "nearest" }));
}
