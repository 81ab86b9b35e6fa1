// A card is dragged, or keyed, to another lane of its own row.

/** @import { IssueState } from "#graphql" */
import { moveToLane } from "../../actions/move.js";
import { mayWork } from "../../api/workspace.js";
import { route } from "../../shell/router.js";
import { cardFor } from "./focus.js";

const MOVABLE = ".lane .card[data-issue]";

/** @param {HTMLElement} root @param {AbortSignal} signal */
export function allowDragging(root, signal) {
  /** @type {{id: string, from: Element} | null} */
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
    const from = card?.closest(".lane");
    dragged = mayWork() && card instanceof HTMLElement && from ? { id: String(card.dataset.issue), from } : null;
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
    moveToLane(dragged.id, stateOf(lane));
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
  if (!mayWork() || !(card instanceof HTMLElement) || !lane) return false;
  moveToLane(String(card.dataset.issue), stateOf(lane));
  cardFor(String(card.dataset.key))?.parentElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
  return true;
}

/** @param {Element} lane */
function stateOf(lane) {
  return /** @type {IssueState} */ (lane.getAttribute("data-lane"));
}
