import { CARD_ACTIONS } from "../actions/card-actions.js";
import { chosenIssue } from "../actions/target.js";
import { moveAcross } from "../board/cards/drag.js";
import { moveFocus } from "../board/cards/focus.js";
import { toggleSinceYesterday } from "../events/since-yesterday.js";
import { region } from "../lib/dom.js";
import { showHelp } from "./help.js";
import { showPalette } from "./palette.js";
import { itemUrl, navigate, route, viewUrl } from "./router.js";
import { VIEWS } from "./views.js";

/** Each returns false to leave the key to the browser. @type {Record<string, () => unknown>} */
const ACTIONS = {
  "/": focusSearch,
  "?": showHelp,
  y: toggleSinceYesterday,
  j: () => moveFocus(0, 1),
  k: () => moveFocus(0, -1),
  h: () => moveFocus(-1, 0),
  l: () => moveFocus(1, 0),
  ArrowDown: () => !inPanel() && moveFocus(0, 1),
  ArrowUp: () => !inPanel() && moveFocus(0, -1),
  ArrowLeft: () => !inPanel() && moveFocus(-1, 0),
  ArrowRight: () => !inPanel() && moveFocus(1, 0),
  H: () => moveAcross(-1),
  L: () => moveAcross(1),
  "Shift ArrowLeft": () => moveAcross(-1),
  "Shift ArrowRight": () => moveAcross(1),
  ...Object.fromEntries(CARD_ACTIONS.map(({ key, run }) => [key, () => onChosenIssue(run)])),
  Escape: () => Boolean(route.value.item) && navigate(itemUrl(null)),
};

/** @param {AbortSignal} signal */
export function listenForKeys(signal) {
  let previous = "";
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const afterG = previous === "g";
    previous = "";
    if ((event.metaKey || event.ctrlKey) && key?.toLowerCase() === "k" && !event.shiftKey && !event.altKey) {
      event.preventDefault();
      if (!document.querySelector("dialog[open]")) showPalette();
      return;
    }
    if (event.metaKey || event.ctrlKey || event.altKey || event.isComposing) return;
    if (event.defaultPrevented || document.querySelector("dialog[open], :popover-open")) return;
    if (target instanceof HTMLElement && target.matches("input:not([type=checkbox]), select, textarea")) {
      if (key !== "Escape") return;
      event.preventDefault();
      /** @type {HTMLElement | null} */ (target.closest("[tabindex='-1']"))?.focus();
      return;
    }
    const view = afterG && VIEWS.find((each) => each.key === key);
    if (view) return navigate(viewUrl(view));
    previous = key;
    // With Caps Lock on, a letter that only moves the focus must not move a card.
    const name = event.shiftKey ? (key.startsWith("Arrow") ? `Shift ${key}` : key) : key.length === 1 ? key.toLowerCase() : key;
    if (ACTIONS[name] && ACTIONS[name]() !== false) event.preventDefault();
  }, { signal });
}

/** @param {(issue: import("../actions/target.js").Target) => unknown} run */
function onChosenIssue(run) {
  const issue = chosenIssue();
  return issue ? run(issue) : false;
}

function focusSearch() {
  const field = region("view").querySelector("input[type=search]");
  if (!(field instanceof HTMLInputElement)) return false;
  field.focus();
  field.select();
  return true;
}

function inPanel() {
  return region("panel").contains(document.activeElement);
}
