// Building elements. Users' text only ever becomes text nodes and attribute values.

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function find(selector, within = document) {
  return within.querySelector(selector);
}

export function findAll(selector, within = document) {
  return [...within.querySelectorAll(selector)];
}

/** Set an element's text, sparing the browser a new layout if it is the same. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Make these the children of an element, touching it only if they are not already. */
export function setChildren(element, children) {
  const old = element.children;
  const isSame = old.length === children.length && children.every((child, i) => child === old[i]);
  if (!isSame) element.replaceChildren(...children);
}

/** Tell whether an element shows the figures of all reviews, whatever the filter. */
export function isWhole(element) {
  return element.closest("[data-whole]") !== null;
}

/** Return a link that opens the reviews at an address. */
export function makeLink(address, text) {
  const link = make("a", { href: "#" }, text);
  link.dataset.reviews = address;
  return link;
}
