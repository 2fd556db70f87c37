// An item's passages, with what they share with the sentence in hand, and a search through them.

import { el, fill, quiet } from "../dom.js";
import { passageList } from "../text.js";
import { languageName, spoken, t } from "../words.js";
import { search, sharingWith } from "./matching.js";
import { button, kbd } from "./widgets.js";

const MOST_NAMED = 3;
// With more, the sentence is in other words or another language, and a list of them says nothing.
const MOST_LOST_WORDS = 4;

export class PassagesView {
  constructor(item) {
    this.item = item;
    this.sharedBy = sharingWith(item.contexts);
    this.hits = [];
    this.scroller = el("div", { class: item.contexts.length ? "scroller" : "scroller none", tabindex: 0, role: "region", "aria-label": t("Passages") });
    this.hints = el("div", { class: "hints" });
    this.hitCount = el("span", { class: "quiet", "aria-live": "polite" });
    this.query = el("input", {
      type: "search",
      "aria-label": t("Search the passages"),
      placeholder: t("Search"),
      dir: "auto",
      oninput: () => this.find(),
      onkeydown: (event) => this.searchKey(event),
    });
    const title = el("h3", {}, `${t("Passages")} · ${item.contexts.length}`, item.context_language !== item.language && ` · ${languageName(item.context_language)}`);
    const searching = item.contexts.length > 0 && el("div", { class: "search" }, this.hitCount, this.query, kbd("/"));
    this.root = [el("div", { class: "tools", dir: spoken().direction }, title, this.hints, searching), this.scroller];
  }

  compareWith(sentence) {
    this.shared = this.sharedBy(sentence);
    this.ranked = this.shared.passages.filter(({ count }) => count).sort((one, other) => other.weight - one.weight);
    this.visited = -1;
    const { lostNumbers, lostWords } = this.shared;
    const { length } = this.item.contexts;
    const named = this.ranked.slice(0, MOST_NAMED).map(({ index }, rank) => button(index + 1, null, () => this.showSharing(rank)));
    const listsWords = named.length > 0 && lostWords.length > 0 && lostWords.length <= MOST_LOST_WORDS;
    fill(
      this.hints,
      length > 1 && named.length > 0 && [el("span", { class: "quiet" }, t("Most words in common:")), named, kbd("P")],
      length > 0 && lostNumbers.length > 0 && el("span", { class: "lost" }, t("Digits in no passage: {numbers}", { numbers: lostNumbers.join(" | ") })),
      listsWords && el("span", { class: "unmatched" }, t("Words not found: {words}", { words: lostWords.join(" · ") })),
    );
    this.draw();
  }

  draw() {
    const { item, shared } = this;
    if (!item.contexts.length) return fill(this.scroller, quiet(t("None were retrieved.")));
    const spans = (index) => [
      ...shared.passages[index].spans.map(({ start, end }) => ({ start, end, kind: "shared" })),
      ...shared.passages[index].negations.map(({ start, end }) => ({ start, end, kind: "negation" })),
      ...this.hits.filter(({ passage }) => passage === index).map((hit) => ({ ...hit, kind: hit === this.hits[this.hit] ? "found now" : "found" })),
    ];
    const note = (index) => {
      const { count } = shared.passages[index];
      return count > 0 && el("bdi", { class: "count", dir: "ltr", title: t("Words in common") }, `≈${count}`);
    };
    fill(this.scroller, passageList(item, spans, note));
  }

  showNextSharing() {
    if (this.ranked.length) this.showSharing((this.visited + 1) % this.ranked.length);
  }

  showSharing(rank) {
    this.visited = rank;
    const entries = [...this.scroller.querySelectorAll("li")];
    const entry = entries[this.ranked[rank].index];
    for (const each of entries) each.classList.toggle("visited", each === entry);
    entry.scrollIntoView({ block: "nearest" });
    // In a long passage, the first shared word may lie below the fold.
    entry.querySelector(".shared").scrollIntoView({ block: "nearest" });
  }

  focusSearch() {
    this.query.focus();
    this.query.select();
  }

  find() {
    this.hits = search(this.query.value, this.item.contexts);
    this.showHit(0);
  }

  showHit(number) {
    const count = this.hits.length;
    this.hit = (number + count) % count;
    fill(this.hitCount, count ? t("{number} of {count}", { number: this.hit + 1, count }) : this.query.value.trim() && t("Not found"));
    this.draw();
    this.scroller.querySelector(".now")?.scrollIntoView({ block: "nearest" });
  }

  searchKey(event) {
    if (event.key === "Enter") this.showHit(this.hit + (event.shiftKey ? -1 : 1));
    if (event.key !== "Escape") return;
    event.preventDefault();
    this.query.blur();
  }
}
