// Which way a line of mixed text runs, and which of its parts keep an order of their own.

const RIGHT_TO_LEFT = /(?=\p{L})[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}\p{sc=Hanifi_Rohingya}]/u;
const WORD = /\p{L}[\p{L}\p{M}\u200c]*/gu;
// A mark between two letters is no quotation mark: it stands in ש"ח and in "don't".
const QUOTATION = /(?<!\p{L})(?:"[^"]+"|'[^']+'|[“„][^“”]+[”“]|‘[^‘’]+’|«[^«»]+»|`[^`]+`)(?!\p{L})/gu;
const ASIDE = /\([^()]*\)|https?:\/\/\S+|[\w.+-]{1,64}@[\w.-]+/g;

const DIGIT = String.raw`\p{Nd}`;
const NUMBERS = [
  // A telephone number, a date or a serial number, a number in groups, and a negative one.
  String.raw`(?:\+|\(\+?(?=${DIGIT}+\))|[0٠۰])${DIGIT}(?:[ \u00a0()-]{0,2}${DIGIT}){5,14}`,
  String.raw`${DIGIT}+(?:-${DIGIT}+){2,}`,
  String.raw`${DIGIT}{1,4}(?:[ \u00a0]${DIGIT}{3,4}){2,}`,
  String.raw`(?<=[\p{L}:] |\()[-−]${DIGIT}+(?:[.,٫]${DIGIT}+)?`,
];
// After a Latin word, the browser keeps a number in order by itself, as part of that word's run.
const NUMBER = new RegExp(String.raw`(?=[-−+(${DIGIT}])(?<!${DIGIT}[.,:/]?|\p{sc=Latin}\P{L}{0,40})(?:${NUMBERS.join("|")})(?![.,:/]?${DIGIT})`, "gu");

const isRightToLeft = (text) => RIGHT_TO_LEFT.test(text);
const isLowerCase = (word) => word === word.toLowerCase();
const isAcronym = (word) => word.length > 1 && word === word.toUpperCase() && !isLowerCase(word);

// The line's own words vote, and what it quotes does not. Its first letter would get "GPT טעה" wrong, and a count of
// letters "Ragas או DeepEval?". `expected` is the direction of the item's language.
export function lineDirection(line, expected) {
  if (!isRightToLeft(line)) return "ltr";
  const words = line.replace(QUOTATION, " ").replace(ASIDE, " ").match(WORD) ?? [];
  if (!words.length) return "rtl";
  const expectsLeft = expected === "ltr";
  const firstRight = words.findIndex(isRightToLeft);
  // "The claim" opens an English sentence. "Visual Studio" and "pip install" may well open a Hebrew one.
  const opening = firstRight < 0 ? words : words.slice(0, firstRight);
  const opensLeft = opening.length > 1 && !isLowerCase(opening[0]) && isLowerCase(opening.at(-1));
  // Right-to-left text is full of Latin names, so there they have no vote.
  const votesLeft = (word) => !isRightToLeft(word) && (expectsLeft || opensLeft ? !isAcronym(word) : isLowerCase(word));
  const weight = (count, isExpected, opens) => count * (isExpected ? 2 : 1) * (opens ? 3 : 1);
  const left = weight(words.filter(votesLeft).length, expectsLeft, opensLeft);
  const right = weight(words.filter(isRightToLeft).length, !expectsLeft, firstRight === 0);
  return left > right || (left === right && expectsLeft) ? "ltr" : "rtl";
}

// The parts of a line that the browser would put out of order, as {start, end, direction, isNumber}: quotations that
// run the other way, and numbers of several groups. A number in such a quotation is found by asking again about that.
export function isolatedParts(line, direction) {
  const quotations = [...line.matchAll(QUOTATION)]
    .map(({ index, 0: quoted }) => ({ start: index + 1, end: index + quoted.length - 1, direction: lineDirection(quoted.slice(1, -1), direction) }))
    .filter((part) => part.direction !== direction && /\p{L}/u.test(line.slice(part.start, part.end)));
  const numbers = [...line.matchAll(NUMBER)]
    .map(({ index, 0: number }) => ({ start: index, end: index + number.length, direction: "ltr", isNumber: true }))
    .filter(({ start }) => !quotations.some((part) => part.start <= start && start < part.end));
  return [...quotations, ...numbers].sort((one, other) => one.start - other.start);
}
