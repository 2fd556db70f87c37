// The card's state, and what a reviewer can do to it.

import { Session, troubleOf } from "./session.js";
import { Draft, keepAsCorrection } from "./draft.js";
import { closeFrameDialogs } from "./frame.js";
import { handleKey, withKeys } from "./keys.js";
import { inChosenLanguage, offersLanguages, openLanguageDialog, WRONG_LANGUAGE } from "./language.js";
import { Outbox, randomId } from "./outbox.js";
import { practise } from "./practice.js";
import { Queue } from "./queue.js";
import { CardView } from "./view.js";

const UNDO_MS = 3000;
const RETRY_MS = 2000;
const RENEW_MS = 60_000;
// Someone who has touched nothing for this long has walked away, and their lease is left to lapse.
const AWAY_MS = 10 * 60_000;

// The queue that another page has linked to. It is taken out of the address, so that a reload keeps a later choice.
function askedQueue() {
  const address = new URL(location.href);
  const [criterion, language] = ["criterion", "language"].map((name) => address.searchParams.get(name));
  if (!criterion) return null;
  for (const name of ["criterion", "language"]) address.searchParams.delete(name);
  history.replaceState(history.state, "", address);
  return { criterion, language };
}

export class Card {
  constructor(setup, languagePicker) {
    this.setup = setup;
    this.session = new Session(setup);
    this.outbox = new Outbox(this.session, setup.signedIn, (body, receipt) => this.noteSaved(body, receipt));
    this.view = new CardView(this, languagePicker);
    this.last = this.trouble = this.exchange = this.shutOut = null;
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
    document.addEventListener("visibilitychange", () => this.followUp(), { signal });
    this.otherTabs = new BroadcastChannel(this.session.storageKey("saved"));
    this.otherTabs.onmessage = ({ data }) => [this.task, ...this.queue.ahead].some((task) => task?.item.id === data) && this.sync();
    window.addEventListener("pagehide", () => this.leave(), { signal });
    window.addEventListener("beforeunload", (event) => this.trouble && this.outbox.entries.size && event.preventDefault(), { signal });
    const chosen = (!setup.disputes && (askedQueue() ?? this.session.recall("queue"))) || {};
    this.open(chosen.criterion, chosen.language ?? null, { practice: chosen.practice });
  }

  // In another language. The queue and what waits to be sent stay as they are.
  redraw(languagePicker) {
    this.view = new CardView(this, languagePicker);
    this.view.draw();
  }

  close() {
    this.stop.abort();
    this.otherTabs.close();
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

  // Starts on a criterion's queue, in one language or all: on its open items, on this reviewer's skips, or in practice.
  open(criterionName, language, { skipped = false, practice = false } = {}) {
    const { criteria, causes, disputes } = this.setup;
    this.criterion = criteria.find(({ name }) => name === criterionName) ?? criteria[0];
    const needs = { retrieval: "contexts", generation: "answer" };
    this.allCauses = withKeys(causes).map((cause) => ({ ...cause, isInSight: !needs[cause.stage] || this.criterion.shows.includes(needs[cause.stage]) }));
    this.queue = new Queue({ criterion: this.criterion.name, language, skipped, practice });
    if (!disputes) this.session.remember("queue", this.queue.wanted);
    this.last = null;
    this.wasRepeat = false;
    this.show(null);
    this.sync();
  }

  // A criterion may have been queued since this page was loaded.
  goTo(criterionName) {
    this.open(criterionName, null);
    if (this.criterion.name === criterionName) return;
    if (!this.setup.disputes) this.session.remember("queue", { criterion: criterionName });
    window.location.reload();
  }

  togglePractice() {
    const { criterion, language, practice } = this.queue.wanted;
    this.open(criterion, language, { practice: !practice });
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
    this.followUp();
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
    if (!this.task || this.task.isChecked) return;
    this.draft.edit(changes);
    this.view.drawDraft();
  }

  restoreUnsaved() {
    this.draft.edit(this.draft.unsaved);
    this.show(this.task);
  }

  // `list` is "causes" or "flags".
  toggle(list, key) {
    const keys = this.entered[list];
    this.edit({ [list]: keys.includes(key) ? keys.filter((each) => each !== key) : [...keys, key] });
  }

  save() {
    if (!this.task || this.entered.value === null) return;
    if (this.task.practises) practise(this);
    else if (this.task.own && !this.draft.isTouched) this.dropCorrection();
    else this.submit(this.entered);
  }

  get canSkip() {
    return Boolean(this.task) && !this.task.own && !this.task.practises;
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
      is_first: !task.own && !task.adjudicates,
      judge_seen: task.said?.exact_name,
    };
    this.outbox.add("save", label.item, { label });
    if (label.value === null && task.adjudicates) this.queue.passedOver.add(label.item);
    this.wasRepeat = false;
    draft.forget();
    this.queue.settle(task, label);
    const last = (this.last = { task, label, canUndo: true, isDue: false, said: null, maySuggest: false, suggestion: null });
    setTimeout(() => {
      last.maySuggest = label.value !== null && !task.own && !task.adjudicates;
      last.isDue = label.value !== null && !task.adjudicates && this.setup.verdicts !== "never";
      this.followUp();
    }, UNDO_MS);
    this.show(this.queue.take());
    this.sync();
  }

  noteSaved({ reviewer, label }, receipt) {
    if (!this.stop.signal.aborted) this.otherTabs.postMessage(label.item);
    if (!receipt?.is_repeat) return;
    keepAsCorrection(new Session({ project: this.session.project, reviewer }), label.criterion, label.item, label);
    if (this.last?.label.event === label.event) this.last = null;
    this.wasRepeat = true;
    this.view.drawLast();
  }

  // A correction hides the line about the last item, and nothing is done to that item until the line is back.
  get lastInSight() {
    return this.task?.own || this.shutOut ? null : this.last;
  }

  // To be sent a verdict is to have seen it, so it is not asked for while nobody could.
  followUp() {
    if (!this.lastInSight || this.view.dialogs.isOpen || document.hidden) return;
    this.reveal();
    this.suggest();
  }

  undo() {
    if (!this.lastInSight?.canUndo) return;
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
    const last = this.lastInSight;
    if (!last?.suggestion || last.label.causes.includes(last.suggestion.cause)) return;
    const causes = [...last.label.causes, last.suggestion.cause];
    last.label = { ...last.label, causes, event: randomId(), is_first: false, judge_seen: last.said?.exact_name ?? last.label.judge_seen };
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
    if (!this.lastInSight?.said) return;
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
    this.turnTo(task);
    this.view.dialogs.root.close();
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
        if (error.endsAccess) this.shutOutWith(this.trouble);
      }
      this.view.drawStatus();
    } while (this.isSyncDue && !this.stop.signal.aborted);
    this.exchange = null;
    if (this.stop.signal.aborted) return;
    this.followUp();
    this.syncTimer = setTimeout(() => this.sync(), this.trouble ? RETRY_MS : RENEW_MS);
  }

  // The server would take no more labels, so the card takes none. Those that wait stay in the outbox.
  shutOutWith(reason) {
    if (this.shutOut === reason) return;
    this.shutOut = reason;
    this.view.dialogs.root.close();
    this.turnTo(null);
  }

  // An undo that is still on its way leaves the label on the server, and the item rightly in hand.
  dropIfLabelledElsewhere() {
    const { task, draft, queue } = this;
    if (!task || task.own || !queue.lease.labelled.includes(task.item.id) || this.outbox.holds(task.item.id)) return;
    if (draft.isTouched) keepAsCorrection(this.session, this.criterion.name, task.item.id, draft.entered);
    draft.forget();
    queue.drop(task.item.id);
    this.last = this.task = null;
    this.wasRepeat = true;
  }

  async fetchNext() {
    const { queue } = this;
    const route = this.setup.disputes ? "disputes" : "next";
    await queue.refill((wanted) => this.session.ask(route, { wanted }), this.outbox.labels, () => this.task);
    if (queue !== this.queue) return;
    const { version, progress } = queue.lease;
    // The rubric has changed, and labels made under the one on screen would not count.
    if (version !== this.criterion.version) return window.location.reload();
    const { language, practice } = queue.wanted;
    this.shutOut = null;
    this.dropIfLabelledElsewhere();
    if (language && !practice && !this.task && !progress.some((row) => row.language === language)) return this.open(this.criterion.name, null);
    queue.isLoading = this.isSyncDue;
    // An item stays on screen even if its lease has gone to someone else: the next key is meant for it.
    if (!this.task) this.show(queue.take());
  }
}
