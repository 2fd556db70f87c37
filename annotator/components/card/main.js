// The Review and Disputes pages: picks the interface's language, asks who is there, and starts the card.

import { el, fill, nameInput, quiet } from "../dom.js";
import { chooseLanguage, chosenLanguage, languageName, speak, spoken, t } from "../words.js";
import { Card } from "./card.js";
import { picker } from "./widgets.js";

class Page {
  constructor(setup) {
    this.setup = setup;
    this.root = el("div", { class: "miyar" });
    this.start(chosenLanguage(setup.catalogues.map(({ tag }) => tag)));
  }

  start(language) {
    const { setup, root } = this;
    speak(setup.catalogues.find(({ tag }) => tag === language));
    Object.assign(root, { lang: spoken().tag, dir: spoken().direction });
    const names = setup.catalogues.map(({ tag }) => [tag, languageName(tag, tag)]);
    const languages = picker(t("Language of the interface"), names, spoken().tag, (tag) => {
      chooseLanguage(tag);
      this.start(tag);
    });
    if (this.card) this.card.redraw(languages);
    else if (setup.criteria.length && setup.reviewer) this.card = new Card(setup, languages);
    fill(root, this.card?.view.root ?? el("div", { class: "welcome" }, setup.criteria.length ? nameForm(setup) : nothingQueued(setup), languages));
  }

  close() {
    this.card?.close();
    this.card?.leave();
    this.root.remove();
  }
}

function nameForm({ longestName, verdicts, disputes, notices }) {
  const name = nameInput(longestName);
  requestAnimationFrame(() => name.focus());
  return el(
    "form",
    {},
    el("h1", {}, t("Who is reviewing?")),
    verdicts === "after" && !disputes && quiet(t("You see the judge's verdict only after you have given yours.")),
    el("label", {}, t("Your name"), name),
    el("button", { class: "primary" }, t("Start")),
    notices.map((notice) => quiet(el("bdi", {}, t(notice)))),
  );
}

function nothingQueued({ leads }) {
  const hint = leads
    ? t("On the {page} page, upload a judge's verdicts and draw the queue.", { page: "Import" })
    : t("Your lead queues the items. Reload this page once they have.");
  return [el("h1", {}, t("Nothing is queued yet.")), quiet(hint)];
}

// Streamlit runs this again on each rerun. The page starts over only if its setup has changed.
export default function ({ data, parentElement }) {
  const signature = JSON.stringify(data);
  if (parentElement.page?.signature !== signature || !parentElement.page.root.parentNode) {
    parentElement.page?.close();
    parentElement.page = Object.assign(new Page(data), { signature });
    parentElement.append(parentElement.page.root);
  }
  const { page } = parentElement;
  return () => page.close();
}
