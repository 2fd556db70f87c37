// An item's language as a reviewer corrects it: what they have chosen, and the dialog to choose in.

import { el, fill, quiet } from "../dom.js";
import { openingOf, textBlock } from "../text.js";
import { languageName, t } from "../words.js";
import { button, choice } from "./widgets.js";

export const WRONG_LANGUAGE = "wrong_language";
export const UNKNOWN = "und";
// Streamlit keeps R and C for itself.
const KEYS = { language: [..."1234567890"], context_language: [..."ASDFGHJ"] };

export function offersLanguages(task) {
  return Object.keys(task?.languages ?? {}).length > 0;
}

// As the server will store it: passages follow the question, unless they were found or chosen to differ.
export function inChosenLanguage(item, languages, entered) {
  const offered = (tag) => (Object.hasOwn(languages, tag) ? tag : null);
  const language = offered(entered.language) ?? item.language;
  const ofPassages = offered(entered.context_language);
  if (language === UNKNOWN || !(offered(entered.language) || ofPassages)) return item;
  const context_language = ofPassages ?? (item.context_language === item.language ? language : item.context_language);
  return { ...item, language, direction: languages[language], context_language, context_direction: languages[context_language], detected: false };
}

// A choice shows at once, and is saved with the label or the skip. `isSkipping` says that the skip dialog led here.
export function openLanguageDialog(card, isSkipping) {
  const { task, view: { dialogs } } = card;
  const tags = Object.keys(task.languages);
  const keys = {};
  const openings = { language: el("div", { class: "opening" }), context_language: el("div", { class: "opening" }) };
  const group = (field, title) => {
    const options = tags.map((value, index) => {
      const option = choice({ type: "radio", name: field, value }, KEYS[field][index], languageName(value));
      const input = option.querySelector("input");
      // A click, since picking the detected language changes nothing here and still confirms it.
      input.addEventListener("click", () => {
        card.chooseLanguage({ [field]: value });
        draw();
      });
      if (KEYS[field][index]) keys[KEYS[field][index]] = () => input.click();
      return option;
    });
    return el("fieldset", { class: "values" }, el("legend", {}, title), openings[field], options);
  };
  const { contexts } = task.item;
  const groups = el("div", { class: "groups" }, group("language", t("Question")), contexts.length > 0 && group("context_language", t("Passages")));

  const close = () => dialogs.root.close();
  const handOver = () => card.hasMovedLanguage && card.skip(WRONG_LANGUAGE);
  const onlyFlag = () => {
    card.chooseLanguage({ language: null, context_language: null });
    if (isSkipping) return card.skip(WRONG_LANGUAGE);
    card.toggle("flags", WRONG_LANGUAGE);
    close();
  };
  const handing = card.canSkip && button(t("Hand it over"), isSkipping ? "Enter" : "K", handOver, { class: isSkipping && "primary" });
  const draw = () => {
    const { item } = task;
    fill(openings.language, textBlock(openingOf(item), item.direction, item.language));
    fill(openings.context_language, textBlock(contexts.join("\n"), item.context_direction, item.context_language));
    for (const input of groups.querySelectorAll("input")) input.checked = input.value === item[input.name];
    // Passages have a language of their own only beside a question that has one.
    if (contexts.length) groups.lastChild.disabled = item.language === UNKNOWN;
    if (handing) handing.disabled = !card.hasMovedLanguage;
  };
  draw();
  dialogs.open(
    "language",
    t("Which language is it in?"),
    { ...keys, Enter: isSkipping ? handOver : close, K: handOver, L: onlyFlag },
    groups,
    quiet(t("Your choice is saved with your label."), " ", handing && t("If you do not read that language, hand the item over to someone who does.")),
    el("div", { class: "actions" }, !isSkipping && button(t("Done"), "Enter", close, { class: "primary" }), handing, button(t("None of these"), "L", onlyFlag)),
  );
}
