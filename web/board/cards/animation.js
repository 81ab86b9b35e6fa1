// Animation lets the eye follow a card from where it was to where it is.

import { rangeInView } from "./in-view.js";

const SLIDE = { duration: 450, easing: "cubic-bezier(0.3, 0, 0.1, 1)" };
const HIGHLIGHT = { duration: 2500, easing: "ease-in", pseudoElement: "::before" };
/** More lane changes than this in one redraw are not animated. */
const MAX_LANE_CHANGES = 8;
/** No eye follows this many moves in this time. From then on cards jump to their places, until the redraws slow down. */
const BUSY = { moves: 5, milliseconds: 2000 };

/**
 * @typedef {{card: HTMLElement, lane: Element, index: number, box: DOMRect, laneBox: DOMRect}} Position
 *   A card that is out of view has the `box` of the first one beyond that edge of the window.
 */

/** These are the times of the latest redraws that moved a card in view, or were not animated. @type {number[]} */
let movedAt = [];

/** @param {HTMLElement} root @param {() => void} redraw */
export function animateRedraw(root, redraw) {
  const time = performance.now();
  movedAt = movedAt.filter((at) => time - at < BUSY.milliseconds);
  if (movedAt.length >= BUSY.moves) {
    movedAt.push(time);
    return redraw();
  }
  const before = positions(root);
  redraw();
  // Everything is measured before any animation starts, since each would force another layout.
  const moves = [...positions(root)].flatMap(([id, now]) => {
    const was = before.get(id);
    // A chunk that is laid out for the first time shifts those below it, which is no move.
    const hasMoved = was && (was.lane !== now.lane || (was.index !== now.index && Math.abs(was.box.top - now.box.top) >= 1));
    return hasMoved && (inViewport(was.box) || inViewport(now.box)) ? [{ was, now }] : [];
  });
  if (moves.length) movedAt.push(time);
  const crossing = moves.filter(({ was, now }) => was.lane !== now.lane);
  for (const { now } of crossing) highlight(now.card);
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const { was, now } of crossing.slice(0, MAX_LANE_CHANGES)) animateLaneChange(was, now);
  for (const { was, now } of moves) {
    if (was.lane === now.lane) now.card.animate({ translate: [`0 ${was.box.top - now.box.top}px`, "0 0"] }, SLIDE);
  }
}

/** @param {HTMLElement} root */
function positions(root) {
  /** @type {Map<string, Position>} */
  const found = new Map();
  for (const lane of root.querySelectorAll(".cards")) {
    const titles = [...lane.querySelectorAll(".card-title")];
    const cards = titles.map((title) => /** @type {HTMLElement} */ (title.parentElement));
    const { from, to } = rangeInView(cards);
    const first = Math.max(0, from - 1);
    const boxes = cards.slice(first, to + 1).map((card) => card.getBoundingClientRect());
    const laneBox = lane.getBoundingClientRect();
    cards.forEach((card, index) => {
      const box = boxes[Math.max(0, Math.min(index - first, boxes.length - 1))];
      found.set(titles[index].id, { card, lane, index, box, laneBox });
    });
  }
  return found;
}

/** The compositor fades the ring by itself, whereas a fading colour is painted in every frame. @param {HTMLElement} card */
function highlight(card) {
  card.toggleAttribute("data-moved", true);
  card.animate({ opacity: [1, 0] }, HIGHLIGHT).onfinish = () => card.removeAttribute("data-moved");
}

/** A lane clips its cards, so a copy of the card moves above all lanes. @param {Position} was @param {Position} now */
function animateLaneChange(was, now) {
  const copy = /** @type {HTMLElement} */ (now.card.cloneNode(true));
  copy.querySelector("[id]")?.removeAttribute("id");
  copy.removeAttribute("data-key");
  const overlay = document.createElement("ul");
  overlay.className = `flight ${now.lane.closest(".rows") ? "rows" : "columns"}`;
  overlay.inert = true;
  overlay.style.width = `${now.box.width}px`;
  overlay.append(copy);
  document.body.append(overlay);

  /** @param {Position} place */
  function frame({ box, laneBox: { top, bottom } }) {
    const nearest = Math.max(top, Math.min(box.top, bottom, innerHeight));
    return { translate: `${box.left}px ${nearest}px`, opacity: Math.abs(nearest - box.top) < 1 && inViewport(box) ? 1 : 0 };
  }
  overlay.animate([frame(was), frame(now)], SLIDE).onfinish = () => overlay.remove();
  now.card.animate({ opacity: [0, 0] }, SLIDE);
}

/** @param {DOMRect} box */
function inViewport(box) {
  return box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth;
}
