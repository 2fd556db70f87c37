// Small parts that all of the Decision page uses.

import { el, inOrder } from "./dom.js";

export function labels(count) {
  return `${count.toLocaleString("en")} label${count === 1 ? "" : "s"}`;
}

// Sentences may hold names in any script, and put a command between backticks.
export function prose(sentences) {
  return sentences.split(/`(miyar [^`]+)`/).map((part, index) => (index % 2 ? el("code", {}, inOrder(part)) : inOrder(part)));
}

export function outcomeBadge({ outcome, mark, words, isSummary }) {
  return isSummary ? el("span", { class: "badge" }, words) : el("span", { class: `badge ${outcome}` }, `${mark} ${words}`);
}

export function kappaLine({ point, range, n }) {
  const figure = point ? el("strong", {}, point) : el("span", { class: "quiet" }, n ? "kappa undefined" : "no kappa yet");
  return el("bdi", { class: "line", dir: "ltr" }, figure, el("span", { class: "quiet" }, range));
}

export function panel(title, ...content) {
  return el("section", { class: "panel" }, el("h3", {}, title), content);
}

// The first few of `entries`, and a button for the rest. `page.unfolded` keeps a list open when the page is redrawn.
export function folded(page, name, entries, most, noun) {
  if (entries.length <= most + 1 || page.unfolded.has(name)) return [entries, null];
  const unfold = () => {
    page.unfolded.add(name);
    page.redraw();
  };
  return [entries.slice(0, most), el("button", { class: "more", onclick: unfold }, `Show ${entries.length - most} more ${noun}`)];
}
