// The browser keeps what is in view in place when cards come and go above it, but gives up on a card that has slid.

import { rangeInView } from "./in-view.js";

/** Scrolls after the cards in view, if `redraw` has shifted them all. @param {HTMLElement} root @param {() => void} redraw */
export function holdScroll(root, redraw) {
  const before = topsInView(root);
  redraw();
  for (const [scroller, tops] of before) {
    const kept = [...tops].filter(([card]) => scroller.contains(card));
    const shifts = kept.map(([card, top]) => card.getBoundingClientRect().top - top).sort((a, b) => a - b);
    // The median leaves out a card that has changed its own place.
    if (shifts.length && shifts.every((shift) => Math.abs(shift) >= 1)) scroller.scrollTop += shifts[shifts.length >> 1];
  }
}

/** Returns the top of each card in view, for each element that is scrolled. @param {HTMLElement} root */
function topsInView(root) {
  /** @type {Map<Element, Map<Element, number>>} */
  const found = new Map();
  for (const lane of root.querySelectorAll(".cards")) {
    const scroller = [lane, lane.closest(".lanes"), lane.closest(".swimlanes")].find((each) => each?.scrollTop);
    if (!scroller) continue;
    const cards = [...lane.querySelectorAll(".card")];
    const { from, to } = rangeInView(cards);
    const tops = found.get(scroller) ?? new Map();
    const edge = scroller.getBoundingClientRect().top;
    for (const card of cards.slice(from, to)) {
      const { top, bottom } = card.getBoundingClientRect();
      if (bottom > edge) tops.set(card, top);
    }
    found.set(scroller, tops);
  }
  return found;
}
