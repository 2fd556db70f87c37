// What a reviewer has entered on an item and not yet saved. It outlives a reload, and a detour to another item.

const EMPTY = { value: null, causes: [], marks: [], flags: [], note: "" };
const NO_LANGUAGE = { language: null, context_language: null };

export class Draft {
  constructor(session, criterion, task) {
    this.session = session;
    this.name = `draft:${task?.own ? "correction" : task?.adjudicates ? "ruling" : "label"}:${criterion.name}:${task?.item.id}`;
    this.opening = { ...Object.fromEntries(Object.keys(EMPTY).map((key) => [key, (task?.own ?? EMPTY)[key]])), ...NO_LANGUAGE };
    // A label from a file may have a value that the card does not offer, and a skip's flag is its reason.
    if (!criterion.values.includes(this.opening.value)) Object.assign(this.opening, { value: null, flags: [] });
    this.entered = { ...this.opening, ...session.recall(this.name) };
    this.seconds = 0;
  }

  get isTouched() {
    return JSON.stringify(this.entered) !== JSON.stringify(this.opening);
  }

  edit(changes) {
    this.entered = { ...this.entered, ...changes };
    this.session.remember(this.name, this.isTouched ? this.entered : null);
  }

  forget() {
    this.session.remember(this.name, null);
  }
}
