// A range of tokens as text, with some of it marked.

import { make } from "./dom.js";
import { accepts } from "./queries.js";

const QUOTED_ROWS = 40;
const REACH = 22; // Tokens on each side of a judgement.
const BEST_LENGTH = 16;

/** Return nodes for the tokens. Each mark has a `className`, and later ones lie on top. */
export function highlight(texts, start, end, marks) {
  const owners = new Array(end - start).fill(null);
  for (const mark of marks) {
    if (mark.end > start) owners.fill(mark, Math.max(mark.start - start, 0), mark.end - start);
  }
  const nodes = [];
  for (let from = 0, to = 1; from < owners.length; from = to++) {
    while (to < owners.length && looksAlike(owners[to], owners[from])) to++;
    const text = texts.spell(start + from, start + to);
    if (owners[from]) {
      const { className = "", title = "" } = owners[from];
      const words = text.replace(/^ /, "");
      nodes.push(words === text ? "" : " ", make("mark", { className, title }, words));
    } else nodes.push(text);
  }
  return nodes;
}

function looksAlike(mark, other) {
  return mark?.label === other?.label && mark?.className === other?.className;
}

/** Return nodes for a short sentence, on the theme alone, in which some row meets a query. */
export function quote({ texts, reviews }, rows, query) {
  let best = { misfit: Infinity };
  const named = (query.theme ?? query.topic ?? "").toLowerCase().match(/(?<!\S)\S{3,5}/g) ?? [];
  let left = QUOTED_ROWS;
  for (const row of rows) {
    if (!texts.isReadable[row]) continue;
    for (const passage of texts.read(row)) {
      const marks = passage.marks.filter((mark) => accepts(query, reviews.labels[mark.label]));
      if (!marks.length) continue;
      const sentence = findSentence(texts, passage, marks[0]);
      const isInside = (mark) => mark.start >= sentence.start && mark.start < sentence.end;
      const asides = passage.marks.filter(isInside).length - marks.filter(isInside).length;
      const text = texts.spell(sentence.start, sentence.end).toLowerCase();
      const missing = named.filter((word) => !text.includes(word)).length;
      const misfit =
        Math.abs(sentence.end - sentence.start - BEST_LENGTH) + 4 * asides + 8 * missing;
      if (misfit < best.misfit) best = { ...sentence, misfit, marks };
    }
    if (!left--) break;
  }
  if (!best.marks) return [];
  const [first, ...others] = highlight(texts, best.start, best.end, best.marks);
  return [best.before + (best.before ? first : first.trimStart()), ...others, best.after];
}

function findSentence(texts, passage, mark) {
  const follows = (at) => /^\n|^[。！？]|^[.!?…]\s/.test(texts.spell(at - 1, at + 1));
  const isEdge = (at) => at === passage.start || at === passage.end || follows(at);
  let { start, end } = mark;
  while (!isEdge(start) && start > mark.start - REACH) start--;
  while (!isEdge(end) && end < mark.end + REACH) end++;
  return { start, end, before: isEdge(start) ? "" : "…", after: isEdge(end) ? "" : " …" };
}
