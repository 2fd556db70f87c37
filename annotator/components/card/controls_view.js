// The values, causes, flags and note, and the buttons that end an item.

import { lineDirection } from "../direction.js";
import { el, fill, quiet } from "../dom.js";
import { t, titleOf, valueName } from "../words.js";
import { digitFor, FLAG_KEYS } from "./keys.js";
import { button, choice } from "./widgets.js";

export function criterionValueName(criterion, value) {
  return valueName(value, { answer_b: criterion.kind === "preference" ? "" : null });
}

export function meaningOf(criterion, value) {
  return Object.hasOwn(criterion.meanings, value) && t(criterion.meanings[value]);
}

function saveTitle(task) {
  if (task?.practises) return task.feedback ? t("Next") : t("Check");
  return task?.adjudicates ? t("Save the ruling") : t("Save");
}

export class ControlsView {
  constructor(card) {
    this.card = card;
    this.root = el("div", { class: "controls" });
    this.note = el("textarea", {
      rows: 1,
      "aria-label": t("Note"),
      placeholder: t("Note (N to write, Esc to leave)"),
      oninput: () => card.edit({ note: this.note.value }),
    });
  }

  draw() {
    const { card } = this;
    const { criterion, task } = card;
    this.root.inert = !task;
    this.note.value = card.entered.note;
    // Practice keeps no note, so it asks for none.
    this.note.hidden = Boolean(task?.practises);
    const isWhole = task?.item.is_whole_conversation;
    // From item to item they stay as they are, and keep their place if scrolled.
    const state = JSON.stringify([criterion.name, card.causes.map(({ key }) => key), ...[task?.said, task?.own, task?.adjudicates, task?.practises, task?.feedback, isWhole].map(Boolean)]);
    if (state === this.state) return;
    this.state = state;
    const values = criterion.values.map((value, index) => {
      const input = { type: "radio", name: "value", value, onchange: () => card.edit({ value }) };
      return choice(input, digitFor(criterion, index), criterionValueName(criterion, value), meaningOf(criterion, value));
    });
    const flags = !task?.practises && Object.entries(FLAG_KEYS).map(([flag, key]) => this.checkbox("flags", flag, key));
    this.saveButton = button(saveTitle(task), "Enter", () => card.save(), { class: "primary" });
    const other = task?.own ? button(t("Cancel"), "Esc", () => card.dropCorrection()) : !task?.practises && button(t("Skip"), "K", () => card.view.dialogs.skip());
    const asks = t(criterion.asks);
    fill(
      this.root,
      el("div", { class: "verdict" }, el("h2", {}, el("bdi", {}, asks)), isWhole && quiet(t("Give one label to the whole conversation.")), el("fieldset", { class: "values", "data-kind": criterion.kind, "aria-label": asks, disabled: Boolean(task?.feedback) }, values)),
      el("div", { class: "causes", inert: Boolean(task?.feedback) }, this.causeGroups()),
      el("div", { class: "ending" }, el("fieldset", { class: "flags", "aria-label": t("Flags") }, flags), this.note, el("div", { class: "actions" }, this.saveButton, other)),
    );
  }

  causeGroups() {
    const stages = { judge: t("Why the judge erred"), retrieval: t("Retrieval causes"), generation: t("Generation causes"), data: t("Data causes") };
    return Object.entries(stages).map(([stage, title]) => {
      const causes = this.card.causes.filter((cause) => cause.stage === stage);
      const boxes = causes.map(({ key, press, description }) => this.checkbox("causes", key, press, t(description)));
      return causes.length > 0 && el("fieldset", {}, el("legend", {}, title), boxes);
    });
  }

  checkbox(list, key, press, explanation) {
    const onchange = () => (list === "flags" ? this.card.flag(key) : this.card.toggle(list, key));
    const input = { type: "checkbox", name: list, value: key, onchange };
    return choice(input, press, titleOf(key), explanation);
  }

  drawDraft() {
    const { entered } = this.card;
    for (const input of this.root.querySelectorAll("input")) {
      const isChecked = input.type === "radio" ? input.value === entered.value : entered[input.name].includes(input.value);
      const isNew = isChecked && !input.checked;
      input.checked = isChecked;
      if (isNew && input.name === "causes") input.scrollIntoView({ block: "nearest" });
    }
    this.note.dir = entered.note ? lineDirection(entered.note, this.card.task?.item.direction) : "";
    this.saveButton.disabled = entered.value === null;
  }
}
