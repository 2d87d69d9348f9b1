// From text to token ids, by the procedure under "From words to ids" in docs/running-exports.md.

import { writeOut } from "./english.js";

const ITEM = /[A-Za-z]+(?:['-][A-Za-z]+)*|[^\s'"-]/gu;
// No sentence ends at an initial or an ellipsis, nor at the quotation mark in `"Stop!" he said`.
const SENTENCE_END = /(?<=[.!?])(?<!\b[A-Z]\.|\.\.) |(?<=[.!?]["')\]]) (?![a-z])/;

export class Frontend {
  /** `manifest` is the content of voice.json, and `lexicon` is the text of its lexicon file. */
  constructor(manifest, lexicon) {
    this.rules = manifest.rules;
    this.ids = new Map(manifest.symbols.map((symbol, id) => [symbol, id]));
    this.lexicon = new Map(lexicon.split(/\r?\n/).map((line) => line.split("\t")));
  }

  /**
   * Return `utterances`, each with its `ids` and the seconds of `pause` before it, the unknown
   * words that are `spelled` out, and the characters that are `skipped`.
   */
  read(text) {
    const result = { utterances: [], spelled: new Set(), skipped: new Set() };
    let pause = 0;
    for (const paragraph of text.split(/\n\s*\n/)) {
      for (const sentence of writeOut(paragraph).split(SENTENCE_END)) {
        const runs = this.#runs(this.#words(sentence, result));
        for (const run of runs) {
          result.utterances.push({ ids: this.#encode(run), pause });
          pause = 0;
        }
        if (runs.length) pause = this.rules.sentence_pause;
      }
      if (pause) pause = this.rules.paragraph_pause;
    }
    return result;
  }

  /** Return a sentence's words, each with its `sounds` and the punctuation `mark` after it. */
  #words(sentence, { spelled, skipped }) {
    const { punctuation, punctuation_order: order } = this.rules;
    const words = [];
    for (const [item] of sentence.matchAll(ITEM)) {
      const [mark, last] = [punctuation[item], words.at(-1)];
      if (/^[A-Za-z]/.test(item)) {
        for (const sounds of this.#pronounce(item, spelled)) words.push({ sounds: sounds.split(" ") });
      } else if (!mark) {
        skipped.add(item);
      } else if (last && order.indexOf(mark) > order.indexOf(last.mark)) {
        last.mark = mark;
      }
    }
    return words;
  }

  /** Return the pronunciation of a word, or one for each of its parts or letters. */
  #pronounce(word, spelled) {
    const lower = word.toLowerCase();
    if (this.lexicon.has(lower)) return [this.lexicon.get(lower)];
    const stem = /^(.{2,}?)'?s$/.exec(lower)?.[1];
    if (this.lexicon.has(stem)) return [addS(this.lexicon.get(stem))];
    const parts = word.split(/-|(?<=[a-z])(?=[A-Z])/);
    if (parts.length > 1) return parts.flatMap((part) => this.#pronounce(part, spelled));
    spelled.add(word);
    const [, letters, ending] = /^(.+?)('s|(?<=[A-Z])s)?$/.exec(word);
    const names = [...letters.toLowerCase().replaceAll("'", "")].map((letter) => this.lexicon.get(`${letter}.`));
    return ending ? names.with(-1, addS(names.at(-1))) : names;
  }

  /** Cut a sentence into runs of at most `max_tokens`, at punctuation where that is possible. */
  #runs(words) {
    const runs = [];
    for (let start = 0, end = 0; start < words.length; start = end) {
      let [tokens, clauseEnd] = [2, 0];
      for (; end < words.length; end++) {
        tokens += words[end].sounds.length + 1;
        if (tokens > this.rules.max_tokens && end > start) break;
        if (words[end].mark) clauseEnd = end + 1;
      }
      if (end < words.length && clauseEnd) end = clauseEnd;
      runs.push(words.slice(start, end));
    }
    return runs;
  }

  #encode(words) {
    const { start, space, end } = this.rules;
    const symbols = words.flatMap((word) => [...word.sounds, word.mark ?? space]);
    if (symbols.at(-1) === space) symbols.pop();
    return [start, ...symbols, end].map((symbol) => {
      if (!this.ids.has(symbol)) throw new Error(`The lexicon has the symbol ${symbol}, which the voice lacks.`);
      return this.ids.get(symbol);
    });
  }
}

/** Add the ending of a plural or a possessive. */
function addS(sounds) {
  if (/\b(?:S|Z|SH|ZH|CH|JH)$/.test(sounds)) return `${sounds} IH0 Z`;
  return /\b(?:P|T|K|F|TH)$/.test(sounds) ? `${sounds} S` : `${sounds} Z`;
}
