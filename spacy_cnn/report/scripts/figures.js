// Recounting the page's numbers, bars, ranked lists, trends and quotes under a filter.

import { drawTrend } from "./charts.js";
import { find, findAll, isWhole, setChildren, setText } from "./dom.js";
import { spellDecimals, spellNumber, spellPercent, spellReviews } from "./formats.js";
import { quote } from "./highlights.js";
import { aboutOf, isEmpty, merge, parseQuery } from "./queries.js";

const SPELLINGS = {
  count: spellNumber,
  reviews: spellReviews,
  share: spellPercent,
  part: spellPercent,
  yes: spellPercent,
  mean: (mean) => spellDecimals(mean, 2),
  nps: (score) => spellDecimals(score, 0),
};

/** Return the number that a link shows, or NaN if it is of no reviews. */
export function measure(link, view) {
  const { show, reviews, among } = link.dataset;
  const rows = view.select(reviews);
  if (show === "share") return rows.length / view.among(among).length;
  if (show === "part") return rows.length / view.select("").length;
  return ["mean", "yes", "nps"].includes(show) ? view.reviews.rate(rows)[show] : rows.length;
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
    const isApart = (element) => !element.closest("[data-group], [data-rank]");
    this.links = live("[data-show]").filter(isApart);
    this.verbs = live("[data-agrees]");
    this.optional = live("[data-needs]");
    this.charts = live("main .chart");
    this.bars = live("table[data-bars]").map((table) => findAll("[data-bar]", table));
    this.lists = live("[data-ranked]").map((list) => [list, findAll("[data-rank]", list)]);
    this.quotes = new Map(live("[data-quote]").map((one) => [one, [...one.childNodes]]));
    for (const [list, items] of this.lists) {
      find("details", list)?.addEventListener("toggle", () => this.#recountList(list, items));
    }
  }

  recount(view) {
    this.#view = view;
    for (const link of this.links) recountLink(link, view);
    labelTotals(view.filter);
    for (const verb of this.verbs) {
      const { agrees, one, many } = verb.dataset;
      setText(verb, view.select(agrees).length === 1 ? one : many);
    }
    for (const line of this.optional) line.hidden = !view.select(line.dataset.needs).length;
    for (const chart of this.charts) this.#draw(chart);
    for (const bars of this.bars) this.#scale(bars);
    for (const [list, items] of this.lists) this.#recountList(list, items);
  }

  /** Recount only the items that can be seen, as a list may have hundreds. */
  #recountList(list, all) {
    const view = this.#view;
    rank(list, all, view);
    const items = findAll(":scope > ol > li, details[open] li", list);
    const inItems = (selector) => items.flatMap((item) => findAll(selector, item));
    for (const link of inItems("[data-show]")) recountLink(link, view);
    for (const trend of inItems("[data-trend]")) this.#draw(trend);
    this.#scale(inItems("[data-bar]"));
    for (const element of inItems("[data-quote]")) {
      const rows = view.select(element.dataset.quote);
      const query = merge(view.filter, parseQuery(element.dataset.quote));
      const isStillGood = rows.includes(Number(element.dataset.row));
      const nodes = isStillGood ? this.quotes.get(element) : quote(this.#data, rows, query);
      element.replaceChildren(...nodes);
    }
  }

  #draw(trend) {
    const view = this.#view;
    drawTrend(trend, view.reviews, view.select(trend.dataset.trend), view.among(""));
  }

  #scale(bars) {
    const counts = bars.map((bar) => this.#view.select(bar.dataset.bar).length);
    const most = Math.max(1, ...counts);
    for (const [i, bar] of bars.entries()) bar.style.width = `${(100 * counts[i]) / most}%`;
  }
}

/** A filter on complaints or praise leaves nothing for the tiles of those to tell. */
function labelTotals(filter) {
  for (const tile of findAll(".totals .side")) {
    tile.hidden = "polarity" in filter || "request" in filter;
    find("dt span", tile).hidden = isEmpty(aboutOf(filter));
  }
}

/** Order a list's items by their counts, leaving out those that have none. */
function rank(list, items, view) {
  const counts = new Map(items.map((item) => [item, view.select(item.dataset.rank).length]));
  const count = (item) => counts.get(item);
  const ranked = items.filter(count).sort((a, b) => count(b) - count(a));
  const [first, others] = findAll("ol", list);
  const rest = ranked.splice(Number(list.dataset.ranked));
  setChildren(first, ranked);
  find(".none", list).hidden = ranked.length > 0;
  if (others) {
    setChildren(others, find("details", list).open ? rest : []);
    find("details", list).hidden = !rest.length;
    setText(find("summary", list), `${rest.length} more`);
  }
}
