// The keyboard. Keys are matched by position, so they work on Hebrew, Arabic and Persian layouts too.

import { t } from "../words.js";

const SHIFT = "⇧";
const shifted = (keys) => [...keys].map((key) => SHIFT + key);
// A row of the keyboard for each stage. Streamlit keeps R and C for itself.
const CAUSE_KEYS = { retrieval: [..."QWE"], generation: [..."ASDFGH"], data: [..."ZX"], judge: shifted("123456789") };
const SPARE_KEYS = [..."TV", ...shifted("QWEASDFGHZX")];
export const FLAG_KEYS = { wrong_language: "L", broken_item: "B" };
const SCROLL_KEYS = { ArrowDown: 0.2, ArrowUp: -0.2, PageDown: 0.85, PageUp: -0.85, Space: 0.85, [`${SHIFT}Space`]: -0.85 };

export function withKeys(causes) {
  const [free, spare] = structuredClone([CAUSE_KEYS, SPARE_KEYS]);
  return causes.map((cause) => ({ ...cause, press: free[cause.stage].shift() ?? spare.shift() }));
}

// On a scale such as 0..10 the digit is the grade. Pressing 7 must not give 6.
export function digitFor(criterion, index) {
  const value = criterion.values[index];
  if (criterion.kind === "ordinal" && criterion.values.every((grade) => /^(\d|10)$/.test(grade))) {
    return value !== "10" ? value : criterion.values[0] === "0" ? "-" : "0";
  }
  return index < 10 ? String((index + 1) % 10) : index < 20 ? SHIFT + ((index + 1) % 10) : null;
}

// What the help lists. `shown` stands for keys that `actionFor` and `handleKey` match themselves.
export function shortcuts(card) {
  const { view } = card;
  return [
    { shown: "1 … 9", title: t("Pick a value") },
    { shown: "Enter", title: t("Save, and go to the next item") },
    { shown: "Q W E …", title: t("Add or remove a cause") },
    { shown: "← →", title: t("Go to another sentence") },
    { key: "M", title: t("Mark the sentence. A click does too, and a drag marks any span"), act: () => view.item.answers?.mark() },
    { key: "P", title: t("Go to the next passage that shares its words"), act: () => view.item.passages?.showNextSharing() },
    { key: "/", title: t("Search the passages"), act: () => view.item.passages?.focusSearch() },
    { shown: "Space ↑ ↓", title: t("Scroll") },
    { key: "O", title: t("Open the reference, once you have picked a value"), act: () => view.item.toggleReference() },
    { key: "N", title: t("Write a note. Esc leaves it, and Ctrl+Enter saves"), act: () => view.controls.note.focus() },
    { shown: "L", title: t("Correct a detected language, or flag a wrong one") },
    { shown: "B", title: t("Flag a broken item") },
    { key: "K", title: t("Skip, with a reason"), act: () => view.dialogs.skip() },
    { key: "U", title: t("Undo, until the verdict shows"), act: () => card.undo() },
    { key: "+", title: t("Add the suggested cause to the last item"), act: () => card.addSuggested() },
    { key: "J", title: t("Open the last item, to say why the judge erred"), act: () => card.openLast() },
    { key: "Y", title: t("Correct an earlier label"), act: () => view.dialogs.history() },
    { key: "I", title: t("Read the rubric and its examples"), act: () => view.dialogs.rubric() },
    { key: "?", title: t("Show these keys"), act: () => view.dialogs.help() },
  ];
}

// A Latin layout goes by its letters, since that is what its keys are printed with.
function pressed({ code, key, shiftKey }) {
  if (key === "?" || key === "؟" || (code === "Slash" && shiftKey)) return "?";
  if (!/^\d$/.test(key) && (key === "+" || code === "Equal")) return "+";
  const plain = { Slash: "/", NumpadDivide: "/", Minus: "-", NumpadSubtract: "-", NumpadEnter: "Enter" }[code];
  const name = /^[a-z]$/i.test(key) ? key.toUpperCase() : (plain ?? code.replace(/^(Key|Digit|Numpad)/, ""));
  return shiftKey ? SHIFT + name : name;
}

export function handleKey(event, card) {
  const target = event.composedPath()[0];
  const { view } = card;
  const key = pressed(event);
  if (event.isComposing) return;
  if (target === view.controls.note) return leaveNote(event, key, card);
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches?.("select, textarea, input:is([type=text], [type=search])")) return;
  // Enter saves and Space scrolls, unless someone has tabbed to a control and means to press that.
  const isOnPage = target === document.body || view.root.contains(target) || !target.matches?.("a, button");
  const isOwnKey = !isOnPage || target.matches?.(key === "Enter" ? "button, summary, a" : "button, summary, a, input");
  if (isOwnKey && (key === "Enter" || key === "Space")) return event.repeat && event.preventDefault();
  if (target.matches?.("input[type=radio]") && key.startsWith("Arrow")) return;
  const action = view.dialogs.isOpen ? view.dialogs.actionFor(key) : actionFor(key, card);
  if (!action) return;
  event.preventDefault();
  // The link that led here still has the focus, and would take the Enter that follows.
  if (!isOnPage) target.blur();
  if (!event.repeat || key in SCROLL_KEYS) action();
}

function leaveNote(event, key, card) {
  const saves = key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat;
  if (saves || key === "Escape") card.view.controls.note.blur();
  if (saves) card.save();
}

function actionFor(key, card) {
  const { view, criterion } = card;
  if (key in SCROLL_KEYS) return () => view.item.scroll(SCROLL_KEYS[key]);
  if (key === "ArrowLeft" || key === "ArrowRight") return () => view.item.answers?.moveToSide(key === "ArrowRight");
  if (key === "Enter") return () => card.save();
  if (key === "Escape") return () => card.dropCorrection();
  const cause = card.causes.find(({ press }) => press === key);
  if (cause) return () => card.toggle("causes", cause.key);
  const value = criterion.values.find((_, index) => digitFor(criterion, index) === key);
  if (value !== undefined) return () => card.edit({ value });
  const flag = Object.keys(FLAG_KEYS).find((each) => FLAG_KEYS[each] === key);
  if (flag) return () => card.flag(flag);
  return shortcuts(card).find((each) => each.key === key)?.act;
}
