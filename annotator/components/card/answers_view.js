// An item's answers, with the sentence in hand and the reviewer's marks.

import { lineDirection } from "../direction.js";
import { el, fill } from "../dom.js";
import { quotedMark } from "../ratings.js";
import { answerFields, markOf, markSpans } from "../text.js";
import { spoken, t } from "../words.js";
import { sentences } from "./matching.js";
import { button } from "./widgets.js";

const overlap = (one, other) => one.field === other.field && one.start < other.end && other.start < one.end;

export class AnswersView {
  // `onSentence` is told the text of each sentence that comes in hand.
  constructor(card, onSentence) {
    const { item } = card.task;
    Object.assign(this, { card, item, onSentence });
    const fields = ["answer", "answer_b"].filter((field) => item[field] !== null);
    this.sentences = fields.flatMap((field) => sentences(item[field], item.language).map((span) => ({ ...span, field })));
    // An opening such as "Sadly, no." has nothing to look for in the passages.
    this.index = this.sentences[1]?.field === "answer" && item.answer.slice(0, this.sentences[0].end).trim().split(/\s+/).length < 3 ? 1 : 0;
    this.isRightToLeft = lineDirection(item.answer, item.direction) === "rtl";
    this.root = el("div", { class: "answers", onmousedown: (event) => this.press(event) });
    this.place = el("span", { class: "quiet", "aria-live": "polite" });
    this.caught = el("div", { class: "caught" });
    const [back, on] = this.isRightToLeft ? "→←" : "←→";
    const step = (arrow, label, by) => button(el("bdi", { dir: "ltr" }, arrow), null, () => this.move(by), { "aria-label": label });
    const stepper = this.sentences.length > 1 && [step(back, t("Previous sentence"), -1), this.place, step(on, t("Next sentence"), 1)];
    // Pressing the button must not end a selection that was made by touch.
    const mark = button(t("Mark"), "M", () => this.mark(), { onmousedown: (event) => event.preventDefault(), dir: spoken().direction });
    this.tools = this.sentences.length > 0 && el("div", { class: "tools", dir: this.isRightToLeft ? "rtl" : "ltr" }, stepper, mark, this.caught);
    this.tell();
  }

  get marks() {
    return this.card.entered.marks;
  }

  tell() {
    const inHand = this.sentences[this.index];
    fill(this.place, el("bdi", { dir: spoken().direction }, t("Sentence {number} of {count}", { number: this.index + 1, count: this.sentences.length })));
    this.onSentence(inHand ? this.item[inHand.field].slice(inHand.start, inHand.end) : "");
  }

  moveToSide(isRight) {
    this.move(isRight === this.isRightToLeft ? -1 : 1);
  }

  move(by) {
    if (!this.sentences.length) return;
    this.index = (this.index + by + this.sentences.length) % this.sentences.length;
    this.tell();
    this.draw();
    this.root.querySelector(".in-hand")?.scrollIntoView({ block: "nearest" });
  }

  drawMarks() {
    if (this.marks !== this.drawnMarks) this.draw();
  }

  draw() {
    const { item, marks } = this;
    const { opinions, said } = this.card.task;
    const inHand = this.sentences.length > 1 ? [{ ...this.sentences[this.index], kind: "in-hand" }] : [];
    const spans = (field) => [
      ...[...this.sentences.map((span) => ({ ...span, kind: "sentence" })), ...inHand].filter((span) => span.field === field),
      ...markSpans(item, field, marks, "marked"),
      ...markSpans(item, field, [...opinions.flatMap((opinion) => opinion.marks), ...(said?.marks ?? [])], "judged"),
    ];
    this.drawnMarks = marks;
    fill(this.root, answerFields(item, spans));
    const without = (mark) => () => this.card.edit({ marks: marks.filter((each) => each !== mark) });
    const quote = (mark) => el("div", {}, quotedMark(mark, item, "marked"), button("×", null, without(mark), { "aria-label": t("Remove this mark") }));
    fill(this.caught, marks.map(quote));
  }

  // What is selected, or else the sentence in hand.
  mark() {
    const selected = this.selected();
    if (selected) this.add(selected);
    else if (this.sentences.length) this.toggle(this.sentences[this.index]);
  }

  add(span, others = this.marks) {
    const mark = markOf(this.item, span);
    window.getSelection().removeAllRanges();
    this.card.edit({ marks: [...others.filter((each) => !overlap(each, mark)), mark] });
  }

  // Takes away the marks that touch `where`, or with none there, marks the sentence.
  toggle(sentence, where = sentence) {
    const place = markOf(this.item, where);
    const rest = this.marks.filter((mark) => !overlap(mark, place));
    if (rest.length < this.marks.length) this.card.edit({ marks: rest });
    else this.add(sentence);
  }

  // A drag may end anywhere on the page. A double click marks its word, in place of what its first half did.
  press({ target, button: mouseButton, detail }) {
    const section = target.closest("[data-field]");
    if (mouseButton !== 0 || !section) return;
    if (detail < 2) this.marksBeforeClick = this.marks;
    const release = () => {
      if (this.card.task?.item !== this.item) return;
      const selected = this.selected(section);
      if (selected) return this.add(selected, this.marksBeforeClick);
      if (!target.matches(".sentence")) return;
      const start = Number(target.dataset.start);
      const piece = { field: section.dataset.field, start, end: start + target.textContent.length };
      this.index = this.sentences.findIndex((sentence) => overlap(sentence, piece));
      this.tell();
      this.toggle(this.sentences[this.index], piece);
    };
    document.addEventListener("mouseup", release, { once: true, capture: true });
  }

  // The selection's part in one answer. It is measured line by line, since a range's text drops the line ends.
  selected(within) {
    const ends = selectionIn(this.root.getRootNode());
    if (!ends || ends.collapsed) return null;
    const range = document.createRange();
    range.setStart(ends.startContainer, ends.startOffset);
    range.setEnd(ends.endContainer, ends.endOffset);
    const section = within ?? [...this.root.querySelectorAll("[data-field]")].find((each) => range.intersectsNode(each));
    const lines = [...(section?.querySelectorAll(".text p") ?? [])].filter((line) => range.intersectsNode(line));
    if (!lines.length) return null;
    const { field } = section.dataset;
    const from = offsetIn(lines[0], range.startContainer, range.startOffset);
    const text = this.item[field].slice(from, offsetIn(lines.at(-1), range.endContainer, range.endOffset));
    return text.trim() ? { field, start: from + text.search(/\S/), end: from + text.trimEnd().length } : null;
  }
}

// Browsers from before 2025 each have a way of their own to look into a shadow root, or none is needed.
function selectionIn(shadowRoot) {
  const selection = shadowRoot.getSelection?.() ?? window.getSelection();
  if (!selection.getComposedRanges) return selection.rangeCount ? selection.getRangeAt(0) : null;
  try {
    return selection.getComposedRanges({ shadowRoots: [shadowRoot] })[0];
  } catch {
    return selection.getComposedRanges(shadowRoot)[0];
  }
}

// Where a point falls in the answer. One outside the line counts as the nearer end of it.
function offsetIn(line, node, offset) {
  const before = document.createRange();
  before.selectNodeContents(line);
  const side = before.comparePoint(node, offset);
  if (side === 0) before.setEnd(node, offset);
  return Number(line.dataset.start) + (side < 0 ? 0 : before.toString().length);
}
