// The card: holds the item in hand and the next few, so that saving never waits for the server.

const UNDO_MS = 3000;
const RETRY_MS = 2000;
const RENEW_MS = 60_000;
// Someone who has touched nothing for this long has walked away, and their lease is left to lapse.
const AWAY_MS = 10 * 60_000;
// A skip needs no value, so only time tells a double press from a decision.
const LEAST_SKIP_MS = 400;

class Card {
  constructor(setup) {
    this.setup = setup;
    this.outbox = new Outbox(setup.project);
    this.view = new CardView(this);
    this.last = this.trouble = null;
    this.activeAt = Date.now();
    this.stop = new AbortController();
    const { signal } = this.stop;
    document.addEventListener("keydown", (event) => handleKey(event, this), { signal, capture: true });
    for (const type of ["keydown", "pointerdown", "wheel"]) {
      document.addEventListener(type, () => (this.activeAt = Date.now()), { signal, capture: true, passive: true });
    }
    // Closing another tab of this reviewer's lets go of the items that this one holds.
    window.addEventListener("focus", () => this.sync(), { signal });
    window.addEventListener("pagehide", () => this.leave(), { signal });
    window.addEventListener("beforeunload", (event) => this.trouble && this.outbox.entries.size && event.preventDefault(), { signal });
    const chosen = this.recall("queue") ?? {};
    this.open(chosen.criterion, chosen.language in setup.languageNames ? chosen.language : null);
    this.view.drawLast();
  }

  close() {
    this.stop.abort();
    clearTimeout(this.syncTimer);
    this.view.root.remove();
  }

  leave() {
    this.ask("leave", { reviewer: this.setup.reviewer }, { keepalive: true }).catch(() => {});
  }

  ask(route, body, options) {
    return post(route, { project: this.setup.project, ...body }, options);
  }

  storageKey(name) {
    return `miyar:${this.setup.project}:${name}:${this.setup.reviewer}`;
  }

  remember(name, value) {
    inStorage((storage) => storage.setItem(this.storageKey(name), JSON.stringify(value)));
  }

  recall(name) {
    return inStorage((storage) => JSON.parse(storage.getItem(this.storageKey(name))));
  }

  // Starts on a criterion's queue, in one language or all: on its open items, or on this reviewer's skips.
  open(criterionName, language, skipped = false) {
    const { criteria, causes } = this.setup;
    this.criterion = criteria.find(({ name }) => name === criterionName) ?? criteria[0];
    const showsAnswer = this.criterion.shows.includes("answer");
    this.causes = withKeys(causes).filter((cause) => showsAnswer || cause.stage !== "generation");
    this.queue = { criterion: this.criterion.name, language, skipped };
    this.language = language;
    this.remember("queue", this.queue);
    this.ahead = [];
    this.progress = [];
    this.secondLooks = [];
    this.ownSkips = 0;
    // Items dealt with here, which a reply that was already on its way may still list.
    this.handled = new Set();
    this.uncounted = new Set();
    this.isLoading = true;
    if (this.last) this.last.canUndo = false;
    this.view.drawPickers();
    this.view.drawControls();
    this.view.drawLast();
    this.show(null);
    this.sync();
  }

  get counts() {
    const rows = this.progress.filter((row) => !this.language || row.language === this.language);
    const size = rows.reduce((sum, row) => sum + row.size, 0);
    return { size, done: Math.min(size, rows.reduce((sum, row) => sum + row.done, this.uncounted.size)) };
  }

  show(item, draft = item && this.setAside?.item === item.id ? this.setAside : this.recall("draft")) {
    const fresh = { item: item?.id, criterion: this.criterion.name, value: null, causes: [], note: "" };
    this.current = item;
    this.draft = draft && draft.item === fresh.item && draft.criterion === fresh.criterion ? draft : fresh;
    this.shownAt = performance.now();
    this.view.drawItem();
    this.view.drawStatus();
  }

  edit(changes) {
    if (!this.current) return;
    this.remember("draft", Object.assign(this.draft, changes));
    this.view.drawDraft();
  }

  pick(value) {
    this.edit({ value });
  }

  toggleCause(key) {
    const { causes } = this.draft;
    this.edit({ causes: causes.includes(key) ? causes.filter((each) => each !== key) : [...causes, key] });
  }

  setNote(note) {
    this.edit({ note });
  }

  save() {
    if (this.current && this.draft.value !== null) this.submit(this.draft.value);
  }

  skip() {
    if (this.current && performance.now() - this.shownAt > LEAST_SKIP_MS) this.submit(null);
  }

  submit(value) {
    const { current: item, draft } = this;
    const { reviewer } = this.setup;
    const { version } = this.criterion;
    // Half an emoji, left by a stray delete, is not text that the server can take.
    const note = draft.note.replace(/\p{Surrogate}/gu, "\ufffd");
    const label = { ...draft, event: randomId(), reviewer, version, value, note };
    this.outbox.add("save", { label });
    this.remember("draft", null);
    if (this.setAside?.item === item.id) this.setAside = null;
    this.handled.add(item.id);
    if (value !== null && !this.secondLooks.includes(item.id)) this.uncounted.add(label);
    const last = (this.last = { item, draft, label, canUndo: true, isDue: false, said: null });
    setTimeout(() => {
      last.isDue = true;
      this.reveal();
    }, UNDO_MS);
    this.isLoading = true;
    this.show(this.ahead.shift() ?? null);
    this.view.drawLast();
    this.sync();
  }

  undo() {
    const { last } = this;
    if (!last?.canUndo) return;
    this.outbox.add("undo", { event: last.label.event });
    this.handled.delete(last.item.id);
    this.uncounted.delete(last.label);
    if (this.current) this.ahead.unshift(this.current);
    this.setAside = this.draft;
    this.last = null;
    this.show(last.item, last.draft);
    this.view.drawLast();
    this.sync();
  }

  // The verdict is asked for only once the label is on disk and the moment to undo it has passed.
  async reveal() {
    const { last } = this;
    if (!last?.isDue || last.label.value === null || this.stop.signal.aborted) return;
    if (this.outbox.labels.some(({ event }) => event === last.label.event)) return;
    last.isDue = last.canUndo = false;
    this.view.drawLast();
    try {
      last.said = await this.ask("reveal", { event: last.label.event });
    } catch {
      last.isDue = true;
    }
    this.view.drawLast();
  }

  // One exchange at a time: send what waits, then fetch what is next.
  async sync() {
    this.isSyncDue = true;
    if (this.isSyncing) return;
    this.isSyncing = true;
    clearTimeout(this.syncTimer);
    while (this.isSyncDue && !this.stop.signal.aborted) {
      this.isSyncDue = false;
      try {
        this.trouble = (await this.outbox.flush())?.message ?? null;
        if (Date.now() - this.activeAt < AWAY_MS) await this.fetchNext();
      } catch (error) {
        this.trouble = error instanceof Refusal ? error.message : "No connection to miyar.";
      }
      this.view.drawStatus();
    }
    this.isSyncing = false;
    if (this.stop.signal.aborted) return;
    this.reveal();
    this.syncTimer = setTimeout(() => this.sync(), this.trouble ? RETRY_MS : RENEW_MS);
  }

  async fetchNext() {
    const { queue } = this;
    const unsent = this.outbox.labels.filter((label) => label.criterion === queue.criterion).map(({ item }) => item);
    const counted = [...this.uncounted].filter((label) => !unsent.includes(label.item));
    // Only among skips can an item that was dealt with be open still.
    const passed_over = [...unsent, ...(queue.skipped ? this.handled : [])];
    const lease = await this.ask("next", { reviewer: this.setup.reviewer, ...queue, passed_over });
    if (queue !== this.queue) return;
    // The rubric has changed, and labels made under the one on screen would not count.
    if (lease.version !== this.criterion.version) return window.location.reload();
    for (const label of counted) this.uncounted.delete(label);
    this.progress = lease.progress;
    this.secondLooks = lease.second_looks;
    this.ownSkips = lease.own_skips;
    this.ahead = lease.items.filter(({ id }) => id !== this.current?.id && !this.handled.has(id));
    this.isLoading = this.isSyncDue;
    if (!this.current) this.show(this.ahead.shift() ?? null);
  }
}

// Streamlit runs this again on each rerun. The card starts over only if its setup has changed.
export default function ({ data, parentElement }) {
  const signature = JSON.stringify(data);
  if (parentElement.card?.signature !== signature || parentElement.card.stop.signal.aborted) {
    parentElement.card?.close();
    parentElement.card = Object.assign(new Card(data), { signature });
    parentElement.append(parentElement.card.view.root);
  }
  const { card } = parentElement;
  return () => {
    card.close();
    card.leave();
  };
}
