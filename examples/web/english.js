// Writes typed English out as plain words: accents, abbreviations, numbers and signs.

const SMALL = `zero one two three four five six seven eight nine ten eleven twelve thirteen
  fourteen fifteen sixteen seventeen eighteen nineteen`.split(/\s+/);
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const SCALES = [[1e12, "trillion"], [1e9, "billion"], [1e6, "million"], [1e3, "thousand"], [100, "hundred"]];
const ORDINALS = { one: "first", two: "second", three: "third", five: "fifth", eight: "eighth", nine: "ninth", twelve: "twelfth" };
const CURRENCIES = {
  $: ["dollar", "dollars", "cent", "cents"],
  "£": ["pound", "pounds", "penny", "pence"],
  "€": ["euro", "euros", "cent", "cents"],
};
const SIGNS = {
  "%": "percent", "&": "and", "+": "plus", "−": "minus", "×": "times", "=": "equals", "@": "at", "/": "slash",
  "°": "degrees", $: "dollars", "£": "pounds", "€": "euros",
};
const TITLES = { Mr: "mister", Mrs: "missus", Ms: "miz", Dr: "doctor", Prof: "professor", St: "saint" };
const ABBREVIATIONS = { "e.g.": "for example", "i.e.": "that is", "etc.": "et cetera", "vs.": "versus" };
// Unicode does not decompose these into a plain letter and an accent.
const LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "th", þ: "th", ı: "i" };

const NUMBER = String.raw`(\d{1,3}(?:,\d{3})+(?!\d)|\d+)((?:\.\d+)*)`;
const MONEY = new RegExp(String.raw`([$£€])${NUMBER}( (?:thousand|[mb]illion|trillion)\b)?`, "g");
const FIGURE = new RegExp(String.raw`${NUMBER}(?:(st|nd|rd|th|'?s)\b)?`, "gi");

/** Return a paragraph in words. A character that has no reading here is left in it. */
export function writeOut(paragraph) {
  const isAllCapitals = !/[a-z]/.test(paragraph) && /[A-Z]{3}/.test(paragraph);
  return plain(paragraph)
    .replace(/\b(Mr|Mrs|Ms|Dr|Prof|St)\b\.?(?= [A-Z])/g, (_, title) => TITLES[title])
    .replace(/\b(?:etc|vs|(?:[A-Za-z]\.)+[A-Za-z])\./g, abbreviation)
    .replace(/\bNo\.(?= ?\d)/g, "number")
    .replace(/\b(?:US|UN|AI|ID)\b/g, (name) => (isAllCapitals ? name : letters(name)))
    .replace(/(?<=\d ?)[ap]m\b/gi, (name) => ` ${letters(name)}`)
    .replace(/(?<=[A-Za-z])\.(?=[a-z])/g, " dot ")
    .replace(/(?<![^ (])-(?=[$£€.]?\d)/g, "minus ")
    .replace(/(?<![\w.])\.(?=\d)/g, "0.")
    .replace(/--+|(?<!\S)-(?!\S)|(?<=\d)-(?=\d)/g, "—")
    .replace(/\b([01]?\d|2[0-3]):([0-5]\d)\b/g, (_, hour, minute) => pair(+hour, +minute, "o'clock"))
    .replace(MONEY, money)
    .replace(FIGURE, figure)
    .replace(/\W/g, (sign) => (SIGNS[sign] ? ` ${SIGNS[sign]} ` : sign));
}

function plain(text) {
  return text
    .replace(/[\s\u200b]+/g, " ")
    .replace(/[\p{Cf}\p{Variation_Selector}]/gu, "")
    .replace(/[‘’‚ʼ´`]/g, "'")
    .replace(/[“”„«»]/g, '"')
    .replace(/[‐‑]/g, "-")
    .replace(/\p{Script=Latin}\p{M}*/gu, (letter) => {
      const bare = letter.normalize("NFKD").replace(/\p{M}/gu, "");
      return LETTERS[bare.toLowerCase()] ?? bare;
    })
    .trim();
}

function abbreviation(dotted, at, text) {
  const known = ABBREVIATIONS[dotted.toLowerCase()];
  // Its last dot may also end the sentence, as in "at 5 p.m. Then", but seldom in "U.S. Army".
  const next = text.slice(at + dotted.length, at + dotted.length + 2);
  const isLast = !next || (/^(?:etc|[ap]\.m)/i.test(dotted) && / [A-Z]/.test(next));
  return (known ?? letters(dotted.replaceAll(".", ""))) + (isLast ? "." : "");
}

// Alone, each letter but "a" is in the lexicon under its name.
const letters = (word) => [...word].map((letter) => (/a/i.test(letter) ? "ay" : letter)).join(" ");
const digits = (text) => [...text].map((digit) => SMALL[digit] ?? "point").join(" ");

function cardinal(n) {
  if (n < 20) return SMALL[n];
  if (n < 100) return TENS[Math.floor(n / 10) - 2] + (n % 10 ? ` ${SMALL[n % 10]}` : "");
  const [size, name] = SCALES.find(([size]) => n >= size);
  return `${cardinal(Math.floor(n / size))} ${name}` + (n % size ? ` ${cardinal(n % size)}` : "");
}

/** Read a year or a time: "nineteen oh five", "three thirty". */
function pair(first, second, zero) {
  return `${cardinal(first)} ${second ? (second < 10 ? "oh " : "") + cardinal(second) : zero}`;
}

function decimal(whole, fraction) {
  const bare = whole.replaceAll(",", "");
  const isCode = /^0\d/.test(bare) || bare.length > (bare === whole ? 9 : 15);
  return `${isCode ? digits(bare) : cardinal(+bare)} ${digits(fraction)}`.trim();
}

function money(_, sign, whole, fraction, scale = "") {
  const [unit, units, cent, cents] = CURRENCIES[sign];
  const hasCents = !scale && /^\.\d\d$/.test(fraction);
  if (!hasCents && (fraction || scale)) return ` ${decimal(whole, fraction)}${scale} ${units} `;
  const small = +fraction.slice(1);
  const parts = [];
  if (!small || whole !== "0") parts.push(`${decimal(whole, "")} ${whole === "1" ? unit : units}`);
  if (small) parts.push(`${cardinal(small)} ${small === 1 ? cent : cents}`);
  return ` ${parts.join(" and ")} `;
}

function figure(_, whole, fraction, ending) {
  const isYear = !fraction && /^(?:1[1-9]\d|20[1-9])\d$/.test(whole);
  const words = isYear ? pair(+whole.slice(0, 2), +whole.slice(2), "hundred") : decimal(whole, fraction);
  if (!ending) return ` ${words} `;
  const inflect = (last) =>
    /s$/i.test(ending) ? last.replace(/y$/, "ie").replace(/x$/, "xe") + "s" : ORDINALS[last] ?? last.replace(/y$/, "ie") + "th";
  return ` ${words.replace(/\b\w+$/, inflect)} `;
}
