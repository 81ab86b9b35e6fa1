import { request } from "../../api/client.js";
import { graphql } from "../../api/graphql.js";
import { icon } from "../../components/icons.js";
import { h, submitHandler, valueOf } from "../../lib/dom.js";
import { itemUrl, navigate, route, urlWith } from "../../shell/router.js";
import { moveFocus } from "../cards/focus.js";

const DEBOUNCE = 150;
const LOOKUP = graphql("query Lookup($ref: String!) { issue(ref: $ref) { key } pull: pullRequest(ref: $ref) { key } }");

let timer = 0;

/** @param {string} text */
export function isKeyOrUrl(text) {
  return /^\S+(?:[-#!]\d+|\/\S+\/\S+)$/.test(text);
}

export function searchField() {
  /** @param {Event} event */
  function oninput(event) {
    const field = /** @type {Element} */ (event.target);
    clearTimeout(timer);
    timer = setTimeout(() => field.isConnected && search(valueOf(event)), DEBOUNCE);
  }
  return h("form.search", { role: "search", onsubmit: submitHandler(({ q }) => choose(q)) },
    icon("search"),
    h("input", {
      type: "search",
      name: "q",
      value: route.value.params.get("q") ?? "",
      placeholder: "Words, a key or a URL",
      "aria-label": "Search",
      autocomplete: "off",
      maxlength: 500,
      oninput,
    }),
    h("kbd.wide-only", { "aria-hidden": true }, "/"));
}

/** One search makes one entry in the history, however many letters it has. @param {string} q */
function search(q) {
  if (q !== (route.value.params.get("q") ?? "")) navigate(urlWith({ q }), { series: "search" });
}

/** Opens the item that `text` names, wherever it is; otherwise goes to the results. @param {string} text */
async function choose(text) {
  clearTimeout(timer);
  search(text);
  const found = isKeyOrUrl(text) ? await request(LOOKUP, { ref: text }).catch(() => null) : null;
  if (found?.issue) navigate(itemUrl({ kind: "issue", ref: found.issue.key }));
  else if (found?.pull) navigate(itemUrl({ kind: "pull", ref: found.pull.key }));
  else moveFocus(0, 1);
}
