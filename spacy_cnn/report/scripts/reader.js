// The panel that lists the reviews behind a number, whole and highlighted.

import { drawTrend, makeExplorable } from "./charts.js";
import { find, findAll, make, makeLink, setText } from "./dom.js";
import { download } from "./download.js";
import { spellDay, spellDecimals, spellNumber, spellPercent, spellReviews } from "./formats.js";
import { highlight } from "./highlights.js";
import {
  aboutOf,
  accepts,
  describeCondition,
  isEmpty,
  scopeOf,
  toAddress,
  without,
} from "./queries.js";
import { keep } from "./reviews.js";

const PAGE = 30;
const SHOWN_THEMES = 6;
const Z_95 = 1.959964;

export class Reader {
  #data;
  #query;
  #rows;
  #listed;
  #unit;

  /** `go` has `open(query)`, `close()` and `filter(query)`, which change the page's address. */
  constructor(data, go) {
    this.#data = data;
    this.dialog = find("#reader");
    find("#panel").hidden = false;
    this.chart = find(".chart", this.dialog);
    this.orders = listOrders(data.reviews);
    find("#order").append(...[...this.orders.keys()].map((name) => new Option(name)));
    find("#order").addEventListener("change", () => this.#list());
    find("#further").addEventListener("click", () => this.#listMore()?.focus());
    find("#download").addEventListener("click", () => download(data, this.#rows));
    find("#narrow").addEventListener("click", () => go.filter(this.#query));
    find("#close").addEventListener("click", go.close);
    this.dialog.addEventListener("cancel", go.close);
    this.dialog.addEventListener("click", (event) => {
      const isOutside = event.clientX < this.dialog.getBoundingClientRect().left;
      if (event.target === this.dialog && isOutside) go.close();
    });
    if (this.chart) {
      makeExplorable(this.chart, go.open);
      this.#addUnits(data.reviews.calendar);
    }
  }

  /** Show the reviews of a query, or close if there is none. */
  show(query) {
    this.#query = query;
    if (!query) return this.dialog.close();
    const { reviews, texts } = this.#data;
    const rows = reviews.select(query);
    this.#rows = keep(rows, (row) => texts.isReadable[row]);
    const chips = Object.entries(query).map((pair) =>
      make("li", {}, describeCondition(...pair, reviews)),
    );
    find(".chips", this.dialog).replaceChildren(...chips);
    setText(find("#reader-title"), query.theme || query.topic || query.category || "Reviews");
    find("#reader-count").replaceChildren(...this.#describe(rows));
    find("#narrow").hidden = isEmpty(query) || "left_out" in query;
    this.dialog.className = query.polarity ?? "";
    this.#drawTrend();
    this.#listThemes();
    this.#list();
    if (!this.dialog.open) this.dialog.showModal();
    find("#reader-title").focus();
    this.dialog.scrollTop = 0;
  }

  #describe(rows) {
    const { reviews, texts } = this.#data;
    const isSampled = texts.isSample && "search" in this.#query;
    const parts = [make("b", {}, spellReviews(rows.length)), isSampled ? " in the sample" : ""];
    const total = reviews.select(scopeOf(this.#query)).length;
    if (!isEmpty(aboutOf(this.#query)) && total) {
      const [low, high] = wilson(rows.length, total).map(spellPercent);
      const share = spellPercent(rows.length / total);
      parts.push(`: ${share} of ${spellNumber(total)} (allowing for chance, ${low} to ${high})`);
    }
    const { mean, yes } = reviews.rate(rows);
    if (Number.isNaN(mean)) parts.push(".");
    else if (reviews.isYesOrNo) parts.push(`. ${spellPercent(yes)} say yes.`);
    else parts.push(`. Rated ${spellDecimals(mean, 2)} on average.`);
    if (this.#rows.length < rows.length) {
      parts.push(` This file holds the texts of a random ${spellNumber(this.#rows.length)}.`);
    }
    return parts;
  }

  #addUnits({ edges, unit }) {
    this.#unit = unit;
    for (const name of Object.keys(edges)) {
      const button = make("button", { type: "button", ariaPressed: name === unit }, name);
      button.addEventListener("click", () => {
        this.#unit = name;
        for (const other of findAll(".units button")) other.ariaPressed = other === button;
        this.#drawTrend();
      });
      find(".units").append(button);
    }
  }

  /** Draw the whole history of what is said, or searched for, among such reviews. */
  #drawTrend() {
    if (!this.chart) return;
    const { reviews, texts } = this.#data;
    const query = without(this.#query, "since", "until");
    const hasAbout = !isEmpty(aboutOf(query));
    const scope = hasAbout ? scopeOf(query) : "search" in query ? without(query, "search") : {};
    find("#reader-trend").hidden = isEmpty(query) || "left_out" in query || "undated" in query;
    let among = reviews.select(scope);
    if ("search" in query) among = keep(among, (row) => texts.isReadable[row]);
    this.chart.dataset.trend = toAddress(query);
    drawTrend(this.chart, reviews, reviews.select(query), among, this.#unit);
  }

  /** Offer the commonest themes among these reviews, as the next step. */
  #listThemes() {
    const [{ reviews }, query] = [this.#data, this.#query];
    const mask = new Uint8Array(reviews.length);
    for (const row of reviews.select(scopeOf(query))) mask[row] = 1;
    const polarity = query.polarity ?? "negative";
    const names = reviews.labels.filter((label) => accepts(query, label)).map(({ theme }) => theme);
    const themes = [...new Set("theme" in query ? [] : names.filter(Boolean))]
      .map((theme) => {
        const rows = reviews.select({ ...aboutOf(query), theme, polarity });
        return { theme, count: keep(rows, (row) => mask[row]).length };
      })
      .filter(({ count }) => count)
      .sort((a, b) => b.count - a.count);
    const items = themes.slice(0, SHOWN_THEMES).map(({ theme, count }) => {
      const address = toAddress({ ...query, theme, polarity });
      return make("li", {}, makeLink(address, `${theme} (${spellNumber(count)})`));
    });
    const cut = themes.length > items.length ? `: the top ${items.length} of ${themes.length}` : "";
    const heading = `${polarity === "negative" ? "Complaints" : "Praise"} in these reviews${cut}`;
    const nodes = [make("h3", {}, heading), make("ul", {}, ...items)];
    find("#reader-themes").replaceChildren(...(items.length ? nodes : []));
  }

  #list() {
    const key = this.orders.get(find("#order").value);
    const place = (row) => (Number.isNaN(key(row)) ? Number.MAX_VALUE : key(row));
    this.#rows.sort((a, b) => place(a) - place(b) || a - b);
    this.#listed = 0;
    find("#reviews").replaceChildren();
    this.#listMore();
  }

  /** List the next few reviews, and return the first of them. */
  #listMore() {
    const rows = [...this.#rows.subarray(this.#listed, this.#listed + PAGE)];
    const items = rows.map((row) => makeReview(this.#data, row, this.#query));
    find("#reviews").append(...items);
    this.#listed += items.length;
    const total = spellReviews(this.#rows.length);
    setText(find("#listed"), `Showing ${spellNumber(this.#listed)} of ${total}.`);
    find("#further").hidden = this.#listed === this.#rows.length;
    return items[0];
  }
}

function listOrders({ days, ratings, distinctDays, distinctRatings, isYesOrNo }) {
  const orders = new Map();
  if (distinctDays.length) {
    orders.set("Newest first", (row) => -days[row]).set("Oldest first", (row) => days[row]);
  }
  orders.set("As in the file", (row) => row);
  if (distinctRatings.length) {
    const [low, high] = isYesOrNo ? ["No first", "Yes first"] : ["Lowest rated", "Highest rated"];
    orders.set(low, (row) => ratings[row]).set(high, (row) => -ratings[row]);
  }
  return orders;
}

function makeReview({ reviews, texts, search }, row, query) {
  const hasAbout = !isEmpty(aboutOf(query));
  const paragraphs = texts.read(row).map(({ column, start, end, marks }) => {
    const styled = marks.map((mark) => {
      const label = reviews.labels[mark.label];
      const isAside = hasAbout ? !accepts(query, label) : "search" in query;
      const kind = label.request
        ? "Request"
        : describeCondition("polarity", label.polarity, reviews);
      const title = [kind, label.theme ?? label.topic ?? label.category].filter(Boolean).join(": ");
      return { ...mark, isAside, title, className: `${label.polarity}${isAside ? " aside" : ""}` };
    });
    styled.sort((a, b) => b.isAside - a.isAside);
    const found = "search" in query ? search.findRanges(query.search, start, end) : [];
    styled.push(...found.map((range) => ({ ...range, className: "found" })));
    const text = make("p", { dir: "auto" }, ...highlight(texts, start, end, styled));
    text.lang = reviews.languages.names[reviews.languages.numbers[row]];
    const name = texts.columnNames.length > 1 ? make("span", { className: "note" }, column) : "";
    return make("div", { className: "passage" }, name, text);
  });
  const facts = listReviewFacts(reviews, row).map((fact) => make("bdi", {}, fact));
  const body = paragraphs.length ? paragraphs : [make("p", { className: "note" }, "No text.")];
  return make("li", { tabIndex: -1 }, make("p", { className: "facts" }, ...facts), ...body);
}

function listReviewFacts({ days, ratings, scale, isYesOrNo, groups, languages, reasons }, row) {
  const answer = ratings[row] === scale[1] ? "Said yes" : "Said no";
  const nameIn = ({ names, numbers }) => names[numbers[row]];
  return [
    !Number.isNaN(ratings[row]) && (isYesOrNo ? answer : `Rated ${ratings[row]} of ${scale[1]}`),
    !Number.isNaN(days[row]) && spellDay(days[row]),
    ...[...groups].map(([column, coded]) => nameIn(coded) && `${column}: ${nameIn(coded)}`),
    languages.names.filter(Boolean).length > 1 && nameIn(languages),
    nameIn(reasons) && `Left out: ${nameIn(reasons)}`,
    `Review ${spellNumber(row + 1)}`,
  ].filter(Boolean);
}

/** Return Wilson's 95% interval for a share. */
function wilson(count, total) {
  const square = Z_95 ** 2;
  const centre = (count + square / 2) / (total + square);
  const margin =
    (Z_95 * Math.sqrt((count * (total - count)) / total + square / 4)) / (total + square);
  return [count ? centre - margin : 0, count < total ? centre + margin : 1];
}
