// What opens over the card: the keys, the rubric, the reasons to skip, and the reviewer's history.

import { el, fill, quiet } from "../dom.js";
import { opinionBlock } from "../ratings.js";
import { openingOf, prose, textBlock } from "../text.js";
import { spoken, t } from "../words.js";
import { criterionValueName, meaningOf } from "./controls_view.js";
import { troubleOf } from "./session.js";
import { shortcuts } from "./keys.js";
import { offersLanguages, openLanguageDialog, WRONG_LANGUAGE } from "./language.js";
import { button, choice, kbd } from "./widgets.js";

export class Dialogs {
  constructor(card) {
    this.card = card;
    this.root = el("dialog", { "aria-labelledby": "dialog-title", tabindex: -1, onclick: ({ target }) => target === this.root && this.root.close(), onclose: () => card.followUp() });
  }

  get isOpen() {
    return this.root.open;
  }

  // `actions` are the dialog's own keys.
  open(name, title, actions, ...content) {
    Object.assign(this, { name, actions });
    const close = button(t("Close"), "Esc", () => this.root.close());
    fill(this.root, el("div", { class: name }, el("header", {}, el("h2", { id: "dialog-title" }, title), close), content));
    this.root.showModal();
    this.root.focus();
  }

  actionFor(key) {
    return this.actions[key];
  }

  help() {
    const rows = shortcuts(this.card).map(({ key, shown, title }) => el("div", {}, kbd(key ?? shown), el("span", {}, title)));
    const layouts = quiet(t("Keys go by their place on the keyboard, so there is no need to switch to English."));
    this.open("help", t("Keys"), { "?": () => this.root.close() }, el("div", { class: "keys" }, rows), layouts);
  }

  rubric() {
    const { criterion } = this.card;
    const paragraph = (text, className) => prose("p", { class: className }, t(text), spoken().direction);
    const examples = new Map(Object.entries(criterion.examples));
    const values = criterion.values
      .filter((value) => meaningOf(criterion, value) || examples.has(value))
      .map((value) => {
        const heading = el("p", {}, el("strong", {}, el("bdi", {}, criterionValueName(criterion, value))), " ", el("bdi", {}, meaningOf(criterion, value)));
        return el("section", {}, heading, examples.get(value)?.map((example) => paragraph(example, "example")));
      });
    const rubric = criterion.rubric ? paragraph(criterion.rubric) : quiet(t("No rubric has been written for this criterion."));
    this.open("rubric", el("bdi", {}, t(criterion.asks)), { I: () => this.root.close() }, rubric, values);
  }

  // As on the card, a digit picks and Enter confirms, so a double press skips one item.
  skip() {
    const { card } = this;
    if (!card.canSkip) return;
    const confirm = () => {
      const reason = this.root.querySelector(":checked")?.value;
      if (reason === WRONG_LANGUAGE && offersLanguages(card.task) && !card.hasMovedLanguage) openLanguageDialog(card, true);
      else if (reason) card.skip(reason);
    };
    const skip = button(t("Skip"), "Enter", confirm, { class: "primary", disabled: true });
    const reasons = Object.entries(card.setup.skipReasons).map(([value, title], index) =>
      choice({ type: "radio", name: "reason", value, onchange: () => (skip.disabled = false) }, String(index + 1), t(title)),
    );
    const digits = reasons.map((reason, index) => [index + 1, () => reason.querySelector("input").click()]);
    const advice = quiet(t("Hard items matter most. If you can lean one way, label it and leave a note."));
    const list = el("fieldset", { class: "values", "aria-labelledby": "dialog-title" }, reasons);
    this.open("skip", t("Why skip it?"), { Enter: confirm, ...Object.fromEntries(digits) }, list, advice, skip);
  }

  // A reason or a language that was picked for one item must not go to another.
  closeChoices() {
    if (this.name === "skip" || this.name === "language") this.root.close();
  }

  history() {
    const list = el("div", { class: "entries" });
    const move = (by) => () => {
      const entries = [...list.querySelectorAll("button")];
      entries[entries.indexOf(list.querySelector(":focus")) + by]?.focus();
    };
    this.open("history", t("Your labels"), { Y: () => this.root.close(), ArrowDown: move(1), ArrowUp: move(-1) }, list);
    this.addHistory(list, 0);
  }

  async addHistory(list, start) {
    const reporting = (work) => work.catch((error) => list.prepend(el("p", { class: "trouble", role: "alert" }, troubleOf(error))));
    const page = await reporting(this.card.history(start));
    if (!page) return;
    const entries = page.labels.map((past) => historyEntry(past, () => reporting(this.card.revisit(past.item.id, () => this.isOpen && list.isConnected))));
    const more = button(t("Show more"), null, () => {
      more.remove();
      this.addHistory(list, start + entries.length);
    });
    list.append(...entries, ...(page.has_more ? [more] : []));
    if (!list.children.length) list.append(quiet(t("You have labelled nothing here yet.")));
    entries[0]?.focus();
  }
}

function historyEntry({ item, own, created_at }, open) {
  const when = created_at && new Date(created_at).toLocaleString(spoken().tag, { dateStyle: "short", timeStyle: "short" });
  const text = (content, className) => content && el("div", { class: className }, textBlock(content, item.direction, item.language));
  const label = opinionBlock({ ...own, reviewer: when || own.reviewer }, item);
  return button([el("div", {}, text(openingOf(item), "question"), text(own.value === "b" ? (item.answer_b ?? item.answer) : item.answer, "start")), label], null, open, { class: "entry" });
}
