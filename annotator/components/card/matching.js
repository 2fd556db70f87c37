// Finding things in Hebrew, Arabic and Persian text, however it is spelt. Spans are in UTF-16 units.

const ZWNJ = "\u200c";
const MOST_HITS = 500;
const pairs = (from, to) => [...from].map((letter, index) => [letter, to[index]]);
const SAME_LETTERS = new Map([
  ...pairs("يىےكةەہٱ", "یییکههها"),
  ...pairs("ךםןףץ", "כמנפצ"),
  ...pairs("׳’‘״“”־–٫٬،؟", "'''\"\"\"--.,,?"),
  ...pairs("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "01234567890123456789"),
]);

// Drops case, vowel marks, hamza, tatweel and invisible marks other than ZWNJ.
function fold(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(/(?!\u200c)[\p{Mn}\p{Cf}\u0640]/gu, "");
  return bare.replace(/[^\0-\x7f]/g, (letter) => SAME_LETTERS.get(letter) ?? letter);
}

// A space may stand for a ZWNJ, and a ZWNJ for a space or for nothing.
function queryPattern(query) {
  const letters = [...fold(query).trim().replace(/\s+/g, " ")];
  const part = (letter) => (letter === " " ? `[\\s${ZWNJ}]+` : letter === ZWNJ ? "\\s?" : `\\u{${letter.codePointAt(0).toString(16)}}`);
  return letters.some((letter) => letter !== ZWNJ) && new RegExp(letters.map(part).join(`${ZWNJ}*`), "gu");
}

export function search(query, passages) {
  const pattern = queryPattern(query);
  if (!pattern) return [];
  const hits = passages.flatMap((text, passage) => {
    let folded = "";
    const sources = [];
    for (const { 0: letter, index } of text.matchAll(/.\p{Mn}*/gsu)) {
      folded += fold(letter);
      while (sources.length < folded.length) sources.push({ start: index, end: index + letter.length });
    }
    const span = ({ 0: hit, index }) => ({ passage, start: sources[index].start, end: sources[index + hit.length - 1].end });
    return [...folded.matchAll(pattern)].map(span);
  });
  return hits.slice(0, MOST_HITS);
}

// A full stop after a list's number ends no sentence.
export function sentences(text, language) {
  const found = [];
  let start = null;
  for (const { segment, index } of new Intl.Segmenter(language, { granularity: "sentence" }).segment(text)) {
    if (!segment.trim()) continue;
    start ??= index + segment.search(/\S/);
    const end = index + segment.trimEnd().length;
    if (/^\s*\p{Nd}{1,2}\. +$/u.test(segment) && text.slice(end).trim()) continue;
    found.push({ start, end });
    start = null;
  }
  return found;
}

const TERM = /\p{Nd}+(?:[.,:٫٬]\p{Nd}+)*|\p{L}(?:[\p{L}\p{M}\u200c\u200d]|["'׳״](?=\p{sc=Hebrew}))*/gu;
const PREFIX = /^(?:[ובהלמשכ]{1,3}|[وف]?(?:[بک]?ال|لل|[بل])?|ن?می)$/;
const SUFFIX = /(?:ימ|ות|ה|ת|ات|ون|ین|های{0,2}|ان|یه|ا|ه|ی|e?s|ed|ing)$/;
const LEAST_STEM = 3;
const COMMON_WORDS = new Set(
  fold(`the and for are was were with that this from has have had not you your can what when where which who how does did its
    של את על עם הוא היא הם אבל אשר היה זאת אין כדי האם איך מתי איפה כמה למה אפשר ניתן יותר לפי וגם בכל לכל
    على إلى هذا هذه ذلك التي الذي كان كانت متى أين كيف ماذا لماذا يمكن بين حتى عند وفي وهو وهي تعرف معنى يعني
    است این برای های بود شده دارد چیست کدام کجا چند چندمین چرا چگونه چقدر آیا کند کرد میشود میکند باشد خود نیز کسی چیزی
    شود کنند میکنند توسط آنها`).split(/\s+/),
);

const NEGATION = new RegExp(fold(
  "^(?:not?|never|cannot|without|except|[וש]?(?:לא|אין|אינ[והםן]|בלי|ללא|למעט|אסור)|[وف]?(?:لا|لم|لن|ليست?|غير|دون|بدون)|نیست.*|نمی.*|ندار.+|نشد.*|نبود.*|نخواه.+|نباید|هیچ|جز)$",
));
const NEGATION_REACH = 2;

// These languages join "the", "and" and "in" to a word, so a word also stands for what is left without them.
function stemsOf(word) {
  const bare = [0, 1, 2, 3, 4].filter((cut) => cut === 0 || PREFIX.test(word.slice(0, cut))).map((cut) => word.slice(cut));
  return [...bare, ...bare.map((each) => each.replace(SUFFIX, ""))].filter((stem) => stem.length >= LEAST_STEM);
}

function termsOf(text) {
  return [...text.matchAll(TERM)].map(({ 0: typed, index }) => {
    const word = fold(typed).replaceAll(ZWNJ, "");
    const isNumber = /^\p{Nd}/u.test(word);
    const stems = isNumber ? [word.replace(/,(?=\d{3}(?!\d))/g, "")] : COMMON_WORDS.has(word) ? [] : stemsOf(word);
    return { start: index, end: index + typed.length, typed, word, stems, isNumber };
  });
}

// Neighbouring words, of which one at least is worth looking for. A name's short words count only this way.
function phrasesOf(terms) {
  const neighbours = terms.slice(1).map((term, index) => [terms[index], term]);
  return new Set(neighbours.filter((two) => two.some(({ stems }) => stems.length)).map(([one, next]) => `${one.word} ${next.word}`));
}

// Gives a function from a sentence to what each passage shares with it, and to its numbers and words that none has.
export function sharingWith(passages) {
  const termsByPassage = passages.map(termsOf);
  const phrasesByPassage = termsByPassage.map(phrasesOf);
  return (sentence) => {
    const inOrder = termsOf(sentence);
    const sought = [...new Map(inOrder.map((term) => [term.word, term])).values()];
    const phrases = [...phrasesOf(inOrder)];
    const stems = new Set(sought.flatMap((term) => term.stems));
    const shares = termsByPassage.map((terms, index) => {
      const spans = terms.filter((term) => term.stems.some((stem) => stems.has(stem)));
      const held = new Set(spans.flatMap((term) => term.stems));
      const words = sought.filter((term) => term.stems.some((stem) => held.has(stem)));
      // Marks draw the eye to the words that agree, and past the one that turns them round.
      const isNearShared = (at) => terms.slice(Math.max(at - NEGATION_REACH, 0), at + NEGATION_REACH + 1).some((term) => spans.includes(term));
      const negations = terms.filter((term, at) => NEGATION.test(term.word) && isNearShared(at));
      return { spans, negations, count: words.length, parts: [...words, ...phrases.filter((phrase) => phrasesByPassage[index].has(phrase))] };
    });
    const holders = new Map([...sought, ...phrases].map((part) => [part, shares.filter(({ parts }) => parts.includes(part)).length]));
    // A word that every passage has says little about which one to read.
    const weight = (parts) => parts.reduce((sum, part) => sum + Math.log(1 + passages.length / holders.get(part)), 0);
    const lost = sought.filter((term) => term.stems.length && !holders.get(term));
    return {
      passages: shares.map(({ parts, ...share }, index) => ({ index, ...share, weight: weight(parts) })),
      lostNumbers: lost.filter((term) => term.isNumber).map(({ typed }) => typed),
      lostWords: lost.filter((term) => !term.isNumber).map(({ typed }) => typed),
    };
  };
}
