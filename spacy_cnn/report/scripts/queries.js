// A query is an object of conditions, named as in queries.py. Its values are strings.

import { fromIso, spellDay } from "./formats.js";

const ABOUT = ["topic", "theme", "category", "request", "polarity", "specific"];
const POLARITIES = { negative: "Complaints", positive: "Praise", none: "Outside the filter" };
const FLAGS = {
  request: "Requests",
  specific: "About something in particular",
  undated: "No date",
  unrated: "No rating",
  unexplained: "No particular problem named",
};
const NAMES = {
  topic: "Topic",
  theme: "Theme",
  category: "Category",
  language: "Language",
  left_out: "Left out",
  search: "Says",
};
const BOUNDS = {
  since: [fromIso, Math.max, (day) => `From ${spellDay(day)}`],
  until: [fromIso, Math.min, (day) => `Up to ${spellDay(day)}`],
  lowest: [Number.parseFloat, Math.max, (rating) => `Rated ${rating} or more`],
  highest: [Number.parseFloat, Math.min, (rating) => `Rated ${rating} or less`],
};

const parsed = new Map();

/** The query that no review meets. */
const NOTHING = { polarity: "none" };

/** Read an address, passing over what is not a condition. */
export function parseQuery(address) {
  if (!parsed.has(address)) {
    const pairs = [...new URLSearchParams(address)].filter((pair) => isCondition(...pair));
    parsed.set(address, Object.freeze(Object.fromEntries(pairs)));
  }
  return parsed.get(address);
}

export function toAddress(query) {
  return new URLSearchParams(query).toString();
}

function isCondition(key, value) {
  if (Object.hasOwn(BOUNDS, key)) return Number.isFinite(BOUNDS[key][0](value));
  if (Object.hasOwn(FLAGS, key)) return value === "yes";
  if (key === "polarity") return Object.hasOwn(POLARITIES, value);
  return Object.hasOwn(NAMES, key) || /^(by|not)\./.test(key);
}

/** Return the query for the reviews that meet both. */
export function merge(first, second) {
  const merged = { ...first, ...second };
  for (const [key, value] of Object.entries(first)) {
    if (merged[key] === value) continue;
    if (!Object.hasOwn(BOUNDS, key)) return NOTHING;
    const [read, tighter] = BOUNDS[key];
    if (tighter(read(value), read(merged[key])) === read(value)) merged[key] = value;
  }
  return merged;
}

function pick(query, isKept) {
  const picked = {};
  for (const key in query) if (isKept(key)) picked[key] = query[key];
  return picked;
}

/** Return the conditions on what one judgement says. */
export function aboutOf(query) {
  return pick(query, (key) => ABOUT.includes(key));
}

/** Return the conditions on the review itself. Shares are of the reviews that meet these. */
export function scopeOf(query) {
  return pick(query, (key) => !ABOUT.includes(key));
}

export function without(query, ...keys) {
  return pick(query, (key) => !keys.includes(key));
}

export function isEmpty(query) {
  return Object.keys(query).length === 0;
}

/** Tell whether a judgement with this label meets a query's conditions. */
export function accepts(query, label) {
  const isSame = (key) => query[key] === undefined || query[key] === label[key];
  const hasTheme = label.category === null && query.theme === (label.theme ?? "");
  return (
    (query.theme === undefined || hasTheme) &&
    isSame("polarity") &&
    isSame("topic") &&
    isSame("category") &&
    (label.request || !query.request) &&
    (label.isSpecific || !query.specific)
  );
}

/** Say one condition in words. */
export function describeCondition(key, value, { isYesOrNo, scale }) {
  if (isYesOrNo && (key === "lowest" || key === "highest")) {
    const isKept = (rating) => (key === "lowest" ? rating >= value : rating <= value);
    const answers = ["no", "yes"].filter((_, i) => isKept(scale[i]));
    return `Said ${answers.join(" or ") || "neither"}`;
  }
  if (Object.hasOwn(BOUNDS, key)) return BOUNDS[key][2](BOUNDS[key][0](value));
  if (Object.hasOwn(FLAGS, key)) return FLAGS[key];
  if (key === "polarity") return POLARITIES[value];
  if (key === "theme" && !value) return "No theme";
  if (Object.hasOwn(NAMES, key)) return `${NAMES[key]}: ${value || "any reason"}`;
  const column = key.slice(key.indexOf(".") + 1);
  return `${column}: ${key.startsWith("not.") ? "not " : ""}${value || "(blank)"}`;
}
