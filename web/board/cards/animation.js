// Animation lets the eye follow a card from where it was to where it is.

const SLIDE = { duration: 450, easing: "cubic-bezier(0.3, 0, 0.1, 1)" };
const HIGHLIGHT = { duration: 2500, easing: "ease-in" };
/** More lane changes than this in one redraw are not animated. */
const MAX_LANE_CHANGES = 8;

/** @typedef {{card: HTMLElement, lane: Element, box: DOMRect}} Position */

/** @param {HTMLElement} root @param {() => void} redraw */
export function animateRedraw(root, redraw) {
  if (document.hidden) return redraw();
  const before = positions(root);
  redraw();
  const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
  let laneChanges = 0;
  for (const [id, now] of positions(root)) {
    const was = before.get(id);
    if (!was) continue;
    if (was.lane !== now.lane) {
      now.card.animate({ boxShadow: ["0 0 0 2px var(--accent)", "0 0 0 2px transparent"] }, HIGHLIGHT);
      if (!still && laneChanges++ < MAX_LANE_CHANGES) animateLaneChange(was, now);
    } else if (!still && was.box.top !== now.box.top && (inViewport(was.box) || inViewport(now.box))) {
      now.card.animate({ translate: [`0 ${was.box.top - now.box.top}px`, "0 0"] }, SLIDE);
    }
  }
}

/** @param {HTMLElement} root */
function positions(root) {
  /** @type {Map<string, Position>} */
  const found = new Map();
  for (const title of root.querySelectorAll(".card-title")) {
    const card = /** @type {HTMLElement} */ (title.parentElement);
    const lane = /** @type {Element} */ (card.parentElement);
    found.set(title.id, { card, lane, box: card.getBoundingClientRect() });
  }
  return found;
}

/** A lane clips its cards, so a copy of the card moves above all lanes. @param {Position} was @param {Position} now */
function animateLaneChange(was, now) {
  if (!inViewport(was.box) && !inViewport(now.box)) return;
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
  function frame({ box, lane }) {
    const { top, bottom } = lane.getBoundingClientRect();
    const nearest = Math.max(top, Math.min(box.top, bottom, innerHeight));
    return { translate: `${box.left}px ${nearest}px`, opacity: Math.abs(nearest - box.top) < 1 ? 1 : 0 };
  }
  overlay.animate([frame(was), frame(now)], SLIDE).onfinish = () => overlay.remove();
  now.card.animate({ opacity: [0, 0] }, SLIDE);
}

/** @param {DOMRect} box */
function inViewport(box) {
  return box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth;
}
