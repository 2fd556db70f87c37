// What a reviewer has entered on an item and not yet saved. It outlives a reload, and a detour to another item.

const EMPTY = { value: null, causes: [], marks: [], flags: [], note: "" };
const NO_LANGUAGE = { language: null, context_language: null };

const nameOf = (kind, criterion, item) => `draft:${kind}:${criterion}:${item}`;
const entriesOf = (label) => ({ ...Object.fromEntries(Object.keys(EMPTY).map((key) => [key, label[key]])), ...NO_LANGUAGE });

// What was entered on an item that had the reviewer's label already. It is offered when they reopen that label.
export function keepAsCorrection(session, criterion, item, entered) {
  session.remember(nameOf("correction", criterion, item), entriesOf(entered));
}

export class Draft {
  constructor(session, criterion, task) {
    const kind = task?.own ? "correction" : task?.adjudicates ? "ruling" : task?.practises ? "practice" : "label";
    const earlier = task?.own ?? task?.own_skip;
    this.session = session;
    this.name = nameOf(kind, criterion.name, task?.item.id);
    this.opening = entriesOf(earlier ?? EMPTY);
    // A skip's first flag is its reason, and a label from a file may have a value that the card does not offer.
    if (earlier?.value === null) this.opening.flags = earlier.flags.slice(1).filter((flag) => flag !== "handed_over");
    if (!criterion.values.includes(this.opening.value)) this.opening.value = null;
    // A saved label opens as it was saved. A change that was left unsaved comes back only when it is asked for.
    const stored = session.recall(this.name);
    this.unsaved = task?.own ? stored : null;
    this.entered = { ...this.opening, ...(!task?.own && stored) };
    this.seconds = 0;
  }

  get isTouched() {
    return JSON.stringify(this.entered) !== JSON.stringify(this.opening);
  }

  edit(changes) {
    this.unsaved = null;
    this.entered = { ...this.entered, ...changes };
    this.session.remember(this.name, this.isTouched ? this.entered : null);
  }

  forget() {
    this.session.remember(this.name, null);
  }
}
