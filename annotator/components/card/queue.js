// The next few items, held in the browser so that saving never waits for the server.

export class Queue {
  // `wanted` is a criterion, a language or null, and whether to go through this reviewer's skips or to practise.
  constructor(wanted) {
    this.wanted = wanted;
    this.ahead = [];
    this.lease = { tasks: [], progress: [], own_skips: 0, withheld: 0, labelled: [], waiting: [], practice: null };
    // Items dealt with here, which a reply that was already on its way may still list.
    this.handled = new Set();
    // Disputes that this person leaves to another.
    this.passedOver = new Set();
    // Labels that the server's figures do not hold yet.
    this.uncounted = new Set();
    this.isLoading = true;
  }

  get counts() {
    const { language } = this.wanted;
    const rows = this.lease.progress.filter((row) => !language || row.language === language);
    const size = rows.reduce((sum, row) => sum + row.size, 0);
    return { size, done: Math.min(size, rows.reduce((sum, row) => sum + row.done, this.uncounted.size)) };
  }

  take() {
    return this.ahead.shift() ?? null;
  }

  // A correction was never in the queue.
  putBack(task) {
    if (task && !task.own) this.ahead.unshift(task);
  }

  drop(id) {
    this.handled.add(id);
    this.ahead = this.ahead.filter(({ item }) => item.id !== id);
    this.isLoading = true;
  }

  settle(task, label) {
    this.drop(label.item);
    if (label.value !== null && !task.is_labelled) this.uncounted.add(label);
  }

  unsettle(task, label) {
    if (!task.own) this.handled.delete(label.item);
    this.passedOver.delete(label.item);
    this.uncounted.delete(label);
  }

  holds(task) {
    return this.lease.tasks.some(({ item }) => item.id === task.item.id);
  }

  // `inHand` gives the task on screen, which may change while the server answers.
  async refill(ask, unsentLabels, inHand) {
    const ids = (tasks) => tasks.filter((task) => task && !task.own).map(({ item }) => item.id);
    const unsent = unsentLabels.filter((label) => label.criterion === this.wanted.criterion).map(({ item }) => item);
    const counted = [...this.uncounted].filter((label) => !unsent.includes(label.item));
    // Only among skips can an item that was dealt with be open still.
    const passed_over = [...unsent, ...(this.wanted.skipped ? this.handled : this.passedOver)];
    this.lease = await ask({ ...this.wanted, holding: ids([inHand(), ...this.ahead]), passed_over });
    for (const label of counted) this.uncounted.delete(label);
    const kept = this.ahead.filter((task) => this.holds(task));
    const known = new Set([...ids([inHand(), ...kept]), ...this.handled]);
    this.ahead = [...kept, ...this.lease.tasks.filter(({ item }) => !known.has(item.id))];
  }
}
