// A sheet opens beside the page, with a team or the items behind a figure. The URL says which.

/** @import { Child } from "../lib/dom.js" */
import { iconButton } from "../components/controls.js";
import { h } from "../lib/dom.js";
import { navigate, route, urlWith } from "../shell/router.js";

/** These are each page's parameters that belong to its sheet. @type {Record<string, string[]>} */
const PARAMS = {
  teams: ["items", "team", "to", "into", "provider", "scope", "kind", "source"],
  figures: ["items", "other", "of", "no", "theme", "repo", "to", "agent", "label", "type", "project", "scope", "since", "until"],
};

function sheetParams() {
  return PARAMS[route.value.view.name] ?? [];
}

/** @param {import("../shell/router.js").Changes} params With none, the URL closes the sheet. */
export function sheetUrl(params) {
  return urlWith({ ...Object.fromEntries(sheetParams().map((name) => [name, null])), ...params });
}

/** The result changes when the URL asks for another sheet, and is empty when it asks for none. */
export function sheetIdentity() {
  return sheetParams().flatMap((name) => route.value.params.getAll(name).map((value) => `${name}=${value}`)).join("&");
}

export function closeSheet() {
  navigate(sheetUrl({}));
}

/** @param {string} title @param {Child[]} children */
export function sheet(title, ...children) {
  return h("section.sheet", { key: sheetIdentity(), role: "dialog", "aria-label": title, tabindex: -1, onkeydown: wrapTab },
    h("div.panel-bar", h("strong.clip", { dir: "auto", title }, title), iconButton("cross", "Close", { onclick: closeSheet })),
    h("div.sheet-body", children));
}

/** The sheet covers some of the page's controls, so Tab goes round within it. @param {KeyboardEvent} event */
function wrapTab(event) {
  if (event.key !== "Tab") return;
  const frame = /** @type {HTMLElement} */ (event.currentTarget);
  const controls = /** @type {HTMLElement[]} */ ([...frame.querySelectorAll("a[href], summary, :enabled, [tabindex='0']")]);
  const stops = controls.filter((each) => each.tabIndex >= 0 && each.checkVisibility());
  // With nothing but Close, the browser's next stop may be the body, which it lets the keyboard scroll.
  if (stops.length < 2) return;
  const [from, to] = event.shiftKey ? [[frame, stops[0]], stops.at(-1)] : [[stops.at(-1)], stops[0]];
  if (!from.some((each) => each === event.target)) return;
  event.preventDefault();
  to?.focus();
}
