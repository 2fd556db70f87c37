// The item in hand, or what to do when there is none.

import { el, fill, quiet } from "../dom.js";
import { askedField, earlierTurns, opinionBlock, verdictBlock } from "../ratings.js";
import { itemField, saidBy, textBlock } from "../text.js";
import { t } from "../words.js";
import { AnswersView } from "./answers_view.js";
import { emptyQueue } from "./empty_view.js";
import { offersLanguages, openLanguageDialog, UNKNOWN } from "./language.js";
import { PassagesView } from "./passages_view.js";
import { practiceBanner } from "./practice.js";
import { button, kbd } from "./widgets.js";

export class ItemView {
  constructor(card) {
    this.card = card;
    this.root = el("article", { class: "item", onscroll: () => (this.isScrolled = true) });
  }

  draw() {
    const { card } = this;
    const { task, criterion } = card;
    // Only when it has moved, since setting the place makes the browser lay the page out.
    if (this.isScrolled) this.root.scrollTop = 0;
    this.isScrolled = false;
    this.root.dataset.item = task?.item.id ?? "";
    this.correction = this.earlier = this.asked = this.answers = this.passages = this.reference = null;
    if (!task) return fill(this.root, emptyQueue(card));
    if (task.known_as) return fill(this.root, changeBanner(task), withoutText(task), ratings(task));
    const { item } = task;
    if (task.own) this.correction = el("p", { class: "banner" });
    const isRated = criterion.shows.includes("reference");
    // Pairs often have no passages at all. Elsewhere, that none was retrieved bears on the label.
    if (criterion.shows.includes("contexts") && (item.contexts.length || item.answer_b === null)) this.passages = new PassagesView(item);
    if (item.answer === null) this.passages?.compareWith(item.is_whole_conversation ? saidBy(item, "assistant") : item.question);
    else this.answers = new AnswersView(card, (sentence) => this.passages?.compareWith(sentence));
    this.reference = referenceDetails(item, isRated ? null : item.reference);
    this.earlier = earlierTurns(item);
    this.asked = el(
      "div",
      { class: "asked" },
      askedField(item, offersLanguages(task) && languageButton(card)),
      this.answers?.root,
      isRated && itemField(t("Reference answer"), item.reference ?? "", item, "answer"),
    );
    fill(this.root, this.correction, task.practises && practiceBanner(task, card), changeBanner(task), this.earlier, this.asked, this.answers?.tools, ratings(task), this.passages?.root, this.reference);
  }

  drawDraft() {
    this.answers?.drawMarks();
    if (this.correction) fill(this.correction, correctionBanner(this.card));
    // The reference helps to name a cause. Seen first, it would sway a label that rests on the passages.
    if (this.reference) this.reference.hidden = this.card.entered.value === null;
  }

  // In reading order: the earlier turns, a long answer to its end, then the passages.
  scroll(screens) {
    const panes = [this.earlier?.lastChild, this.asked, this.root, this.passages?.scroller].filter(Boolean);
    for (const pane of screens > 0 ? panes : panes.reverse()) {
      const before = pane.scrollTop;
      pane.scrollBy({ top: screens * pane.clientHeight });
      if (pane.scrollTop !== before) return;
    }
  }

  toggleReference() {
    if (this.reference && !this.reference.hidden) this.reference.open = !this.reference.open;
  }
}

function languageButton(card) {
  const title = card.task.item.language === UNKNOWN ? t("Choose") : t("Change");
  return button(title, "L", () => openLanguageDialog(card, false), { class: "choose-language", "aria-haspopup": "dialog" });
}

function referenceDetails(item, reference) {
  const { gold, gold_missed: missed } = item;
  const content = [
    reference && textBlock(reference, item.direction, item.language),
    gold.length > 0 && el("p", {}, t("The right passages, by the test set: {numbers}", { numbers: gold.join(", ") })),
    missed.length > 0 && el("p", {}, t("Right passages that were not retrieved: {names}", { names: missed.join(", ") })),
  ];
  return content.some(Boolean) ? el("details", { class: "reference" }, el("summary", {}, t("Reference"), kbd("O")), content) : null;
}

function ratings({ item, opinions, said }) {
  const blocks = [...opinions.map((opinion) => opinionBlock(opinion, item)), said && verdictBlock(said, item)];
  return blocks.some(Boolean) && el("div", { class: "ratings", tabindex: 0, role: "region", "aria-label": t("What others said") }, blocks);
}

function correctionBanner(card) {
  const { task, draft, setup } = card;
  const warning = task.said && setup.verdicts === "after" && t("You have seen the verdict, so a changed value goes to a lead, who rules without it. Keep it out of your note.");
  const state = draft.isTouched ? t("Your change is not saved yet. Enter saves it, and Esc cancels it.") : t("An item that you have labelled.");
  const restore = draft.unsaved && button(t("Restore the change that you did not save"), null, () => card.restoreUnsaved());
  return [el("strong", {}, state), " ", warning, " ", restore];
}

function changeBanner({ opinions }) {
  const reviewers = opinions.filter(({ value }) => value !== null).map(({ reviewer }) => reviewer);
  return new Set(reviewers).size < reviewers.length && el("p", { class: "banner" }, t("A reviewer changed their value. Which came first is not shown, and nor are their remarks."));
}

function withoutText({ known_as: id }) {
  return el("section", { class: "field no-text" }, el("h2", {}, el("bdi", {}, id)), quiet(t("This item was imported without its text. Look it up by this id in your own files, and then rule.")));
}
