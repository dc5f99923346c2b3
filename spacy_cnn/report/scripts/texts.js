// The texts that the page holds, as numbered tokens, with their judgements' marks.

import { accumulate, followPredictions } from "./unpack.js";

export class Texts {
  constructor(pack) {
    const { arrays } = pack;
    this.words = pack.words;
    this.wordPattern = pack.wordPattern;
    this.columnNames = pack.columns;
    this.isReadable = arrays.isReadable;
    this.isSample = arrays.isReadable.includes(0);
    this.tokens = followPredictions(arrays);
    // A passage is one of a row's texts, such as its title.
    this.rows = accumulate(arrays.rowGaps);
    this.columns = arrays.columns;
    this.ends = accumulate(arrays.lengths);
    this.markStarts = accumulate(arrays.markGaps);
    this.markLengths = arrays.markLengths;
    const labels = arrays.markLabels;
    for (let i = 0; i < labels.length; i++) labels[i] = labels[i] ? labels[i] - 1 : labels[i - 1];
    this.markLabels = labels;
  }

  /** Return a row's passages: each one's column, and its range of tokens with their marks. */
  read(row) {
    const passages = [];
    for (let i = bisect(this.rows, row); this.rows[i] === row; i++) {
      const [start, end] = [this.ends[i - 1] ?? 0, this.ends[i]];
      const marks = [];
      for (let m = bisect(this.markStarts, start); this.markStarts[m] < end; m++) {
        const first = this.markStarts[m];
        marks.push({ start: first, end: first + this.markLengths[m], label: this.markLabels[m] });
      }
      passages.push({ column: this.columnNames[this.columns[i]], start, end, marks });
    }
    return passages;
  }

  spell(start, end) {
    let text = "";
    for (let at = start; at < end; at++) text += this.words[this.tokens[at]];
    return text;
  }
}

/** Return the first place in some rising numbers that is not below a value. */
export function bisect(numbers, value) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (numbers[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
