// Trends: redrawing them as charts.py does, and reading or opening one period.

import { find, setText } from "./dom.js";
import { spellNumber, spellPercent, spellPeriod, toIso } from "./formats.js";
import { merge, parseQuery } from "./queries.js";
import { bisect } from "./texts.js";

const drawn = new WeakMap();
const periodsOfRows = new Map();
const sizesOfPeriods = new WeakMap();

/** Draw the share that some rows are of others, in each period. */
export function drawTrend(element, reviews, rows, among, unit = reviews.calendar.unit) {
  const counts = countPeriods(reviews, rows, unit);
  if (sizesOfPeriods.get(among)?.unit !== unit) {
    sizesOfPeriods.set(among, { unit, totals: countPeriods(reviews, among, unit) });
  }
  const { totals } = sizesOfPeriods.get(among);
  const shares = counts.map((count, i) => count / Math.max(totals[i], 1));
  const thin = Math.min(reviews.calendar.thin, Math.max(...totals) / 3);
  const isSolid = (i) => totals[i] >= thin;
  const top = Math.max(0, ...shares.filter((_, i) => isSolid(i))) || Math.max(0, ...shares);
  const paths = { solid: "", faint: "" };
  for (const [i, share] of shares.entries()) {
    const height = Math.ceil(Math.min((100 * share) / top - 1e-6, 100));
    if (share) paths[isSolid(i) ? "solid" : "faint"] += `M${i}.1 100v-${height}h.8V100`;
  }
  if (!find("svg", element)) element.append(find("#reader svg").cloneNode(true));
  find("svg", element).setAttribute("viewBox", `0 0 ${counts.length} 100`);
  for (const [name, path] of Object.entries(paths)) {
    find(`.${name}`, element).setAttribute("d", path);
  }
  if (element.matches(".chart")) {
    drawn.set(element, { counts, totals, unit, edges: reviews.calendar.edges[unit] });
    setText(find(".top", element), spellPercent(top));
    point(element, null);
  }
}

/** Let the pointer and the arrow keys read a chart's periods, and `open` the reviews of one. */
export function makeExplorable(chart, open) {
  const plot = find(".plot", chart);
  Object.assign(plot, { tabIndex: 0, role: "slider", ariaValueMin: 0, ariaValueNow: 0 });
  plot.ariaLabel = "Period. Enter opens its reviews.";
  const choose = () => {
    const { edges, at } = drawn.get(chart);
    if (at === null) return;
    const period = { since: toIso(edges[at]), until: toIso(edges[at + 1] - 1) };
    open(merge(parseQuery(chart.dataset.trend), period));
  };
  const follow = (event) => {
    const { left, width } = plot.getBoundingClientRect();
    point(chart, Math.floor(((event.clientX - left) / width) * drawn.get(chart).counts.length));
  };
  plot.addEventListener("pointermove", follow);
  plot.addEventListener("click", (event) => {
    follow(event);
    choose();
  });
  plot.addEventListener("focus", () => point(chart, drawn.get(chart).at ?? Infinity));
  for (const type of ["pointerleave", "blur"])
    plot.addEventListener(type, () => point(chart, null));
  plot.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (step) point(chart, drawn.get(chart).at + step);
    else if (event.key === "Enter") choose();
    else return;
    event.preventDefault();
  });
}

function point(chart, place) {
  const state = drawn.get(chart);
  const { counts, totals, unit, edges } = state;
  const plot = find(".plot", chart);
  const at = place === null ? null : Math.max(0, Math.min(place, counts.length - 1));
  state.at = at;
  let text = `Share of reviews, by ${unit}`;
  if (at !== null) {
    const share = totals[at] ? ` (${spellPercent(counts[at] / totals[at])})` : "";
    const figures = `${spellNumber(counts[at])} of ${spellNumber(totals[at])}${share}`;
    text = `${spellPeriod(unit, edges[at])}: ${figures}`;
    Object.assign(plot, { ariaValueMax: counts.length - 1, ariaValueNow: at, ariaValueText: text });
  }
  plot.style.setProperty("--at", at === null ? 0 : at / counts.length);
  plot.style.setProperty("--width", at === null ? 0 : 1 / counts.length);
  setText(find(".readout", chart), text);
}

function countPeriods(reviews, rows, unit) {
  const edges = reviews.calendar.edges[unit];
  if (!periodsOfRows.has(unit)) {
    const periods = new Uint16Array(reviews.length);
    for (let row = 0; row < periods.length; row++) {
      periods[row] = bisect(edges, reviews.days[row] + 1); // 0 for a row with no date.
    }
    periodsOfRows.set(unit, periods);
  }
  const [periods, counts] = [periodsOfRows.get(unit), new Array(edges.length + 1).fill(0)];
  for (let i = 0; i < rows.length; i++) counts[periods[rows[i]]]++;
  return counts.slice(1, -1);
}
