// A card is dragged, or keyed, to another lane of its own row.

/** @import { IssueState } from "#graphql" */
/** @import { Target } from "../../actions/target.js" */
import { moveToLane } from "../../actions/move.js";
import { targetAt } from "../../actions/target.js";
import { route } from "../../shell/router.js";
import { cardFor } from "./focus.js";

const MOVABLE = ".lane .card[data-issue]";
/** A card that is keyed on across a lane within this time does not stop in it. */
const KEY_DELAY = 600;

/** @param {HTMLElement} root @param {AbortSignal} signal */
export function allowDragging(root, signal) {
  /** @type {{issue: Target, from: Element} | null} */
  let dragged = null;

  /** @param {DragEvent} event */
  function laneUnder({ target }) {
    const lane = target instanceof Element ? target.closest(".lane") : null;
    return dragged && lane !== dragged.from && lane?.parentElement === dragged.from.parentElement ? lane : null;
  }

  /** @param {Element | null} lane */
  function highlight(lane) {
    for (const each of root.querySelectorAll(".lane")) each.toggleAttribute("data-drop", each === lane);
  }

  root.addEventListener("dragstart", (event) => {
    const card = event.target instanceof Element && event.target.matches(".card-title") ? event.target.closest(MOVABLE) : null;
    const [issue, from] = [targetAt(card), card?.closest(".lane")];
    dragged = issue && from ? { issue, from } : null;
    if (!dragged || !card || !event.dataTransfer) return;
    const { left, top } = card.getBoundingClientRect();
    event.dataTransfer.effectAllowed = "all";
    event.dataTransfer.setDragImage(card, event.clientX - left, event.clientY - top);
  }, { signal });
  for (const name of /** @type {const} */ (["dragenter", "dragover"])) {
    root.addEventListener(name, (event) => {
      const lane = laneUnder(event);
      highlight(lane);
      if (!lane || !event.dataTransfer) return;
      event.preventDefault();
      event.dataTransfer.dropEffect = "move";
    }, { signal });
  }
  root.addEventListener("drop", (event) => {
    const lane = laneUnder(event);
    highlight(null);
    if (!dragged || !lane) return;
    event.preventDefault();
    moveToLane(dragged.issue, stateOf(lane));
    dragged = null;
  }, { signal });
  root.addEventListener("dragend", () => {
    dragged = null;
    highlight(null);
  }, { signal });
}

/** Moves the focused card one lane on or back. Returns false if there is no such card or lane. @param {1 | -1} step */
export function moveAcross(step) {
  const { item } = route.value;
  const card = document.activeElement?.closest(MOVABLE) ?? (item && cardFor(item.ref)?.closest(MOVABLE));
  const lane = card?.closest(".lane")?.[step > 0 ? "nextElementSibling" : "previousElementSibling"];
  const issue = targetAt(card);
  if (!issue || !lane) return false;
  moveToLane(issue, stateOf(lane), KEY_DELAY);
  cardFor(issue.key)?.parentElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
  return true;
}

/** @param {Element} lane */
function stateOf(lane) {
  return /** @type {IssueState} */ (lane.getAttribute("data-lane"));
}
