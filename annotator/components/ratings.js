// Showing what a person or a judge said of an item.

import { el, quiet } from "./dom.js";
import { answerFields, itemField, markSpans, passageList, remarkBlock, remarkLines, textBlock, turnList } from "./text.js";
import { languageName, t, titleOf, valueName, verdictName } from "./words.js";

export function quotedMark(mark, item, kind) {
  return textBlock(mark.text, item.direction, item.language, [{ start: 0, end: mark.text.length, kind }]);
}

function rating(className, who, what, ...rest) {
  return el("div", { class: `rating ${className}` }, el("p", {}, el("bdi", {}, who), ": ", el("strong", {}, el("bdi", {}, what))), rest);
}

// Values and marks follow their answer into the order shown. Prose cannot.
function remarks(text, isOtherOrder, item, claims) {
  const warning = text && isOtherOrder && el("p", { class: "other-order" }, t("Written with the answers in the other order: its A is B here."));
  return [warning, remarkBlock(text, item, claims)];
}

export function opinionBlock({ reviewer, value, causes, flags, marks, note, other_order }, item) {
  const tags = [...causes, ...flags].map((key) => el("bdi", { class: "tag" }, titleOf(key)));
  return rating(
    "opinion",
    reviewer,
    value === null ? t("Skipped") : valueName(value, item),
    value !== null && scopeLine(item),
    tags.length > 0 && quiet(tags),
    marks.map((mark) => quotedMark(mark, item, "marked")),
    remarks(note, other_order, item),
  );
}

export function judgeRemarks(said, item) {
  const reason = [said.error, said.reason].filter(Boolean).join("\n");
  // A reason may go through the claims, a line for each. Those are not quoted a second time.
  const claims = said.marks.map(({ text }) => text).filter((claim) => remarkLines(reason).some((line) => line.endsWith(claim)));
  const others = said.marks.filter(({ text }) => !claims.includes(text));
  return [others.map((mark) => quotedMark(mark, item, "judged")), remarks(reason, said.other_order, item, claims)];
}

export function verdictBlock(said, item) {
  return rating("judge", said.judge, verdictName(said, item), scopeLine(item), judgeRemarks(said, item));
}

function scopeLine(item) {
  return item.is_whole_conversation && quiet(t("On the whole conversation"));
}

// The turns before the question. They open at their end, next to the question that follows from them.
export function earlierTurns(item) {
  if (!item.history.length || item.is_whole_conversation) return null;
  const title = t("Earlier turns");
  return el(
    "section",
    { class: "earlier" },
    el("h3", { dir: item.direction }, el("bdi", {}, `${title} · ${item.history.length}`)),
    el("div", { class: "from-end", tabindex: 0, role: "region", "aria-label": title }, turnList(item)),
  );
}

// The question or, where a conversation is rated as a whole, all of it.
export function askedField(item, control) {
  const name = item.is_whole_conversation ? t("The whole conversation is rated") : t("Question");
  const title = [`${name} · ${languageName(item.language)}`, item.detected && el("span", { class: "detected" }, ` (${t("detected")})`), control];
  if (!item.is_whole_conversation) return itemField(title, item.question, item, "question");
  return el("section", { class: "field conversation" }, el("h3", { dir: item.direction }, el("bdi", {}, title)), turnList(item));
}

export function questionField(item) {
  return [earlierTurns(item), askedField(item)];
}

// An item beside its label and, on the Decision page, its verdict.
export function ratedItem({ item, label, said }) {
  return itemBeside(item, label.marks, said?.marks ?? [], [opinionBlock(label, item), said && verdictBlock(said, item)]);
}

export function itemBeside(item, marked, judged, ratings) {
  const spans = (field) => [...markSpans(item, field, marked, "marked"), ...markSpans(item, field, judged, "judged")];
  const folded = (title, content) => el("details", {}, el("summary", {}, title), content);
  return el(
    "article",
    { class: "rated" },
    el(
      "div",
      {},
      questionField(item),
      answerFields(item, spans),
      item.contexts.length > 0 && folded(`${t("Passages")} · ${item.contexts.length}`, passageList(item)),
      item.reference && folded(t("Reference answer"), textBlock(item.reference, item.direction, item.language)),
    ),
    el("div", { class: "sides" }, ratings),
  );
}
