import { CARD_ACTIONS } from "../actions/card-actions.js";
import { iconButton } from "../components/controls.js";
import { draw, h, region } from "../lib/dom.js";
import { VIEWS } from "./views.js";

/** @type {[action: string, keys: string[]][]} */
const KEYS = [
  ["Find an item, view or action", ["Ctrl K"]],
  ["Search, or trace a key", ["/"]],
  ["Since yesterday, and back", ["y"]],
  ["Next card", ["j", "↓"]],
  ["Previous card", ["k", "↑"]],
  ["Lane to the left", ["h", "←"]],
  ["Lane to the right", ["l", "→"]],
  ["Open the card", ["Enter"]],
  ["Move it one lane left", ["H", "⇧←"]],
  ["Move it one lane right", ["L", "⇧→"]],
  ...CARD_ACTIONS.map(({ title, key }) => /** @type {[string, string[]]} */ ([title, [key]])),
  ["Close, or leave a field", ["Esc"]],
  ["This list", ["?"]],
];

export function showHelp() {
  const dialog = () => region("help").querySelector("dialog");
  draw(region("help"),
    h("dialog.help", { "aria-labelledby": "help-title", closedby: "any" },
      h("div.spread",
        h("h2", { id: "help-title" }, "Keyboard shortcuts"),
        iconButton("cross", "Close", { onclick: () => dialog()?.close() })),
      h("div.help-columns",
        h("dl", KEYS.map(([action, keys]) => row(action, keys, "or"))),
        h("dl", VIEWS.map((view) => row(view.title, ["g", view.key], "then"))))));
  dialog()?.showModal();
}

/** @param {string} action @param {string[]} keys @param {string} separator */
function row(action, keys, separator) {
  return h("div.spread",
    h("dt", action),
    h("dd.quiet", keys.map((key, index) => [index > 0 && ` ${separator} `, h("kbd", key)])));
}
