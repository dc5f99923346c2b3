// How figures are spelt, as in formats.py. Days are numbered from 1 January 1970.

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const DAY = 86_400_000;

export function spellNumber(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function spellReviews(count) {
  return `${spellNumber(count)} review${count === 1 ? "" : "s"}`;
}

export function spellDecimals(value, places) {
  const rounded = Math.floor(value * 10 ** places + 0.5 + 1e-9) / 10 ** places;
  return rounded.toFixed(places).replace("-", "−");
}

export function spellPercent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share >= 0.995 && share < 1) return ">99%";
  return `${spellDecimals(100 * share, share > 0 && share < 0.0995 ? 1 : 0)}%`;
}

export function spellDay(day) {
  const date = new Date(day * DAY);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${date.getUTCFullYear()}`;
}

export function spellPeriod(unit, day) {
  const [, month, year] = spellDay(day).split(" ");
  const quarter = `Q${MONTHS.indexOf(month) / 3 + 1} ${year}`;
  const week = `Week of ${spellDay(day)}`;
  return { day: spellDay(day), week, month: `${month} ${year}`, quarter, year }[unit];
}

export function toIso(day) {
  return new Date(day * DAY).toISOString().slice(0, 10);
}

export function fromIso(text) {
  return /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) / DAY : Number.NaN;
}
