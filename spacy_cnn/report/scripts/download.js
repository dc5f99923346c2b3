// Saving reviews as CSV, in which no cell can run as a spreadsheet's formula.

import { find, make } from "./dom.js";
import { toIso } from "./formats.js";

const themeOf = (label) => label.theme;
const topicOf = (label) => label.topic ?? label.category;
const SAID = [
  ["complaints", "negative", themeOf],
  ["complaint_topics", "negative", topicOf],
  ["praise", "positive", themeOf],
  ["praise_topics", "positive", topicOf],
];

export function download({ reviews, texts }, rows) {
  const columns = [
    ["review_number", (row) => row + 1],
    ...listFacts(reviews),
    ...texts.columnNames.map((name) => [
      name,
      (_, passages) => {
        const passage = passages.find(({ column }) => column === name);
        return passage ? texts.spell(passage.start, passage.end) : "";
      },
    ]),
    ...SAID.map(([name, ...kind]) => [name, (_, passages) => listSaid(reviews, passages, ...kind)]),
  ];
  const lines = ["\ufeff", toLine(columns.map(([name]) => name))];
  for (const row of rows) {
    if (!texts.isReadable[row]) continue;
    const passages = texts.read(row);
    lines.push(toLine(columns.map(([, read]) => read(row, passages))));
  }
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv;charset=utf-8" }));
  const source = find("#source").textContent.replace(/\.\w+$/, "");
  make("a", { href, download: `${source}-${texts.isSample ? "sample" : "selection"}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function listFacts({ days, ratings, distinctDays, distinctRatings, groups, languages }) {
  const columns = [...groups, ["language", languages]].map(([column, { names, numbers }]) => [
    column,
    (row) => names[numbers[row]],
  ]);
  if (distinctRatings.length) {
    columns.unshift(["rating", (row) => (Number.isNaN(ratings[row]) ? "" : ratings[row])]);
  }
  if (distinctDays.length) {
    columns.unshift(["date", (row) => (Number.isNaN(days[row]) ? "" : toIso(days[row]))]);
  }
  return columns;
}

function listSaid({ labels }, passages, polarity, nameOf) {
  const said = passages.flatMap(({ marks }) => marks.map((mark) => labels[mark.label]));
  const names = said.filter((label) => label.polarity === polarity && label.isSpecific).map(nameOf);
  return [...new Set(names.filter(Boolean))].join("; ");
}

function toLine(cells) {
  const quoted = cells.map((cell) => {
    if (typeof cell === "number") return cell;
    const guard = /^[\t\r]|^\s*[-+=@＝＋－＠]/.test(cell) ? "'" : "";
    return `"${guard}${cell.replaceAll('"', '""')}"`;
  });
  return `${quoted.join(",")}\r\n`;
}
