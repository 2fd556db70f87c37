// The item in hand, or what to do when there is none.

import { el, fill, quiet } from "../dom.js";
import { askedField, earlierTurns, opinionBlock, verdictBlock } from "../ratings.js";
import { itemField, saidBy, textBlock } from "../text.js";
import { t } from "../words.js";
import { AnswersView } from "./answers_view.js";
import { offersLanguages, openLanguageDialog, UNKNOWN } from "./language.js";
import { PassagesView } from "./passages_view.js";
import { button, kbd } from "./widgets.js";

export class ItemView {
  constructor(card) {
    this.card = card;
    this.root = el("article", { class: "item" });
  }

  draw() {
    const { card } = this;
    const { task, criterion } = card;
    this.root.dataset.item = task?.item.id ?? "";
    this.earlier = this.asked = this.answers = this.passages = this.reference = null;
    if (!task) return fill(this.root, emptyQueue(card));
    const { item } = task;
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
    fill(this.root, task.own && correctionBanner(task, card.setup), changeBanner(task), this.earlier, this.asked, this.answers?.tools, ratings(task), this.passages?.root, this.reference);
  }

  drawDraft() {
    this.answers?.drawMarks();
    // The reference helps to name a cause. Seen first, it would sway a label that rests on the passages.
    if (this.reference) this.reference.hidden = this.card.entered.value === null;
  }

  // In reading order: the earlier turns, a long answer to its end, then the passages.
  scroll(screens) {
    const panes = [this.earlier?.lastChild, this.asked, this.passages?.scroller].filter(Boolean);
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

function correctionBanner({ said }, { verdicts }) {
  const isAfterVerdict = said && verdicts === "after";
  const warning = t("You have seen the verdict, so a changed value goes to a lead, who rules without it. Keep it out of your note.");
  return el("p", { class: "banner" }, el("strong", {}, t("An item that you have labelled.")), " ", isAfterVerdict && warning);
}

function changeBanner({ opinions }) {
  const hasChanged = new Set(opinions.map(({ reviewer }) => reviewer)).size < opinions.length;
  return hasChanged && el("p", { class: "banner" }, t("A reviewer changed their value. Which came first is not shown, and nor are their remarks."));
}

function emptyQueue(card) {
  const { queue, setup, criterion } = card;
  const { size, done } = queue.counts;
  const { own_skips: skips, withheld } = queue.lease;
  if (queue.isLoading) return el("p", { class: "empty quiet" }, t("Fetching the next items…"));
  const elsewhere = size - done - skips - queue.passedOver.size;
  const finished = setup.disputes ? t("No dispute is waiting for you.") : t("This queue is done.");
  const again = () => card.open(criterion.name, queue.wanted.language, !setup.disputes);
  const skipped = skips + queue.passedOver.size;
  return el(
    "div",
    { class: "empty" },
    el("h2", {}, size === done && (size > 0 || setup.disputes) ? finished : t("Nothing more is waiting for you.")),
    size === 0 && !setup.disputes && quiet(t("Nothing is queued in your languages.")),
    elsewhere > 0 && quiet(t("Left for other reviewers, or open in their browsers: {count}.", { count: elsewhere })),
    withheld > 0 && quiet(t("Items in another language, or whose verdict you have seen: {count}.", { count: withheld })),
    skipped > 0 && button(el("span", {}, t("Go back to what you skipped ({count})", { count: skipped })), null, again),
    setup.leads && el("a", { href: `/decision?${new URLSearchParams(setup.signedIn ? {} : { reviewer: setup.reviewer })}` }, t("See the agreement")),
  );
}
