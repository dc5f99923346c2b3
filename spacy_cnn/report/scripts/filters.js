// The search box, the other filters, and the line that says what they match.

import { find, make, makeLink } from "./dom.js";
import { download } from "./download.js";
import { spellNumber, spellReviews, toIso } from "./formats.js";
import { aboutOf, describeCondition, isEmpty, parseQuery, toAddress, without } from "./queries.js";
import { keep } from "./reviews.js";

const MOST_OPTIONS = 1000;
const FEW = 30;
const TYPING_PAUSE = 200; // Milliseconds.

export class Filters {
  #data;
  #change;
  #view;
  #typing;
  #fields = [];

  /** `change` takes a new filter, and whether it only amends the last. `read` opens its reviews. */
  constructor(data, change, read) {
    this.#data = data;
    this.#change = change;
    this.box = find("#filters input");
    this.#addFields();
    this.box.addEventListener("input", () => {
      clearTimeout(this.#typing);
      this.#typing = setTimeout(() => this.#search(), TYPING_PAUSE);
    });
    this.box.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      this.#search();
      read();
    });
    find("#filters form").addEventListener("submit", (event) => event.preventDefault());
    find("#toggle").addEventListener("click", ({ target }) => {
      target.ariaExpanded = find("#choices").hidden;
      find("#choices").hidden = !find("#choices").hidden;
    });
    find("#clear").addEventListener("click", () => this.#remove(...Object.keys(this.#view.filter)));
    find("#download-all").addEventListener("click", () => download(data, this.#view.select("")));
    find("#filters").hidden = false;
  }

  show(view) {
    this.#view = view;
    const { filter } = view;
    if (this.box.value.trim() !== (filter.search ?? "")) this.box.value = filter.search ?? "";
    for (const showField of this.#fields) showField(filter);
    const chips = Object.entries(filter).map(([key, value]) => {
      const text = describeCondition(key, value, view.reviews);
      const button = make("button", { type: "button", ariaLabel: `Remove ${text}` }, text);
      button.addEventListener("click", () => this.#remove(key));
      return make("li", {}, button);
    });
    find("#applied .chips").replaceChildren(...chips);
    find("#applied").hidden = isEmpty(filter);
    find("#matches").replaceChildren(...(isEmpty(filter) ? [] : this.#describeMatches(view)));
  }

  #search() {
    clearTimeout(this.#typing);
    const [search, filter] = [this.box.value.trim(), this.#view.filter];
    if (search === (filter.search ?? "")) return;
    this.#change(search ? { ...filter, search } : without(filter, "search"), "search" in filter);
  }

  #remove(...keys) {
    this.#change(without(this.#view.filter, ...keys));
    find("#toggle").focus();
  }

  #describeMatches(view) {
    const { reviews, texts } = this.#data;
    const { filter } = view;
    const isSampled = texts.isSample && "search" in filter;
    const all = isSampled ? keep(reviews.counted, (row) => texts.isReadable[row]) : reviews.counted;
    const count = view.select("").length;
    const found = make("b", {}, spellNumber(count));
    const match = (number) => (number === 1 ? " matches." : " match.");
    const parts = [found, ` of ${isSampled ? "a random sample of " : ""}`];
    parts.push(spellReviews(all.length), match(count));
    if (!isEmpty(aboutOf(filter))) {
      const base = spellReviews(view.among("").length);
      parts.push(` Shares below are of ${base}, whatever they are about.`);
    }
    if (view.among("").length < FEW) parts.push(" With so few, shares are rough.");
    const others = "search" in filter && reviews.select({ ...filter, left_out: "" }).length;
    if (others) {
      const link = makeLink("left_out=", spellNumber(others));
      parts.push(" Of the rows that were left out, ", link, match(others));
    }
    return parts;
  }

  #addFields() {
    const { labels, groups, languages, distinctDays, distinctRatings } = this.#data.reviews;
    const named = (level) => [...new Set(labels.map((label) => label[level]).filter(Boolean))];
    const choices = (key, names) => names.map((name) => [name || "(blank)", { [key]: name }]);
    const sorted = (names) => names.toSorted(new Intl.Collator("en", { numeric: true }).compare);
    this.#addSelect("Kind", [
      ["Complaints", { polarity: "negative" }],
      ["Requests", { request: "yes" }],
      ["Praise", { polarity: "positive" }],
    ]);
    this.#addSelect("Topic", choices("topic", sorted(named("topic"))));
    this.#addSelect("Category", choices("category", sorted(named("category"))));
    const themes = choices("theme", sorted(named("theme")));
    if (themes.length) this.#addSelect("Theme", [["(no theme)", { theme: "" }], ...themes]);
    if (distinctDays.length) {
      const range = { min: toIso(distinctDays[0]), max: toIso(distinctDays.at(-1)) };
      this.#addDate("From", "since", range);
      this.#addDate("Up to", "until", range);
    }
    if (this.#data.reviews.isYesOrNo) {
      const [highest, lowest] = this.#data.reviews.scale;
      this.#addSelect("Answer", [
        ["Yes", { lowest }],
        ["No", { highest }],
      ]);
    } else {
      this.#addSelect("Rated at least", choices("lowest", distinctRatings.map(String)));
      this.#addSelect("Rated at most", choices("highest", distinctRatings.map(String)));
    }
    for (const [column, { names, numbers }] of groups) {
      const sizes = new Uint32Array(names.length);
      for (const number of numbers) sizes[number]++;
      const largest = [...names.keys()].sort((a, b) => sizes[b] - sizes[a]).slice(0, MOST_OPTIONS);
      const cut = names.length > MOST_OPTIONS ? ` (the ${spellNumber(MOST_OPTIONS)} largest)` : "";
      this.#addSelect(column + cut, choices(`by.${column}`, sorted(largest.map((i) => names[i]))));
    }
    this.#addSelect("Language", choices("language", sorted(languages.names.filter(Boolean))));
  }

  /** Each choice is a name and the condition that it sets. */
  #addSelect(name, choices) {
    if (!choices.length) return;
    const keys = [...new Set(choices.flatMap(([, condition]) => Object.keys(condition)))];
    const options = choices.map(([text, condition]) => new Option(text, toAddress(condition)));
    const select = make("select", {}, new Option("Any", ""), ...options);
    select.addEventListener("change", () => {
      this.#change({ ...without(this.#view.filter, ...keys), ...parseQuery(select.value) });
    });
    this.#addField(name, select, (filter) => {
      const key = keys.findLast((one) => one in filter);
      select.value = key ? toAddress({ [key]: filter[key] }) : "";
    });
  }

  #addDate(name, key, range) {
    const input = make("input", { type: "date", ...range });
    input.addEventListener("change", () => {
      const condition = parseQuery(toAddress({ [key]: input.value }));
      this.#change({ ...without(this.#view.filter, key), ...condition }, key in this.#view.filter);
    });
    this.#addField(name, input, (filter) => {
      if (input.value !== (filter[key] ?? "")) input.value = filter[key] ?? "";
    });
  }

  #addField(name, control, showField) {
    control.id = `field-${this.#fields.length}`;
    const label = make("label", { htmlFor: control.id }, name);
    find("#choices .fields").append(make("div", {}, label, control));
    this.#fields.push(showField);
  }
}
