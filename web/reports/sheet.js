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
  return h("section.sheet", { key: sheetIdentity(), role: "dialog", "aria-label": title, tabindex: -1 },
    h("div.panel-bar", h("strong.clip", { dir: "auto", title }, title), iconButton("cross", "Close", { onclick: closeSheet })),
    h("div.sheet-body", children));
}
