// Building elements. Strings always become text nodes, never markup.

export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export function quiet(...content) {
  return el("p", { class: "quiet" }, content);
}

// Isolates each run of right-to-left words, so that a list of names keeps its order.
const RIGHT_TO_LEFT = /([\u0590-\u08ff](?:[\u0590-\u08ff\u200c _-]*[\u0590-\u08ff])?)/;
export const inOrder = (text) => text.split(RIGHT_TO_LEFT).map((part, index) => (index % 2 ? el("bdi", {}, part) : part));

// Its form puts the name into the page's address, which keeps it over a reload.
export function nameInput(longestName) {
  return el("input", { type: "text", name: "reviewer", dir: "auto", required: true, maxlength: longestName });
}

// The rest of the address goes with it, since that holds what was chosen on the page.
export function nameForm(longestName, action) {
  const kept = el("span", { hidden: true });
  const keep = () => fill(kept, [...new URLSearchParams(location.search)].filter(([name]) => name !== "reviewer").map(([name, value]) => el("input", { type: "hidden", name, value })));
  const why = quiet("miyar notes who has seen these verdicts, since their later labels on these items are not blind.");
  return el("form", { class: "viewer", onsubmit: keep }, kept, el("label", {}, "Your name ", nameInput(longestName)), el("button", {}, action), why);
}

// For a page whose choice is not all in its address. The form loads the page afresh, so it takes the choice along.
export function nameFormWithChoice({ longestName, choice }) {
  const kept = Object.entries(choice).map(([name, value]) => el("input", { type: "hidden", name, value }));
  return el("form", { class: "viewer" }, kept, el("label", {}, "To see them, give your name ", nameInput(longestName)), el("button", {}, "Continue"));
}

// A browser may refuse storage, or have none left.
export function inStorage(action) {
  try {
    return action(window.localStorage);
  } catch {
    return null;
  }
}

// A page or a route of the app, which a proxy may serve under a path. This script is two folders below that.
export function appAddress(path) {
  return new URL(`../../${path}`, import.meta.url).href;
}
