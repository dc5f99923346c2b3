// The reviews as seen through one filter.

import { aboutOf, isEmpty, merge, parseQuery, scopeOf } from "./queries.js";
import { keep } from "./reviews.js";

export class View {
  #about;
  #mask;
  #found = new Map();

  constructor(reviews, filter) {
    this.reviews = reviews;
    this.filter = filter;
    this.#about = aboutOf(filter);
    if (!isEmpty(scopeOf(filter))) {
      this.#mask = new Uint8Array(reviews.length);
      for (const row of reviews.select(scopeOf(filter))) this.#mask[row] = 1;
    }
  }

  /** Return the rows that meet both the filter and the query at an address. */
  select(address) {
    return this.#find(`select ${address}`, () => merge(this.#about, parseQuery(address)));
  }

  /** Return the rows that a share is of, whatever they are about. */
  among(address) {
    return this.#find(`among ${address}`, () => parseQuery(address));
  }

  #find(key, makeQuery) {
    if (!this.#found.has(key)) {
      const [rows, mask] = [this.reviews.select(makeQuery()), this.#mask];
      this.#found.set(key, mask ? keep(rows, (row) => mask[row]) : rows);
    }
    return this.#found.get(key);
  }
}
