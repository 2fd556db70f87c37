// The interface's words. A phrase is looked up by its English, and stays English where a catalogue lacks it.

import { el, inStorage } from "./dom.js";

const ENGLISH = { tag: "en", direction: "ltr", phrases: {} };
let catalogue = ENGLISH;
// The keys that do not spell their own titles. Each component's loader fills it from the library's list.
export const ownTitles = {};

export function speak(chosen = ENGLISH) {
  catalogue = chosen;
}

const LANGUAGE_KEY = "miyar:language";
export const CHOSEN = "miyar:language-chosen";

// The one that was chosen in this browser, or else the browser's own, if it is among `tags`.
export function chosenLanguage(tags) {
  const wanted = [inStorage((storage) => storage.getItem(LANGUAGE_KEY)), ...navigator.languages.map((tag) => tag.split("-")[0])];
  return wanted.find((tag) => tags.includes(tag));
}

export function chooseLanguage(tag) {
  inStorage((storage) => storage.setItem(LANGUAGE_KEY, tag));
  window.dispatchEvent(new Event(CHOSEN));
}

export function spoken() {
  return catalogue;
}

// With `values`, this gives nodes: each value stands apart, so that its direction cannot upset the phrase's.
export function t(english, values) {
  const phrase = Object.hasOwn(catalogue.phrases, english) ? catalogue.phrases[english] : english;
  if (!values) return phrase;
  return phrase.split(/\{(\w+)\}/).map((part, index) => (index % 2 ? el("bdi", {}, values[part]) : part));
}

// `no_claims` as "No claims". A project's catalogue may have either.
export function titleOf(key) {
  if (Object.hasOwn(catalogue.phrases, key)) return t(key);
  if (Object.hasOwn(ownTitles, key)) return t(ownTitles[key]);
  return t(key.replaceAll("_", " ").replace(/^./u, (first) => first.toUpperCase()));
}

export function valueName(value, item) {
  const isPair = item.answer_b !== null;
  return isPair && value === "a" ? t("Answer A") : isPair && value === "b" ? t("Answer B") : titleOf(value);
}

export function verdictName(said, item) {
  const own = said.score === null ? said.word && titleOf(said.word) : String(+said.score.toPrecision(4));
  return valueName(said.verdict, item) + (own ? ` (${own})` : "");
}

// `he/en` is a Hebrew question over English passages.
export function languageName(slice, inLanguage = catalogue.tag) {
  const names = new Intl.DisplayNames([inLanguage], { type: "language" });
  const named = (tag) => (tag === "und" ? t("Unknown language") : names.of(tag));
  return slice.split("/").map(named).join(" / ");
}
