// Showing an item's text, as typed and in its direction.

import { isolatedParts, lineDirection } from "./direction.js";
import { el, quiet } from "./dom.js";
import { t } from "./words.js";

// A line, cut wherever one of the spans begins or ends. Each piece has the kinds of those that cover it as classes.
function pieces(text, start, end, spans) {
  const touching = spans.filter((span) => span.start < end && span.end > start);
  const inner = touching.flatMap((span) => [span.start, span.end]).filter((cut) => cut > start && cut < end);
  const cuts = [...new Set([start, end, ...inner])].sort((one, other) => one - other);
  return cuts.slice(0, -1).map((cut, index) => {
    const kinds = touching.filter((span) => span.start <= cut && cut < span.end).map(({ kind }) => kind);
    const piece = text.slice(cut, cuts[index + 1]);
    const tag = kinds.every((kind) => kind === "sentence") ? "span" : "mark";
    return kinds.length ? el(tag, { class: kinds.join(" "), "data-start": cut }, piece) : piece;
  });
}

// Elements isolate a part, since control characters would shift the marks and go into whatever is copied.
function orderedPieces(text, start, end, direction, spans) {
  const nodes = [];
  let done = start;
  for (const part of isolatedParts(text.slice(start, end), direction)) {
    const [from, to] = [start + part.start, start + part.end];
    const inner = part.isNumber ? pieces(text, from, to, spans) : orderedPieces(text, from, to, part.direction, spans);
    nodes.push(pieces(text, done, from, spans), el("bdi", { dir: part.direction, class: part.isNumber && "digits" }, inner));
    done = to;
  }
  return [nodes, pieces(text, done, end, spans)];
}

// `spans` are {start, end, kind}, in the UTF-16 units of `text`.
export function textBlock(text, direction, language, spans = []) {
  const lines = [...text.matchAll(/(^|\r\n|\r|\n)([^\r\n]*)/g)].map(({ index, 1: lineEnd, 2: line }) => {
    const [start, dir] = [index + lineEnd.length, lineDirection(line, direction)];
    return el("p", { dir, "data-start": start }, orderedPieces(text, start, start + line.length, dir, spans));
  });
  return el("div", { class: "text", lang: language }, lines);
}

// Text in one direction throughout, such as a rubric or a quoted claim.
export function prose(tag, properties, text, expected) {
  const dir = lineDirection(text, expected);
  return el(tag, { ...properties, dir }, orderedPieces(text, 0, text.length, dir, []));
}

// A note or a judge's reason. One of the `claims` that ends a line is marked there, and keeps its own direction.
export function remarkBlock(text, item, claims = []) {
  const block = (line) => {
    const claim = claims.find((each) => line.endsWith(each));
    if (!claim) return textBlock(line, item.direction, item.language);
    const words = line.slice(0, -claim.length);
    const dir = lineDirection(words.trim() || claim, item.direction);
    const marked = prose("mark", { class: "judged" }, claim, item.direction);
    return el("div", { class: "text", lang: item.language }, el("p", { dir }, orderedPieces(words, 0, words.length, dir, []), marked));
  };
  return el("div", { class: "remark" }, remarkLines(text).map(block));
}

export function remarkLines(text) {
  return text.split(/\r\n|\r|\n/).filter((line) => line.trim());
}

// Marks are stored in code points, which JavaScript does not count in.
export function markSpans(item, field, marks, kind) {
  const points = [...item[field]];
  const units = (count) => points.slice(0, count).join("").length;
  return marks.filter((mark) => mark.field === field).map(({ start, end }) => ({ start: units(start), end: units(end), kind }));
}

export function markOf(item, { field, start, end }) {
  const points = (units) => [...item[field].slice(0, units)].length;
  return { field, start: points(start), end: points(end), text: item[field].slice(start, end) };
}

export function itemField(title, text, item, className, spans) {
  const body = text.trim() ? textBlock(text, item.direction, item.language, spans) : quiet(t("Empty."));
  const heading = el("h3", { dir: item.direction }, el("bdi", {}, title));
  return el("section", { class: `field ${className}` }, heading, body);
}

// A conversation may change language, so each turn stands on the side that its own first line starts from.
export function turnList({ history, direction, language }) {
  const speakers = new Map([["user", t("User")], ["assistant", t("Assistant")], ["system", t("System")], ["tool", t("Tool")]]);
  const turn = ({ role, content }) =>
    el(
      "li",
      { "data-role": role, dir: lineDirection(remarkLines(content)[0] ?? "", direction) },
      el("bdi", { class: "speaker" }, speakers.get(role) ?? role),
      content.trim() ? textBlock(content, direction, language) : quiet(t("Empty.")),
    );
  return el("ol", { class: "turns" }, history.map(turn));
}

// What stands for an item where there is room for two lines.
export function openingOf(item) {
  return item.is_whole_conversation ? saidBy(item, "user") : item.question;
}

export function saidBy({ history }, speaker) {
  return history.filter(({ role }) => role === speaker).map(({ content }) => content).join("\n");
}

export function answerFields(item, spansOf = () => []) {
  const answer = (title, field) => {
    const section = itemField(title, item[field], item, "answer", spansOf(field));
    section.dataset.field = field;
    return section;
  };
  if (item.answer === null) return null;
  if (item.answer_b === null) return answer(item.history.length ? t("The answer that is rated") : t("Answer"), "answer");
  return el("div", { class: "pair" }, answer(t("Answer A"), "answer"), answer(t("Answer B"), "answer_b"));
}

export function passageList(item, spansOf = () => [], noteOf = () => null) {
  const entries = item.contexts.map((passage, index) =>
    el(
      "li",
      { dir: lineDirection(passage, item.context_direction) },
      el("div", { class: "margin" }, el("bdi", { class: "number", dir: "ltr" }, index + 1), noteOf(index)),
      textBlock(passage, item.context_direction, item.context_language, spansOf(index)),
    ),
  );
  return el("ol", { class: "passages" }, entries);
}
