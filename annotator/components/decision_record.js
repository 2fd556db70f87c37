// Recording a decision, and those that were recorded before.

import { chart } from "./chart.js";
import { folded, labels, panel, prose } from "./decision_parts.js";
import { lineDirection } from "./direction.js";
import { el, inStorage, quiet } from "./dom.js";
import { prose as freeText } from "./text.js";

const PAST_SHOWN = 3;

// What is typed belongs to one judge, and outlasts a redraw, a reload and Back.
export const draftKey = ({ detail }) => `miyar:decision:${detail.decisions.of}`;
const drafts = new Map();

function draftOf(data) {
  const key = draftKey(data);
  if (!drafts.has(key)) drafts.set(key, inStorage((storage) => JSON.parse(storage.getItem(key))) ?? {});
  return drafts.get(key);
}

export function forgetDraft(key) {
  drafts.delete(key);
  inStorage((storage) => storage.removeItem(key));
}

function field(data, tag, name, properties) {
  const part = properties.type === "checkbox" ? "checked" : "value";
  const keep = () => {
    input.dir = lineDirection(input.value, "ltr");
    draftOf(data)[name] = input[part];
    inStorage((storage) => storage.setItem(draftKey(data), JSON.stringify(draftOf(data))));
  };
  const input = el(tag, { ...properties, "data-draft": name, oninput: keep });
  input[part] = draftOf(data)[name] ?? "";
  input.dir = lineDirection(input.value, "ltr");
  return input;
}

// The page may be redrawn while someone types, and their next key must land where the last one did.
export function keepingTheCaret(page, redraw) {
  const before = page.getRootNode().activeElement;
  const { selectionStart, selectionEnd, selectionDirection } = before ?? {};
  redraw();
  const after = before?.dataset.draft && page.querySelector(`[data-draft="${before.dataset.draft}"]`);
  if (!after) return;
  after.focus({ preventScroll: true });
  if (after.type !== "checkbox") after.setSelectionRange(selectionStart, selectionEnd, selectionDirection);
}

function recordForm(data, page) {
  const { detail, longestName } = data;
  const { longestNote, lacksModel, undeclared, needsBlind } = detail.decisions;
  const note = field(data, "textarea", "note", { rows: 2, maxlength: longestNote });
  const author = longestName && field(data, "input", "author", { type: "text", required: true, maxlength: longestName });
  const model = lacksModel && field(data, "input", "model", { type: "text", required: true, maxlength: 200 });
  const blind = undeclared > 0 && field(data, "input", "blind", { type: "checkbox", required: needsBlind });
  const record = (event) => {
    event.preventDefault();
    page.act(detail.id, "decide", { note: note.value, author: author?.value, model: model?.value, blind: blind?.checked && undeclared });
  };
  return el(
    "form",
    { class: "record", onsubmit: record },
    quiet("This records what the labels show of ", el("bdi", {}, detail.judge), " in each language, for the CI gate to follow. A note cannot change the outcome."),
    model && [el("label", {}, "The judge's model", model), quiet("Its file did not say. Trust is tied to a model, so that a change of model is noticed.")],
    blind && [
      el("label", { class: "check" }, blind, `The ${labels(undeclared)} from files were made blind: on random items, with no verdict in sight`),
      quiet("Their file did not say. If they were not, they flatter the judge: queue a sample on the Import page instead."),
    ],
    el("label", {}, "Note", note),
    author && el("label", {}, "Decided by", author),
    el(
      "div",
      { class: "buttons" },
      el("button", {}, "Record with this note"),
      detail.decisions.canAudit && el("button", { type: "button", title: detail.decisions.audit, onclick: () => page.act(detail.id, "audit") }, "Run an audit"),
    ),
    detail.decisions.canAudit && quiet(`Audit: ${detail.decisions.audit}`),
  );
}

function pastDecision({ day, outcome, words, author, note, reasons, evidence }) {
  return el(
    "li",
    {},
    el("p", {}, `${day} `, el("span", { class: `badge ${outcome}` }, words), el("span", { class: "quiet" }, " by ", el("bdi", {}, author))),
    note && freeText("p", { class: "note" }, note),
    quiet(prose(reasons), ` ${evidence}`),
  );
}

export function decisionPanels(data, page) {
  const { past, trends } = data.detail.decisions;
  const [shown, more] = folded(page, "past", past, PAST_SHOWN, "decisions");
  const drawn = trends.map((trend) => el("figure", {}, el("figcaption", {}, el("strong", {}, trend.title)), chart(trend.chart), quiet(trend.meaning)));
  const key = "A full dot is a decision, and a ring is an audit, on its own few labels. The line is the range in which the true value probably lies.";
  return [
    el(
      "div",
      { class: "halves" },
      panel("Record a decision", recordForm(data, page)),
      panel("Past decisions and audits", past.length ? [el("ol", { class: "past" }, shown.map(pastDecision)), more] : quiet("None has been recorded here.")),
    ),
    drawn.length > 0 && panel("Agreement over time", el("div", { class: "trends" }, drawn), quiet(key)),
  ];
}
