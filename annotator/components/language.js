// Tells the server the interface's language, which the browser keeps, and offers a choice of it where asked.

import { el, fill } from "./dom.js";
import { CHOSEN, chooseLanguage, chosenLanguage, languageName } from "./words.js";

export default function ({ data, parentElement, setStateValue }) {
  const tell = () => {
    const tag = chosenLanguage(data.tags) ?? "en";
    if (tag !== data.tag) setStateValue("tag", tag);
  };
  const page = (parentElement.page ??= parentElement.appendChild(el("div", { class: "miyar" })));
  const options = data.tags.map((tag) => el("option", { value: tag, selected: tag === data.tag }, languageName(tag, tag)));
  fill(page, data.label && el("select", { "aria-label": data.label, onchange: ({ target }) => chooseLanguage(target.value) }, options));
  window.addEventListener(CHOSEN, tell);
  tell();
  return () => window.removeEventListener(CHOSEN, tell);
}
