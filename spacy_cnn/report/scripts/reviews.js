// Every row's date, rating, groups and labels, and which rows a query asks for.

import { fromIso } from "./formats.js";
import { aboutOf, accepts, isEmpty, scopeOf } from "./queries.js";
import { accumulate } from "./unpack.js";

const NO_ROWS = new Uint32Array(0);

export class Reviews {
  #mentioning = new Map();
  #parts = new WeakMap();
  #explained;
  #byTheme;
  #byTopic;

  /** `search` returns, for some words, a mask of the rows that have them. */
  constructor(pack, search) {
    const { arrays } = pack;
    this.search = search;
    this.length = arrays.reasons.length;
    this.scale = pack.scale;
    this.isYesOrNo = pack.isYesOrNo;
    this.calendar = pack.calendar;
    this.distinctDays = pack.days;
    this.distinctRatings = pack.ratings;
    this.days = lookUp(pack.days, arrays.days);
    this.ratings = lookUp(pack.ratings, arrays.ratings);
    this.reasons = { names: pack.reasons, numbers: arrays.reasons };
    this.languages = { names: pack.languages, numbers: arrays.languages };
    this.groups = new Map(
      pack.groups.map(([column, names], i) => [column, { names, numbers: arrays[`group${i}`] }]),
    );
    let end = 0;
    this.labels = pack.labels.map((label, i) => {
      end += arrays.labelSizes[i];
      const gaps = arrays.labelGaps.subarray(end - arrays.labelSizes[i], end);
      return { ...label, rows: accumulate(gaps) };
    });
    this.#byTheme = indexBy(this.labels, "theme");
    this.#byTopic = indexBy(this.labels, "topic");
    this.all = new Uint32Array(this.length).map((_, row) => row);
    this.counted = keep(this.all, hasName(this.reasons, ""));
  }

  /** Return the rows that a query asks for, in order. */
  select(query) {
    let rows = this.#mention(aboutOf(query));
    if (query.left_out !== undefined) {
      const isLeftOut = query.left_out
        ? hasName(this.reasons, query.left_out)
        : not(hasName(this.reasons, ""));
      rows = isEmpty(aboutOf(query)) ? keep(this.all, isLeftOut) : NO_ROWS;
    }
    const conditions = Object.entries(scopeOf(query)).filter(([key]) => key !== "left_out");
    const group = conditions.findIndex(([key]) => key.startsWith("by."));
    if (group >= 0) {
      const [[key, name]] = conditions.splice(group, 1);
      rows = this.#part(rows, key.slice(3)).get(name) ?? NO_ROWS;
    }
    for (const [key, value] of conditions) rows = keep(rows, this.#test(key, value));
    return rows;
  }

  /** Return some rows' mean rating, share that say yes, and Net Promoter Score, or NaN. */
  rate(rows) {
    let [count, sum, net] = [0, 0, 0];
    for (const row of rows) {
      const rating = this.ratings[row];
      if (Number.isNaN(rating)) continue;
      count++;
      sum += rating;
      net += (rating >= 9) - (rating < 7);
    }
    const [mean, [worst, best]] = [sum / count, this.scale];
    return { mean, yes: (mean - worst) / (best - worst), nps: (100 * net) / count };
  }

  #mention(about) {
    if (isEmpty(about)) return this.counted;
    const key = JSON.stringify(about);
    if (!this.#mentioning.has(key)) {
      const likely =
        this.#byTheme.get(about.theme) ?? this.#byTopic.get(about.topic) ?? this.labels;
      this.#mentioning.set(key, this.#unite(likely.filter((label) => accepts(about, label))));
    }
    return this.#mentioning.get(key);
  }

  #unite(labels) {
    if (labels.length < 2) return labels[0]?.rows ?? NO_ROWS;
    const rows = new Uint32Array(labels.reduce((sum, label) => sum + label.rows.length, 0));
    if (rows.length > this.length / 16) {
      const mask = this.#mark(labels);
      return keep(this.counted, (row) => mask[row]);
    }
    let at = 0;
    for (const label of labels) {
      rows.set(label.rows, at);
      at += label.rows.length;
    }
    return rows.sort().filter((row, i) => row !== rows[i - 1]);
  }

  #mark(labels) {
    const mask = new Uint8Array(this.length);
    for (const label of labels) for (const row of label.rows) mask[row] = 1;
    return mask;
  }

  /** Part some rows by their group, once, as a table asks for every group in turn. */
  #part(rows, column) {
    if (!this.#parts.has(rows)) this.#parts.set(rows, new Map());
    const parts = this.#parts.get(rows);
    if (!parts.has(column)) {
      const { names = [], numbers } = this.groups.get(column) ?? {};
      const lists = names.map(() => []);
      if (numbers) for (const row of rows) lists[numbers[row]].push(row);
      parts.set(column, new Map(lists.map((list, i) => [names[i], Uint32Array.from(list)])));
    }
    return parts.get(column);
  }

  #test(key, value) {
    const { days, ratings } = this;
    const bound = key === "since" || key === "until" ? fromIso(value) : Number.parseFloat(value);
    switch (key) {
      case "since":
        return (row) => days[row] >= bound;
      case "until":
        return (row) => days[row] <= bound;
      case "lowest":
        return (row) => ratings[row] >= bound;
      case "highest":
        return (row) => ratings[row] <= bound;
      case "undated":
        return (row) => Number.isNaN(days[row]);
      case "unrated":
        return (row) => Number.isNaN(ratings[row]);
      case "language":
        return hasName(this.languages, value);
      case "unexplained":
        this.#explained ??= this.#mark(
          this.labels.filter((label) => label.polarity === "negative" && label.isSpecific),
        );
        return (row) => !this.#explained[row];
      case "search": {
        const mask = this.search(value);
        return (row) => mask[row];
      }
      default: {
        const column = this.groups.get(key.slice(key.indexOf(".") + 1));
        const isIn = column ? hasName(column, value) : () => false;
        return key.startsWith("not.") ? not(isIn) : isIn;
      }
    }
  }
}

/** Return the rows that pass a test. This is several times quicker than `filter`. */
export function keep(rows, test) {
  const kept = new Uint32Array(rows.length);
  let count = 0;
  for (let i = 0; i < rows.length; i++) if (test(rows[i])) kept[count++] = rows[i];
  return kept.slice(0, count);
}

function indexBy(labels, level) {
  const index = new Map(labels.map((label) => [label[level], []]));
  for (const label of labels) index.get(label[level]).push(label);
  return index;
}

function lookUp(values, numbers) {
  const found = new Float64Array(numbers.length);
  for (let i = 0; i < found.length; i++) found[i] = numbers[i] ? values[numbers[i] - 1] : NaN;
  return found;
}

function hasName({ names, numbers }, name) {
  const number = names.indexOf(name);
  return (row) => numbers[row] === number;
}

function not(test) {
  return (row) => !test(row);
}
