// Lays out the card, and draws what stands around the item. All state is the `Card`'s.

import { el, fill, quiet } from "../dom.js";
import { judgeRemarks } from "../ratings.js";
import { prose } from "../text.js";
import { languageName, spoken, t, titleOf, valueName, verdictName } from "../words.js";
import { ControlsView } from "./controls_view.js";
import { Dialogs } from "./dialogs.js";
import { ItemView } from "./item_view.js";
import { differenceLines, scoreLine } from "./practice.js";
import { button, picker } from "./widgets.js";

const DOUBLE_CLICK_MS = 500;

export class CardView {
  constructor(card, languagePicker) {
    this.card = card;
    this.item = new ItemView(card);
    this.controls = new ControlsView(card);
    this.dialogs = new Dialogs(card);
    this.pickers = el("div", { class: "pickers" });
    this.progress = el("div", { class: "progress" });
    this.saving = el("div", { class: "saving", role: "status" });
    this.last = el("footer", { class: "last", "aria-live": "polite" });
    const { reviewer, signedIn, notices } = card.setup;
    const name = el(signedIn ? "span" : "a", { class: "reviewer", href: !signedIn && "?", title: !signedIn && t("Change name") }, el("bdi", {}, reviewer));
    this.practice = !card.setup.disputes && button(t("Practice"), null, () => card.togglePractice(), { class: "practice" });
    const tools = el(
      "div",
      { class: "pickers" },
      this.practice,
      button(t("Rubric"), "I", () => this.dialogs.rubric()),
      button(t("History"), "Y", () => this.dialogs.history()),
      button(t("Keys"), "?", () => this.dialogs.help()),
      languagePicker,
    );
    this.root = el(
      "div",
      { class: "card" },
      el("header", {}, name, this.pickers, this.progress, this.saving, tools),
      el("div", { class: "reading" }, this.item.root, this.last),
      this.controls.root,
      notices.length > 0 && el("p", { class: "notice quiet" }, notices.map((notice) => [el("bdi", {}, t(notice)), " "])),
      this.dialogs.root,
    );
    for (const type of ["mousedown", "click"]) this.root.addEventListener(type, (event) => this.dropSecondClick(event), true);
  }

  // The second half of a double click would land on an item that nobody has read.
  dropSecondClick(event) {
    if (event.detail < 2 || performance.now() - this.card.shownAt > DOUBLE_CLICK_MS) return;
    event.preventDefault();
    event.stopPropagation();
  }

  draw() {
    const { task } = this.card;
    this.root.classList.toggle("idle", !task);
    this.dialogs.closeChoices();
    this.item.draw();
    this.controls.draw();
    this.drawDraft();
    this.drawStatus();
    this.drawLast();
    // In a narrow window the controls are under the item, and the next one would open out of sight.
    if (this.root.isConnected && window.matchMedia("(max-width: 860px)").matches) this.root.scrollIntoView();
  }

  drawDraft() {
    this.item.drawDraft();
    this.controls.drawDraft();
  }

  drawStatus() {
    const { queue, outbox, trouble, setup, task } = this.card;
    const { size, done } = queue.counts;
    this.drawPickers();
    if (this.practice) fill(this.practice, queue.wanted.practice ? t("End practice") : t("Practice"));
    this.root.classList.toggle("practising", queue.wanted.practice);
    if (queue.wanted.practice) fill(this.progress, el("span", {}, scoreLine(this.card)));
    else fill(
      this.progress,
      !setup.disputes && el("progress", { max: size || 1, value: done, "aria-label": t("Progress") }),
      el("span", {}, setup.disputes ? t("Disputes left: {count}", { count: size - done }) : t("{done} of {size} labelled", { done, size })),
      done === size && task?.is_labelled && !task.own && quiet(t("Some still want a second label.")),
    );
    const count = outbox.entries.size;
    const kept = count > 0 && [" ", t("Kept in this browser until it is saved: {count}.", { count })];
    this.saving.classList.toggle("trouble", Boolean(trouble));
    fill(this.saving, trouble ? [el("bdi", {}, trouble), kept] : count ? t("Saving…") : t("All saved"));
  }

  // Only on a change, or a list that someone has open would close.
  drawPickers() {
    const { card } = this;
    const { criterion, language, practice } = card.queue.wanted;
    const tags = [...new Set([...card.queue.lease.progress.map((row) => row.language), language])].filter(Boolean);
    const state = JSON.stringify([criterion, language, practice, tags]);
    if (state === this.pickersState) return;
    this.pickersState = state;
    const criteria = card.setup.criteria.map(({ name }) => [name, titleOf(name)]);
    const languages = [["", t("All languages")], ...tags.map((tag) => [tag, languageName(tag)])];
    fill(
      this.pickers,
      criteria.length > 1 && picker(t("Criterion"), criteria, criterion, (name) => card.open(name, language, { practice })),
      picker(t("Language of the items"), languages, language ?? "", (tag) => card.open(criterion, tag || null, { practice })),
    );
  }

  drawLast() {
    const { card } = this;
    const { last, criterion } = card;
    this.last.hidden = Boolean(card.task?.own || card.shutOut);
    this.last.dataset.agrees = last?.said && !isNearMiss(last, criterion) ? (last.said.agrees ?? "") : "";
    const repeat = card.wasRepeat && el("p", { role: "alert" }, el("strong", {}, t("You had labelled that item in another tab, and that label stands. To change it, open History.")));
    const differences = differenceLines(card);
    if (!last && (repeat || differences.length)) return fill(this.last, repeat, differences);
    if (!last) {
      const rubric = criterion.rubric && prose("p", {}, t(criterion.rubric), spoken().direction);
      fill(this.last, rubric, !card.queue.wanted.practice && quiet(t("A digit picks a value, letters add causes, and Enter saves.")));
      return;
    }
    const { task: { item }, label, said } = last;
    const yours = label.value === null ? t("You skipped the last item.") : t("Last item: you said “{value}”.", { value: valueName(label.value, item) });
    const summary = el(
      "div",
      { class: "summary" },
      el("span", {}, yours),
      last.canUndo && button(t("Undo"), "U", () => card.undo()),
      said && el("strong", {}, relation(last, criterion)),
      said && button(said.agrees === false ? t("Say why it erred") : t("Open"), "J", () => card.openLast()),
    );
    fill(this.last, repeat, summary, last.suggestion && suggestionLine(last, card), said && judgeRemarks(said, item));
  }
}

function suggestionLine({ suggestion, label }, card) {
  const cause = titleOf(suggestion.cause);
  if (label.causes.includes(suggestion.cause)) return el("div", { class: "summary suggestion" }, el("span", {}, "✓ ", t("Added the cause “{cause}”.", { cause })));
  return el(
    "div",
    { class: "summary suggestion" },
    el("span", {}, t(suggestion.reason), " ", t("Suggested cause: “{cause}”.", { cause })),
    button(t("Add"), "+", () => card.addSuggested()),
  );
}

// Agreement is counted on pass and fail. Grades of 1 and 3 may both fail, and nobody would call them the same.
function isNearMiss({ said, label }, { kind, values }) {
  const own = String(said.score ?? said.word);
  return said.agrees && own !== label.value && (kind === "ordinal" || (said.score === null && values.includes(own)));
}

function relation(last, criterion) {
  const { said, task: { item } } = last;
  const values = { judge: said.judge, verdict: verdictName(said, item), side: valueName(said.verdict, item) };
  if (isNearMiss(last, criterion)) return ["≈ ", t("The judge, {judge}, said “{verdict}”. That is not your value, but both count as “{side}”.", values)];
  if (said.agrees === null) return t("The judge, {judge}, said “{verdict}”.", values);
  if (said.agrees) return ["✓ ", t("The judge agrees: {judge} said “{verdict}”.", values)];
  return ["≠ ", t("The judge disagrees: {judge} said “{verdict}”.", values)];
}
