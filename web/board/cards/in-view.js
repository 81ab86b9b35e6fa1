// A lane may hold hundreds of cards, and only a few are on the screen. These are found without measuring the rest.

/** The last card stands for the button below it. */
const CHOSEN = ".card:is(:focus-within, [data-open]), .chunk:has(+ .more:focus-within) > :last-child";

/**
 * Returns the index of the first card that is at the height of the window, and of the first that is below it.
 * @param {Element[]} cards They are one lane's, from the top down.
 */
export function rangeInView(cards) {
  return {
    from: firstThat(cards, ({ bottom }) => bottom > 0),
    to: firstThat(cards, ({ top }) => top >= innerHeight),
  };
}

/**
 * Says which of a lane's cards the reader would miss. `keys` has those with the focus or in the panel, and those in
 * view of a lane that is scrolled. At a lane's top, new cards push the others down, so `fromTop` counts the places in view.
 * @param {string} name The lanes of that name in all swimlanes are included.
 */
export function readersPlace(name) {
  const place = { keys: new Set(), fromTop: 0 };
  for (const list of document.querySelectorAll(`[data-lane=${name}] .cards`)) {
    const cards = [...list.querySelectorAll(".card")];
    const { from, to } = rangeInView(cards);
    if (from === 0) place.fromTop = Math.max(place.fromTop, to);
    const used = [...list.querySelectorAll(CHOSEN), ...(from === 0 ? [] : cards.slice(from, to))];
    for (const card of used) place.keys.add(card.getAttribute("data-key"));
  }
  return place;
}

/** @param {Element[]} cards @param {(box: DOMRect) => boolean} holds It holds for every card from some point on. */
function firstThat(cards, holds) {
  let [low, high] = [0, cards.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(roughBox(cards[middle]))) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Measuring a card would have the browser lay out its chunk, so one that is out of view stands for it. @param {Element} card */
function roughBox(card) {
  const box = (card.parentElement ?? card).getBoundingClientRect();
  return box.bottom > 0 && box.top < innerHeight ? card.getBoundingClientRect() : box;
}
