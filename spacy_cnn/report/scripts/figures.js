// Recounting the page's numbers, bars, ranked lists, trends and quotes under a filter.

import { drawTrend } from "./charts.js";
import { find, findAll, isWhole, setChildren, setText } from "./dom.js";
import { spellDecimals, spellNumber, spellPercent, spellReviews } from "./formats.js";
import { quote } from "./highlights.js";
import { merge, parseQuery } from "./queries.js";

const SPELLINGS = {
  count: spellNumber,
  reviews: spellReviews,
  share: spellPercent,
  mean: (mean) => spellDecimals(mean, 2),
  nps: (score) => spellDecimals(score, 0),
};

/** Return the number that a link shows, or NaN if it is of no reviews. */
export function measure(link, view) {
  const { show, reviews, among } = link.dataset;
  const rows = view.select(reviews);
  if (show === "share") return rows.length / view.among(among).length;
  return show === "mean" || show === "nps" ? view.reviews.rate(rows)[show] : rows.length;
}

export function recountLink(link, view) {
  const value = measure(link, view);
  setText(link, Number.isNaN(value) ? "–" : SPELLINGS[link.dataset.show](value));
}

export class Figures {
  #data;
  #view;

  constructor(data) {
    this.#data = data;
    const live = (selector) => findAll(selector).filter((element) => !isWhole(element));
    this.links = live("[data-show]").filter((link) => !link.closest("[data-group]"));
    this.trends = live("main [data-trend]");
    this.scales = live("[data-bars]").map((element) => findAll("[data-bar]", element));
    this.lists = live("[data-ranked]").map((list) => [list, findAll("[data-rank]", list)]);
    this.quotes = live("[data-quote]").map((element) => [element, [...element.childNodes]]);
    for (const more of findAll("[data-ranked] details")) {
      more.addEventListener("toggle", () => this.#illustrate());
    }
  }

  recount(view) {
    this.#view = view;
    for (const link of this.links) recountLink(link, view);
    for (const bars of this.scales) {
      const counts = bars.map((bar) => view.select(bar.dataset.bar).length);
      const most = Math.max(1, ...counts);
      for (const [i, bar] of bars.entries()) bar.style.width = `${(100 * counts[i]) / most}%`;
    }
    for (const [list, items] of this.lists) rank(list, items, view);
    this.#illustrate();
  }

  /** Redraw the trends and requote, but only where they can be seen. */
  #illustrate() {
    const view = this.#view;
    const isSeen = (element) => element.isConnected && !element.closest("details:not([open])");
    for (const trend of this.trends.filter(isSeen)) {
      drawTrend(trend, view.reviews, view.select(trend.dataset.trend), view.among(""));
    }
    for (const [element, first] of this.quotes.filter(([element]) => isSeen(element))) {
      const rows = view.select(element.dataset.quote);
      const query = merge(view.filter, parseQuery(element.dataset.quote));
      const isStillGood = rows.includes(Number(element.dataset.row));
      element.replaceChildren(...(isStillGood ? first : quote(this.#data, rows, query)));
    }
  }
}

/** Order a list's items by their counts, leaving out those that have none. */
function rank(list, items, view) {
  const count = (item) => view.select(item.dataset.rank).length;
  const ranked = items.filter(count).sort((a, b) => count(b) - count(a));
  const [first, others] = findAll("ol", list);
  const rest = ranked.splice(Number(list.dataset.ranked));
  setChildren(first, ranked);
  find(".none", list).hidden = ranked.length > 0;
  if (others) {
    setChildren(others, rest);
    find("details", list).hidden = !rest.length;
    setText(find("summary", list), `${rest.length} more`);
  }
}
