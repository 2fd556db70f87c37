// The keyboard. Keys are matched by position, so they work on Hebrew, Arabic and Persian layouts too.

// A row of the keyboard for each stage. Streamlit keeps R and C for itself.
const CAUSE_KEYS = { retrieval: "QWETY", generation: "ASDFGHJ", data: "ZXVB" };
const SCROLL_KEYS = { ArrowDown: 0.2, ArrowUp: -0.2, PageDown: 0.85, PageUp: -0.85, Space: 0.85 };

function withKeys(causes) {
  const free = Object.fromEntries(Object.entries(CAUSE_KEYS).map(([stage, keys]) => [stage, [...keys]]));
  return causes.map((cause) => ({ ...cause, letter: free[cause.stage].shift() }));
}

// On a scale such as 0..10 the digit is the grade. Pressing 7 must not give 6.
function digitFor(criterion, index) {
  const value = criterion.values[index];
  if (criterion.kind === "ordinal" && criterion.values.every((grade) => /^(\d|10)$/.test(grade))) {
    return value !== "10" ? value : criterion.values[0] === "0" ? "-" : "0";
  }
  return index < 10 ? String((index + 1) % 10) : null;
}

function handleKey(event, card) {
  const target = event.composedPath()[0];
  const isEnter = event.code === "Enter" || event.code === "NumpadEnter";
  if (target === card.view.note) {
    const saves = isEnter && (event.ctrlKey || event.metaKey) && !event.repeat;
    if (saves || event.code === "Escape") target.blur();
    if (saves) card.save();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches?.("select, textarea, input[type=text]")) return;
  const isControl = card.view.root.contains(target) && target.matches("button, summary, a, input");
  if (event.code in SCROLL_KEYS) {
    if (isControl) return;
    event.preventDefault();
    card.view.scroll(SCROLL_KEYS[event.code] * (event.shiftKey ? -1 : 1));
    return;
  }
  const action = isEnter ? enterAction(card, target, isControl) : actionFor(event.code, card);
  if (action || (isEnter && event.repeat)) event.preventDefault();
  if (action && !event.repeat) action();
}

// Enter saves, unless someone has tabbed to a button or a link and means to press that.
function enterAction(card, target, isControl) {
  if (isControl ? !target.matches("input") : card.draft.value === null) return null;
  return () => card.save();
}

function actionFor(code, card) {
  const digit = code === "Minus" ? "-" : /^(?:Digit|Numpad)(\d)$/.exec(code)?.[1];
  const value = card.criterion.values.find((_, index) => digitFor(card.criterion, index) === digit);
  if (value !== undefined) return () => card.pick(value);
  const cause = card.causes.find((each) => `Key${each.letter}` === code);
  if (cause) return () => card.toggleCause(cause.key);
  return {
    KeyN: () => card.view.note.focus(),
    KeyK: () => card.skip(),
    KeyU: () => card.undo(),
    KeyO: () => card.view.toggleReference(),
  }[code];
}
