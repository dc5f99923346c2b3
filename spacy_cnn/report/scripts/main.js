// Bringing the page to life. Until this has run, it shows the figures of all reviews.

import { readAddress, spellAddress, writeAddress } from "./address.js";
import { drawTrend, makeExplorable } from "./charts.js";
import { find, findAll, isWhole } from "./dom.js";
import { Figures } from "./figures.js";
import { Filters } from "./filters.js";
import { isEmpty, merge, parseQuery, toAddress } from "./queries.js";
import { Reader } from "./reader.js";
import { Reviews } from "./reviews.js";
import { Search } from "./search.js";
import { makeSubjectOptions, Table } from "./tables.js";
import { Texts } from "./texts.js";
import { unpack } from "./unpack.js";
import { View } from "./view.js";

class Page {
  #state;
  #view;

  constructor(data) {
    const { reviews } = data;
    this.reviews = reviews;
    for (const link of findAll("a[data-reviews]")) link.href = "#";
    this.figures = new Figures(data);
    const subjects = (shown) => makeSubjectOptions(reviews, shown);
    this.tables = findAll("table[data-first]").map((table) => new Table(table, subjects));
    this.filters = new Filters(
      data,
      (filter, isAmendment) => this.go({ filter, reading: null }, isAmendment),
      () => this.go({ reading: this.#state.filter }),
    );
    this.reader = new Reader(data, {
      open: (reading) => this.go({ reading }),
      close: () => this.go({ reading: null }, true),
      filter: (filter) => this.go({ filter, reading: null }),
    });
    for (const chart of findAll("main .chart")) {
      const rows = reviews.select(parseQuery(chart.dataset.trend));
      drawTrend(chart, reviews, rows, reviews.counted);
      makeExplorable(chart, (query) => this.go({ reading: this.#within(chart, query) }));
    }
    this.#listen();
    this.#show(readAddress());
  }

  go(change, isAmendment = false) {
    const state = { ...this.#state, ...change };
    writeAddress(state, isAmendment);
    this.#show(state);
  }

  #show(state) {
    this.#state = state;
    if (!this.#view || toAddress(state.filter) !== toAddress(this.#view.filter)) {
      this.#view = new View(this.reviews, state.filter);
      for (const part of [this.figures, ...this.tables]) part.recount(this.#view);
      this.filters.show(this.#view);
      document.documentElement.classList.toggle("filtered", !isEmpty(state.filter));
    }
    this.reader.show(state.reading);
  }

  /** Return an element's query, with the filter if that applies to it. */
  #within(element, query) {
    const isApart = isWhole(element) || element.closest("dialog");
    return isApart ? query : merge(this.#state.filter, query);
  }

  #listen() {
    const stateOf = (link) => {
      const reading = this.#within(link, parseQuery(link.dataset.reviews));
      return { ...this.#state, reading };
    };
    // A link gets its real address only when it may be followed or copied, as there are thousands.
    for (const type of ["pointerover", "focusin"]) {
      document.addEventListener(type, ({ target }) => {
        const link = target.closest?.("a[data-reviews]");
        if (link) link.href = spellAddress(stateOf(link));
      });
    }
    document.addEventListener("click", (event) => {
      const link = event.target.closest("a[href^='#'], .sparkline");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      if ("trend" in link.dataset) find("h3 a", link.closest("li")).click();
      else if ("reviews" in link.dataset) this.go(stateOf(link));
      else scrollToSection(find(link.hash));
    });
    addEventListener("hashchange", () => this.#show(readAddress()));
  }
}

/** Follow a link within the page without losing the filter from the address. */
function scrollToSection(section) {
  section.tabIndex = -1;
  section.focus({ preventScroll: true });
  section.scrollIntoView();
}

async function start() {
  const [facts, packed] = await Promise.all([unpack(find("#facts")), unpack(find("#texts"))]);
  const texts = new Texts(packed);
  const search = new Search(texts);
  const reviews = new Reviews(facts, (wanted) => search.findRows(wanted));
  new Page({ reviews, texts, search });
  find("#static").hidden = true;
  document.documentElement.classList.add("live");
  (globalThis.requestIdleCallback ?? setTimeout)(() => search.prepare());
}

start();
