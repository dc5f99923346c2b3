// Finding whole words and phrases, whatever their case and accents.

const STOPS = /[.!?;,\n。]/;

export class Search {
  #texts;
  #folded;
  #isWord;
  #last = {};

  constructor(texts) {
    this.#texts = texts;
  }

  /** Get ready for the first search, which otherwise does this. */
  prepare() {
    if (this.#folded) return;
    const word = new RegExp(this.#texts.wordPattern, "u");
    this.#folded = fold(this.#texts.words.join("\0")).replaceAll(" ", "").split("\0");
    this.#isWord = this.#folded.map((token) => word.test(token));
  }

  /** Return a mask of the rows that have any of some comma-separated phrases. */
  findRows(wanted) {
    const search = this.#compile(wanted);
    if (!search.mask) {
      const { rows, ends, isReadable } = this.#texts;
      search.mask = new Uint8Array(isReadable.length);
      for (const phrase of search.phrases) {
        for (let i = 0, start = 0; i < rows.length; start = ends[i++]) {
          if (this.#findNext(phrase, start, ends[i])) search.mask[rows[i]] = 1;
        }
      }
    }
    return search.mask;
  }

  /** Return where the phrases lie within a range of tokens. */
  findRanges(wanted, start, end) {
    const ranges = [];
    for (const phrase of this.#compile(wanted).phrases) {
      let range = this.#findNext(phrase, start, end);
      for (; range; range = this.#findNext(phrase, range.end, end)) ranges.push(range);
    }
    return ranges;
  }

  #findNext(phrase, start, end) {
    const { tokens } = this.#texts;
    const first = phrase.words[0];
    for (let at = start; at < end; at++) {
      const last = first[tokens[at]] && this.#follow(phrase, at + 1, end);
      if (last) return { start: at, end: last };
    }
    return null;
  }

  /** Return where a phrase ends, if its other words follow. A hyphen may part them, but no stop. */
  #follow({ words, source }, from, end) {
    const { tokens } = this.#texts;
    let at = from;
    for (let i = 1; i < words.length; i++, at++) {
      for (; at < end && !this.#isWord[tokens[at]]; at++) {
        const between = this.#folded[tokens[at]];
        if (STOPS.test(between) && !source.includes(between)) return 0;
      }
      if (at >= end || !words[i][tokens[at]]) return 0;
    }
    return at;
  }

  /** Turn each word of each phrase into a mask of the tokens that it stands for. */
  #compile(wanted) {
    if (this.#last.wanted !== wanted) {
      this.prepare();
      const word = new RegExp(`(${this.#texts.wordPattern})(\\*?)`, "gu");
      const phrases = wanted.split(/,(?!\d)|，/).map((source) => {
        const found = [...source.normalize().matchAll(word)].filter(([, text]) => fold(text));
        return { source, words: found.map(([, text, star]) => this.#match(fold(text), star)) };
      });
      this.#last = { wanted, phrases: phrases.filter(({ words }) => words.length) };
    }
    return this.#last;
  }

  #match(word, isStart) {
    const folded = this.#folded;
    const mask = new Uint8Array(folded.length);
    for (let i = 0; i < mask.length; i++) {
      mask[i] = isStart ? folded[i].startsWith(word) : folded[i] === word;
    }
    return mask;
  }
}

function fold(text) {
  return text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]|\ufe0f/g, "")
    .replaceAll("ς", "σ");
}
