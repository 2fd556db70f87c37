// Building elements, and showing an item's text. Strings always become text nodes, never markup.

function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter((child) => child || child === 0));
  return element;
}

const RIGHT_TO_LEFT_LETTERS =
  /(?=\p{L})[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}\p{sc=Hanifi_Rohingya}]/gu;

// The item's language decides, since dir="auto" and counting letters both get "Ragas או DeepEval?" wrong.
// A line with no right-to-left letter, such as code, stays left to right in any language.
function lineDirection(line, languageDirection) {
  const rest = line.replace(RIGHT_TO_LEFT_LETTERS, "");
  if (rest.length === line.length) return "ltr";
  return languageDirection === "ltr" && /\p{L}/u.test(rest) ? "ltr" : "rtl";
}

function textBlock(text, direction, language, className = "") {
  const lines = text.split(/\r\n|\r|\n/).map((line) => el("p", { dir: lineDirection(line, direction) }, line));
  return el("div", { class: `text ${className}`, lang: language }, lines);
}

function itemField(title, text, item, className) {
  const body = text.trim() ? textBlock(text, item.direction, item.language) : el("p", { class: "quiet" }, "Empty.");
  return el("section", { class: `field ${className}` }, el("h3", { class: item.direction }, title), body);
}

function answerFields(item) {
  if (item.answer === null) return null;
  if (item.answer_b === null) return itemField("Answer", item.answer, item, "answer");
  return el(
    "div",
    { class: "pair" },
    itemField("Answer A", item.answer, item, "answer"),
    itemField("Answer B", item.answer_b, item, "answer"),
  );
}

function passageList(item) {
  const entries = item.contexts.map((passage, index) =>
    el(
      "li",
      { dir: lineDirection(passage, item.context_direction) },
      el("bdi", { class: "number", dir: "ltr" }, index + 1),
      textBlock(passage, item.context_direction, item.context_language),
    ),
  );
  return el("ol", { class: "passages" }, entries);
}

function inWords(key) {
  return key.replaceAll("_", " ");
}

function verdictInWords(said) {
  const verdict = { a: "answer A", b: "answer B" }[said.verdict] ?? said.verdict;
  return said.score === null ? verdict : `${verdict} (${said.score})`;
}

// A judge may give its reason in any language, so each line goes by its own letters.
function reasonBlock(said, item) {
  const reason = [said.error, said.reason].filter(Boolean).join("\n");
  const isMostlyRightToLeft = (line) => 2 * (line.match(RIGHT_TO_LEFT_LETTERS)?.length ?? 0) > line.length / 2;
  const lines = reason.split(/\r\n|\r|\n/).filter((line) => line.trim());
  const blocks = lines.map((line) => textBlock(line, isMostlyRightToLeft(line) ? "rtl" : "ltr", item.language));
  return el("div", { class: "reason" }, blocks);
}
