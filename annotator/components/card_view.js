// Draws the card. All state is the `Card`'s.

const STAGE_TITLES = { retrieval: "Retrieval", generation: "Generation", data: "Data" };

function kbd(key) {
  return key && el("kbd", { "aria-hidden": "true" }, key);
}

// After a click, the focus goes back to the page, so that the next Enter saves and presses nothing.
function onPress(action) {
  return (event) => {
    if (event.detail > 0 || event.type === "change") event.currentTarget.blur();
    if (!(event.detail > 1)) action(event);
  };
}

class CardView {
  constructor(card) {
    this.card = card;
    this.pickers = el("div", { class: "pickers" });
    this.progress = el("div", { class: "progress" });
    this.saving = el("div", { class: "saving", role: "status" });
    this.item = el("article", { class: "item" });
    this.controls = el("div", { class: "controls" });
    this.last = el("footer", { class: "last", "aria-live": "polite" });
    this.note = el("textarea", {
      rows: 1,
      dir: "auto",
      "aria-label": "Note",
      placeholder: "Note (N to write, Esc to leave)",
      oninput: () => card.setNote(this.note.value),
    });
    this.root = el(
      "div",
      { class: "miyar card" },
      el("header", {}, this.pickers, this.progress, this.saving),
      el("div", { class: "reading" }, this.item, this.last),
      this.controls,
      card.setup.notices.map((notice) => el("p", { class: "notice quiet", dir: "auto" }, notice)),
    );
  }

  drawPickers() {
    const { card } = this;
    const select = (label, options, chosen, choose) =>
      el(
        "select",
        { "aria-label": label, onchange: onPress((event) => choose(event.target.value)) },
        options.map(([value, title]) => el("option", { value, selected: value === chosen }, title)),
      );
    const criteria = card.setup.criteria.map(({ name }) => [name, inWords(name)]);
    const languages = [["", "All languages"], ...Object.entries(card.setup.languageNames)];
    fill(
      this.pickers,
      el("bdi", { class: "reviewer" }, card.setup.reviewer),
      criteria.length > 1 && select("Criterion", criteria, card.criterion.name, (name) => card.open(name, card.language)),
      select("Language", languages, card.language ?? "", (tag) => card.open(card.criterion.name, tag || null)),
    );
  }

  drawControls() {
    const { card } = this;
    const { criterion } = card;
    const option = (type, value, key, change, title, ...text) =>
      el(
        "label",
        { title, onclick: (event) => event.detail > 0 && setTimeout(() => this.dropFocus()) },
        el("input", { type, name: type, value, onchange: change }),
        kbd(key),
        text,
      );
    const values = criterion.values.map((value, index) =>
      option("radio", value, digitFor(criterion, index), () => card.pick(value), null, [
        el("strong", {}, inWords(value)),
        el("span", { class: "quiet" }, criterion.meanings[value]),
      ]),
    );
    const stages = Object.entries(STAGE_TITLES).map(([stage, title]) => {
      const causes = card.causes.filter((cause) => cause.stage === stage);
      const chips = causes.map(({ key, letter, description, title }) =>
        option("checkbox", key, letter, () => card.toggleCause(key), description, title),
      );
      return causes.length > 0 && el("fieldset", { class: "causes" }, el("legend", {}, `${title} causes`), chips);
    });
    this.saveButton = el("button", { class: "primary", onclick: onPress(() => card.save()) }, "Save", kbd("Enter"));
    this.skipButton = el("button", { onclick: onPress(() => card.skip()) }, "Skip", kbd("K"));
    fill(
      this.controls,
      el(
        "div",
        { class: "choices" },
        el("h2", { dir: "auto" }, criterion.asks),
        criterion.rubric && el("p", { class: "rubric quiet", dir: "auto" }, criterion.rubric),
        el("fieldset", { class: `values ${criterion.kind}`, "aria-label": criterion.asks }, values),
        stages,
      ),
      this.note,
      el("div", { class: "actions" }, this.saveButton, this.skipButton),
    );
  }

  dropFocus() {
    this.root.getRootNode().activeElement?.blur();
  }

  drawItem() {
    const { current: item, criterion } = this.card;
    this.root.classList.toggle("idle", !item);
    this.item.dataset.item = item?.id ?? "";
    this.scroller = this.reference = null;
    if (!item) {
      fill(this.item, this.emptyQueue());
    } else {
      const isRated = criterion.shows.includes("reference");
      if (item.reference && !isRated) {
        const text = textBlock(item.reference, item.direction, item.language);
        this.reference = el("details", { class: "reference" }, el("summary", {}, "Reference answer", kbd("O")), text);
      }
      const passages = item.contexts.length ? passageList(item) : el("p", { class: "quiet" }, "None were retrieved.");
      if (criterion.shows.includes("contexts")) {
        this.scroller = el("div", { class: "scroller", tabindex: 0, role: "region", "aria-label": "Passages" }, passages);
      }
      const top = el(
        "div",
        { class: "asked" },
        itemField(`Question · ${item.language_name}`, item.question, item, "question"),
        answerFields(item),
        isRated && itemField("Reference", item.reference ?? "", item, "answer"),
      );
      const heading = el("h3", { class: item.context_direction }, `Passages · ${item.contexts.length}`, el("span", {}, "Space or ↑ ↓ to scroll"));
      fill(this.item, top, this.scroller && [heading, this.scroller], this.reference);
    }
    // In a narrow window the controls are under the item, and the next one would open out of sight.
    if (this.root.isConnected && this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
    this.note.value = this.card.draft.note;
    this.drawDraft();
  }

  emptyQueue() {
    const { card } = this;
    const { size, done } = card.counts;
    if (card.isLoading) return el("p", { class: "empty quiet" }, "Fetching the next items…");
    const elsewhere = size - done - card.ownSkips;
    const again = onPress(() => card.open(card.criterion.name, card.language, true));
    return el(
      "div",
      { class: "empty" },
      el("h2", {}, size === done ? "This queue is done." : "Nothing more is waiting for you."),
      elsewhere > 0 && el("p", {}, `Left for other reviewers, or open in their browsers: ${elsewhere}.`),
      card.ownSkips > 0 && el("button", { onclick: again }, `Go back to what you skipped (${card.ownSkips})`),
      el("p", {}, el("a", { href: "/agreement" }, "See the agreement"), ", or draw more with miyar sample."),
    );
  }

  drawDraft() {
    const { draft, current } = this.card;
    for (const input of this.controls.querySelectorAll("input")) {
      input.checked = input.type === "radio" ? input.value === draft.value : draft.causes.includes(input.value);
    }
    this.controls.inert = !current;
    this.saveButton.disabled = draft.value === null;
    // The reference helps to name a cause. Seen first, it would sway a label that rests on the passages.
    if (this.reference) this.reference.hidden = draft.value === null;
  }

  drawStatus() {
    const { card } = this;
    const { size, done } = card.counts;
    fill(
      this.progress,
      el("progress", { max: size || 1, value: done, "aria-label": "Progress" }),
      el("bdi", { dir: "ltr" }, `${done} of ${size} labelled`),
    );
    const waiting = card.outbox.labels.length;
    const kept = waiting ? ` Kept in this browser until it is saved: ${waiting}.` : "";
    this.saving.classList.toggle("trouble", Boolean(card.trouble));
    fill(this.saving, card.trouble ? card.trouble + kept : waiting ? "Saving…" : "All saved");
  }

  drawLast() {
    const { last } = this.card;
    this.last.dataset.agrees = last?.said?.agrees ?? "";
    if (!last) {
      fill(this.last, el("p", { class: "quiet" }, "A digit picks a value, letters add causes, and Enter saves. The verdict shows here afterwards."));
      return;
    }
    const { item, label, said } = last;
    const yours = label.value === null ? "You skipped the last item." : `Last item: you said ${inWords(label.value)}.`;
    const relation = { true: "✓ The judge agrees", false: "≠ The judge disagrees", null: "The judge" }[said?.agrees];
    fill(
      this.last,
      el(
        "div",
        { class: "summary" },
        el("span", {}, yours),
        last.canUndo && el("button", { onclick: onPress(() => this.card.undo()) }, "Undo", kbd("U")),
        said && el("strong", {}, `${relation}: `, el("bdi", {}, said.judge), ` said ${verdictInWords(said)}.`),
      ),
      said && reasonBlock(said, item),
    );
  }

  // In reading order: a long answer to its end, then the passages.
  scroll(screens) {
    const panes = [this.item.firstElementChild, this.scroller].filter(Boolean);
    for (const pane of screens > 0 ? panes : panes.reverse()) {
      const before = pane.scrollTop;
      pane.scrollBy({ top: screens * pane.clientHeight });
      if (pane.scrollTop !== before) return;
    }
  }

  toggleReference() {
    if (this.reference && !this.reference.hidden) this.reference.open = !this.reference.open;
  }
}
