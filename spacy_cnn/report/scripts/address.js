// The page's state, which lives in its address: a filter, and perhaps a query that is being read.

import { parseQuery, toAddress } from "./queries.js";

export function readAddress() {
  const address = location.hash.slice(1);
  const reading = new URLSearchParams(address).get("read");
  const { left_out: _, ...filter } = parseQuery(address);
  return { filter, reading: reading === null ? null : parseQuery(reading) };
}

export function spellAddress({ filter, reading }) {
  return `#${toAddress(reading ? { ...filter, read: toAddress(reading) } : filter)}`;
}

/** Record a state, as a new step in the history or in place of the last. */
export function writeAddress(state, isAmendment) {
  try {
    history[isAmendment ? "replaceState" : "pushState"](null, "", spellAddress(state));
  } catch {
    // A preview in a sandboxed frame may have no history. The page works without.
  }
}
