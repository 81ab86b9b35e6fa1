import { icon } from "../components/icons.js";
import { h, valueOf } from "../lib/dom.js";

/** @param {string} label @param {string} placeholder @param {(text: string) => void} find */
export function searchField(label, placeholder, find) {
  const oninput = (/** @type {Event} */ event) => find(valueOf(event));
  return h("div.search",
    icon("search"),
    h("input", { type: "search", placeholder, "aria-label": label, autocomplete: "off", spellcheck: "false", oninput }));
}
