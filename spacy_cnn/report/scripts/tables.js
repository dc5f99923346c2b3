// Tables that show their first rows, sort by any column, and compare groups on a chosen theme.

import { find, findAll, isWhole, make, setChildren, setText } from "./dom.js";
import { measure, recountLink } from "./figures.js";
import { merge, parseQuery, toAddress } from "./queries.js";

const MOST_SUBJECTS = 15;
const LEAST_REVIEWS = 5;

export class Table {
  #view;
  #isOpen = false;

  /** `subjects` makes the groups of options from which a column's theme can be chosen. */
  constructor(element, subjects) {
    this.element = element;
    this.rows = [...element.tBodies[0].rows];
    this.heads = [...element.tHead.rows[0].cells];
    this.first = Number(element.dataset.first);
    this.button = make("button", { type: "button", className: "more" });
    this.button.addEventListener("click", () => {
      this.#isOpen = !this.#isOpen;
      this.recount(this.#view);
    });
    const box = element.closest(".scroll") ?? element;
    box.after(this.button);
    if ("sortable" in element.dataset) this.#addSorting();
    const compared = findAll("[data-subject]", element);
    if (compared.length) box.before(this.#makeChooser(compared, subjects));
  }

  recount(view) {
    this.#view = view;
    let rows = this.rows;
    if (!isWhole(this.element)) {
      rows = rows.filter((row) => view.select(row.dataset.group).length);
      for (const row of rows) {
        const size = view.among(row.dataset.group).length;
        row.classList.toggle("small", size < Number(this.element.dataset.small));
      }
      rows = this.#sort(rows);
    }
    const shown = this.#isOpen ? rows : rows.slice(0, this.first);
    if (!isWhole(this.element)) {
      for (const link of shown.flatMap((row) => findAll("[data-show]", row))) {
        recountLink(link, view);
      }
    }
    setChildren(this.element.tBodies[0], shown);
    this.button.hidden = rows.length <= this.first;
    this.button.ariaExpanded = this.#isOpen;
    setText(this.button, this.#isOpen ? "Show fewer" : `${rows.length - this.first} more`);
  }

  /** Small groups come last in a ranking, as their shares are the most often extreme. */
  #sort(rows) {
    const column = this.heads.findIndex((head) => head.ariaSort);
    const sign = this.heads[column].ariaSort === "ascending" ? 1 : -1;
    if (column === 0) {
      const { compare } = new Intl.Collator("en", { numeric: true });
      return rows.sort((a, b) => sign * compare(a.cells[0].textContent, b.cells[0].textContent));
    }
    const keyed = rows.map((row) => {
      const link = find("[data-show]", row.cells[column]);
      const value = sign * measure(link, this.#view);
      const isSmall = link.dataset.show !== "count" && row.classList.contains("small");
      return { row, tier: Number.isNaN(value) ? 2 : Number(isSmall), value: value || 0 };
    });
    return keyed.sort((a, b) => a.tier - b.tier || a.value - b.value).map(({ row }) => row);
  }

  #addSorting() {
    for (const [i, head] of this.heads.entries()) {
      const button = make("button", { type: "button" }, ...head.childNodes);
      const usual = i === 0 || head.dataset.worst === "lowest" ? "ascending" : "descending";
      const other = usual === "ascending" ? "descending" : "ascending";
      button.addEventListener("click", () =>
        this.#sortBy(head, head.ariaSort === usual ? other : usual),
      );
      head.append(button);
    }
  }

  #sortBy(head, order) {
    for (const other of this.heads) other.ariaSort = other === head ? order : null;
    this.recount(this.#view);
  }

  /** The first theme's column takes the choice. Any other that has it takes the first's theme. */
  #makeChooser(heads, subjects) {
    const addressOf = (head) => toAddress(parseQuery(head.dataset.subject));
    const [head, ...others] = heads;
    const select = make("select", {}, ...subjects(heads.map(addressOf)));
    select.value = addressOf(head);
    select.addEventListener("change", () => {
      const twin = others.find((other) => addressOf(other) === select.value);
      if (twin) this.#setSubject(twin, addressOf(head), head.textContent);
      this.#setSubject(head, select.value, select.selectedOptions[0].dataset.heading);
      this.#sortBy(head, "descending");
      const box = this.element.parentElement;
      box.scrollLeft += head.getBoundingClientRect().right - box.getBoundingClientRect().right;
    });
    return make("label", { className: "chooser" }, "Compare on ", select);
  }

  #setSubject(head, address, heading) {
    head.dataset.subject = address;
    setText(find("button", head), heading);
    for (const row of this.rows) {
      const query = merge(parseQuery(row.dataset.group), parseQuery(address));
      find("a", row.cells[head.cellIndex]).dataset.reviews = toAddress(query);
    }
  }
}

/** Return options for the commonest themes and topics of each kind, and the `shown` addresses. */
export function makeSubjectOptions(reviews, shown) {
  const kinds = [
    ["Complaints", "theme", "negative", ""],
    ["Complaints by topic", "topic", "negative", "Complaints: "],
    ["Complaints by category", "category", "negative", "Complaints: "],
    ["Praise", "theme", "positive", "Praise: "],
    ["Praise by topic", "topic", "positive", "Praise: "],
    ["Praise by category", "category", "positive", "Praise: "],
  ];
  const groups = kinds.map(([label, level, polarity, prefix]) => {
    const labels = reviews.labels.filter((one) => one.polarity === polarity && one.isSpecific);
    const all = [...new Set(labels.map((one) => one[level]).filter(Boolean))].map((name) => {
      const query = { [level]: name, polarity };
      return { name, address: toAddress(query), count: reviews.select(query).length };
    });
    const options = all
      .sort((a, b) => b.count - a.count)
      .filter(
        (one, i) =>
          (i < MOST_SUBJECTS && one.count >= LEAST_REVIEWS) || shown.includes(one.address),
      )
      .map(({ name, address }) => {
        const option = new Option(name, address);
        option.dataset.heading = prefix + name;
        return option;
      });
    const cut = options.length < all.length ? `: the top ${options.length} of ${all.length}` : "";
    return make("optgroup", { label: label + cut }, ...options);
  });
  return groups.filter((group) => group.children.length);
}
