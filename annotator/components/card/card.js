// The card's state, and what a reviewer can do to it.

import { Session, troubleOf } from "./session.js";
import { Draft } from "./draft.js";
import { closeFrameDialogs } from "./frame.js";
import { handleKey, withKeys } from "./keys.js";
import { inChosenLanguage, offersLanguages, openLanguageDialog, WRONG_LANGUAGE } from "./language.js";
import { Outbox, randomId } from "./outbox.js";
import { Queue } from "./queue.js";
import { CardView } from "./view.js";

const UNDO_MS = 3000;
const RETRY_MS = 2000;
const RENEW_MS = 60_000;
// Someone who has touched nothing for this long has walked away, and their lease is left to lapse.
const AWAY_MS = 10 * 60_000;

export class Card {
  constructor(setup, languagePicker) {
    this.setup = setup;
    this.session = new Session(setup);
    this.outbox = new Outbox(this.session, setup.signedIn);
    this.view = new CardView(this, languagePicker);
    this.last = this.trouble = this.exchange = null;
    this.activeAt = Date.now();
    this.stop = new AbortController();
    const { signal } = this.stop;
    closeFrameDialogs(signal);
    document.addEventListener("keydown", (event) => handleKey(event, this), { signal, capture: true });
    for (const type of ["keydown", "pointerdown", "wheel"]) {
      document.addEventListener(type, () => this.noteActivity(), { signal, capture: true, passive: true });
    }
    // Closing another tab of this reviewer's lets go of the items that this one holds.
    window.addEventListener("focus", () => this.sync(), { signal });
    window.addEventListener("pagehide", () => this.leave(), { signal });
    window.addEventListener("beforeunload", (event) => this.trouble && this.outbox.entries.size && event.preventDefault(), { signal });
    const chosen = (!setup.disputes && this.session.recall("queue")) || {};
    this.open(chosen.criterion, chosen.language ?? null);
  }

  // In another language. The queue and what waits to be sent stay as they are.
  redraw(languagePicker) {
    this.view = new CardView(this, languagePicker);
    this.view.draw();
  }

  close() {
    this.stop.abort();
    clearTimeout(this.syncTimer);
  }

  leave() {
    this.session.ask("leave", {}, { keepalive: true }).catch(() => {});
  }

  noteActivity() {
    const wasAway = Date.now() - this.activeAt >= AWAY_MS;
    this.activeAt = Date.now();
    if (wasAway) this.sync();
  }

  // Starts on a criterion's queue, in one language or all: on its open items, or on this reviewer's skips.
  open(criterionName, language, skipped = false) {
    const { criteria, causes, disputes } = this.setup;
    this.criterion = criteria.find(({ name }) => name === criterionName) ?? criteria[0];
    const needs = { retrieval: "contexts", generation: "answer" };
    this.allCauses = withKeys(causes).map((cause) => ({ ...cause, isInSight: !needs[cause.stage] || this.criterion.shows.includes(needs[cause.stage]) }));
    this.queue = new Queue({ criterion: this.criterion.name, language, skipped });
    if (!disputes) this.session.remember("queue", this.queue.wanted);
    this.last = null;
    this.show(null);
    this.sync();
  }

  // Why a judge erred can be said only with its verdict in sight. A suggested cause can always be taken off again.
  get causes() {
    const { said, own } = this.task ?? {};
    return this.allCauses.filter(({ key, stage, isInSight }) => (stage === "judge" ? said : isInSight || own?.causes.includes(key)));
  }

  get entered() {
    return this.draft.entered;
  }

  show(task) {
    this.stopClock();
    this.task = task;
    this.draft = task?.draft ?? new Draft(this.session, this.criterion, task);
    if (task) task.draft = this.draft;
    this.followLanguage();
    this.view.draw();
  }

  // `given` is the item as the server sent it.
  followLanguage() {
    const { task } = this;
    if (offersLanguages(task)) task.item = inChosenLanguage((task.given ??= task.item), task.languages, this.entered);
  }

  get hasMovedLanguage() {
    const { item, given = item } = this.task;
    return item.language !== given.language || item.context_language !== given.context_language;
  }

  // A language that has been put right needs no flag.
  chooseLanguage(choices) {
    this.draft.edit({ ...choices, flags: this.entered.flags.filter((flag) => flag !== WRONG_LANGUAGE) });
    this.followLanguage();
    this.view.item.draw();
    this.view.drawDraft();
  }

  // Where the language can be corrected, its flag leads to that.
  flag(key) {
    if (key !== WRONG_LANGUAGE || !offersLanguages(this.task) || this.entered.flags.includes(key)) return this.toggle("flags", key);
    // A click has ticked the box already.
    this.view.drawDraft();
    openLanguageDialog(this, false);
  }

  stopClock() {
    const now = performance.now();
    if (this.draft) this.draft.seconds += (now - this.shownAt) / 1000;
    this.shownAt = now;
  }

  edit(changes) {
    if (!this.task) return;
    this.draft.edit(changes);
    this.view.drawDraft();
  }

  // `list` is "causes" or "flags".
  toggle(list, key) {
    const keys = this.entered[list];
    this.edit({ [list]: keys.includes(key) ? keys.filter((each) => each !== key) : [...keys, key] });
  }

  save() {
    if (!this.task || this.entered.value === null) return;
    if (this.task.own && !this.draft.isTouched) this.dropCorrection();
    else this.submit(this.entered);
  }

  get canSkip() {
    return Boolean(this.task) && !this.task.own;
  }

  skip(reason) {
    if (this.canSkip) this.submit({ ...this.entered, value: null, flags: [reason, ...this.entered.flags] });
  }

  submit(entered) {
    const { task, draft, criterion } = this;
    this.stopClock();
    const label = {
      ...entered,
      // Half an emoji, left by a stray delete, is not text that the server can take.
      note: entered.note.toWellFormed(),
      event: randomId(),
      criterion: criterion.name,
      version: criterion.version,
      item: task.item.id,
      swapped: task.item.swapped,
      seconds: Math.round(10 * draft.seconds) / 10,
      adjudicates: task.adjudicates,
      judge_seen: task.said?.exact_name,
    };
    // Passing over a dispute says nothing about its item.
    if (label.value !== null || !task.adjudicates) this.outbox.add("save", label.item, { label });
    else this.queue.passedOver.add(label.item);
    draft.forget();
    this.queue.settle(task, label);
    const last = (this.last = { task, label, canUndo: true, isDue: false, said: null, maySuggest: false, suggestion: null });
    setTimeout(() => {
      last.maySuggest = label.value !== null && !task.own && !task.adjudicates;
      last.isDue = label.value !== null && !task.adjudicates && this.setup.verdicts !== "never";
      this.reveal();
      this.suggest();
    }, UNDO_MS);
    this.show(this.queue.take());
    this.sync();
  }

  undo() {
    if (!this.last?.canUndo) return;
    const { task, label } = this.last;
    this.outbox.add("undo", label.item, { event: label.event });
    this.queue.unsettle(task, label);
    this.last = null;
    this.turnTo(task);
    // The draft goes back into storage, which saving had cleared.
    this.edit({});
    this.sync();
  }

  turnTo(task) {
    this.queue.putBack(this.task);
    this.show(task);
  }

  get isLastSaved() {
    return !this.stop.signal.aborted && !this.outbox.labels.some(({ item }) => item === this.last.label.item);
  }

  // What the test set says could sway the label, so it waits as the verdict does, and ends the chance to undo.
  async suggest() {
    const { last } = this;
    if (!last?.maySuggest || !this.isLastSaved) return;
    last.maySuggest = false;
    try {
      last.suggestion = await this.session.ask("suggest", { event: last.label.event });
    } catch {
      last.maySuggest = true;
    }
    if (!last.suggestion) return;
    last.canUndo = false;
    this.view.drawLast();
  }

  // The same label again, with one more cause.
  addSuggested() {
    const { last } = this;
    if (!last?.suggestion || last.label.causes.includes(last.suggestion.cause) || this.task?.own) return;
    const causes = [...last.label.causes, last.suggestion.cause];
    last.label = { ...last.label, causes, event: randomId(), judge_seen: last.said?.exact_name ?? last.label.judge_seen };
    this.outbox.add("save", last.label.item, { label: last.label });
    this.view.drawLast();
    this.view.drawStatus();
    this.sync();
  }

  // The verdict is asked for only once the label is on disk and the moment to undo it has passed.
  async reveal() {
    const { last } = this;
    if (!last?.isDue || !this.isLastSaved) return;
    last.isDue = last.canUndo = false;
    this.view.drawLast();
    try {
      last.said = await this.session.ask("reveal", { event: last.label.event });
    } catch {
      last.isDue = true;
    }
    this.view.drawLast();
  }

  openLast() {
    if (!this.last?.said || this.task?.own) return;
    const { task, label, said } = this.last;
    this.turnTo({ item: task.item, own: label, said, opinions: [], is_labelled: true, adjudicates: false });
  }

  async history(start) {
    await this.sync();
    return this.session.ask("history", { criterion: this.criterion.name, start });
  }

  // The reviewer may have gone back to work before the reply comes. `isStillWanted` says if not.
  async revisit(item, isStillWanted) {
    // A verdict that came during the correction would end its blindness.
    if (this.last?.label.item === item) this.last = null;
    const task = await this.session.ask("revisit", { criterion: this.criterion.name, item });
    if (!isStillWanted()) return;
    this.view.dialogs.root.close();
    this.turnTo(task);
  }

  dropCorrection() {
    if (!this.task?.own) return;
    this.draft.forget();
    this.show(this.queue.take());
  }

  // One exchange at a time: send what waits, then fetch what is next.
  sync() {
    this.isSyncDue = true;
    return (this.exchange ??= this.exchangeWhileDue());
  }

  async exchangeWhileDue() {
    clearTimeout(this.syncTimer);
    do {
      this.isSyncDue = false;
      try {
        const refusal = await this.outbox.flush();
        this.trouble = refusal ? troubleOf(refusal) : null;
        if (!this.stop.signal.aborted && Date.now() - this.activeAt < AWAY_MS) await this.fetchNext();
      } catch (error) {
        this.trouble = troubleOf(error);
      }
      this.view.drawStatus();
    } while (this.isSyncDue && !this.stop.signal.aborted);
    this.exchange = null;
    if (this.stop.signal.aborted) return;
    this.reveal();
    this.suggest();
    this.syncTimer = setTimeout(() => this.sync(), this.trouble ? RETRY_MS : RENEW_MS);
  }

  async fetchNext() {
    const { queue } = this;
    const route = this.setup.disputes ? "disputes" : "next";
    await queue.refill((wanted) => this.session.ask(route, { wanted }), this.outbox.labels, () => this.task);
    if (queue !== this.queue) return;
    const { version, progress } = queue.lease;
    // The rubric has changed, and labels made under the one on screen would not count.
    if (version !== this.criterion.version) return window.location.reload();
    const { language } = queue.wanted;
    if (language && !this.task && !progress.some((row) => row.language === language)) return this.open(this.criterion.name, null);
    queue.isLoading = this.isSyncDue;
    // An item stays on screen even if its lease has gone to someone else: the next key is meant for it.
    if (!this.task) this.show(queue.take());
  }
}
