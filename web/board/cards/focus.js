// The keyboard moves the focus between cards.

import { region } from "../../lib/dom.js";
import { itemUrl, navigate, route } from "../../shell/router.js";

/**
 * Moves the focus by -1, 0 or 1 in each direction, and an open panel with it. Returns false if there is no card.
 * @param {number} across @param {number} down
 */
export function moveFocus(across, down) {
  const cards = titles(region("view"));
  if (!cards.length) return false;
  const { item } = route.value;
  const current = cards.find((each) => each.parentElement?.contains(document.activeElement))
    ?? (item && cardFor(item.ref));
  const next = !current ? cards[0] : across ? nearestInNextLane(current, across) : nextInLane(current, cards, down);
  next?.focus({ preventScroll: true });
  next?.parentElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (item && next) {
    const kind = next.pathname.startsWith("/pull/") ? "pull" : "issue";
    navigate(itemUrl({ kind, ref: String(next.parentElement?.dataset.key) }), { replace: true });
  }
  return true;
}

/** Scrolls after the keyboard's card if `redraw` moves it, unless the reader had scrolled away. @param {() => void} redraw */
export function keepFocusInView(redraw) {
  const title = region("view").querySelector(".card-title:focus-visible");
  const before = title?.getBoundingClientRect();
  redraw();
  if (!title || !before || before.bottom < region("view").getBoundingClientRect().top || before.top > innerHeight) return;
  if (title.getBoundingClientRect().top === before.top) return;
  // The title comes last, since a card may be taller than the view.
  for (const part of [title.parentElement, title]) part?.scrollIntoView({ block: "nearest" });
}

/** @param {string} key */
export function cardFor(key) {
  return titles(region("view")).find((each) => each.parentElement?.dataset.key === key);
}

/** Marks the card whose item is in the panel. */
export function markOpenCard() {
  const key = route.value.item?.ref;
  for (const card of region("view").querySelectorAll(`.card:is([data-open], [data-key="${CSS.escape(key ?? "")}"])`)) {
    card.toggleAttribute("data-open", card.getAttribute("data-key") === key);
  }
}

/** @param {Element} within */
function titles(within) {
  const all = within.querySelectorAll(".card-title:not(details:not([open]) *)");
  return /** @type {HTMLAnchorElement[]} */ ([...all]);
}

/** @param {HTMLAnchorElement} current @param {HTMLAnchorElement[]} cards @param {number} step */
function nextInLane(current, cards, step) {
  const laneOf = (/** @type {Element} */ card) => card.closest(".columns .lane")?.getAttribute("data-lane");
  const column = cards.filter((each) => laneOf(each) === laneOf(current));
  return column[column.indexOf(current) + step];
}

/** Returns the card at the nearest height in the next lane that has any. @param {Element} current @param {number} step */
function nearestInNextLane(current, step) {
  const sibling = step > 0 ? "nextElementSibling" : "previousElementSibling";
  const { top } = current.getBoundingClientRect();
  const distance = (/** @type {Element} */ card) => Math.abs(card.getBoundingClientRect().top - top);
  for (let lane = current.closest(".lane")?.[sibling]; lane; lane = lane[sibling]) {
    const [nearest] = titlesAround(lane, top).sort((a, b) => distance(a) - distance(b));
    if (nearest) return nearest;
  }
  return undefined;
}

/** Measuring every card would have the browser lay out the chunks that it skips. @param {Element} lane @param {number} top */
function titlesAround(lane, top) {
  const chunks = [...lane.querySelectorAll(".chunk")];
  const at = Math.max(0, chunks.findLastIndex((chunk) => chunk.getBoundingClientRect().top <= top));
  return chunks.length ? chunks.slice(at, at + 2).flatMap(titles) : titles(lane);
}
