/** @import { Child } from "../lib/dom.js" */
import { iconButton } from "../components/controls.js";
import { toast } from "../components/toast.js";
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";

const OPEN_LEVELS = 3;

/** Shows JSON that can be folded and copied. @param {string} title @param {unknown} value */
export function valueTree(title, value) {
  const copy = () => navigator.clipboard.writeText(JSON.stringify(value, null, 2)).then(
    () => toast("Copied"),
    () => toast("The browser did not allow copying.", { failed: true }));
  return h("div.value", { key: title, role: "group", "aria-label": title },
    h("div.spread", h("h3", title), navigator.clipboard && iconButton("copy", `Copy the ${title.toLowerCase()}`, { onclick: copy })),
    h("div.tree", branches(value, 0)));
}

/** @param {unknown} value @param {number} depth @returns {Child} */
function branches(value, depth) {
  if (!hasParts(value)) return leaf(value);
  return Object.entries(value).map(([name, part]) => {
    if (!hasParts(part)) return h("div", h("span.quiet", `${name}: `), leaf(part));
    const size = plural(Object.keys(part).length, Array.isArray(part) ? "item" : "field");
    return h("details", { open: depth < OPEN_LEVELS },
      h("summary", name, h("span.quiet", ` ${size}`)),
      branches(part, depth + 1));
  });
}

/** @param {unknown} value @returns {value is object} */
function hasParts(value) {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

/** @param {unknown} value */
function leaf(value) {
  return h("span", { "data-tone": typeof value === "string" ? "good" : "accent" }, JSON.stringify(value ?? null));
}
