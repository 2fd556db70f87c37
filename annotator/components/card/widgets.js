// The card's small controls. After a click the focus goes back to the page, so that Enter saves and presses nothing.

import { el } from "../dom.js";

export function kbd(key) {
  return key && el("kbd", { "aria-hidden": "true", dir: "ltr" }, key);
}

export function button(title, key, action, properties = {}) {
  const onclick = (event) => {
    if (event.detail > 0) event.currentTarget.blur();
    action();
  };
  return el("button", { type: "button", "aria-keyshortcuts": key, ...properties, onclick }, title, kbd(key));
}

export function picker(label, options, chosen, choose) {
  const onchange = ({ target }) => {
    target.blur();
    choose(target.value);
  };
  const entries = options.map(([value, title]) => el("option", { value, selected: value === chosen }, title));
  return el("select", { "aria-label": label, title: label, onchange }, entries);
}

// A radio button or a checkbox, with its key, its title and its line of explanation.
export function choice(input, key, title, explanation) {
  const box = el("input", { ...input, onclick: (event) => event.detail > 0 && box.blur() });
  const line = explanation && el("bdi", { class: "quiet" }, explanation);
  return el("label", { class: "choice" }, box, key !== title && kbd(key), el("span", {}, el("bdi", { class: "title" }, title), " ", line));
}
