// The URL holds all that a person chose, so that any view can be shared, reloaded or gone back to.

/** @import { View } from "./views.js" */
import { Store } from "../lib/store.js";

/**
 * @typedef {{kind: "issue" | "pull", ref: string}} ItemAddress
 * @typedef {{view: View, item: ItemAddress | null, params: URLSearchParams}} Route
 *   `item` is open in the panel, over `view`.
 * @typedef {Record<string, string | string[] | null>} Changes Null or empty removes a parameter.
 */

/** Their values are words of the pages' own, which a person may type in any case. */
const KEYWORD_PARAMS = ["view", "since", "no", "group", "tab", "items", "effort", "other"];

/** `startRouter` sets the first value. @type {Store<Route>} */
export const route = new Store(/** @type {Route} */ (/** @type {unknown} */ (null)));
/** @type {View[]} */
let views = [];

/** @param {View[]} known */
export function startRouter(known) {
  views = known;
  route.set(read());
  addEventListener("popstate", () => route.set(read()));
  addEventListener("click", followLink);
}

/**
 * Steps of one `series` share an entry in the history, for as long as no other step comes between.
 * @param {string} url @param {{replace?: boolean, series?: string}} [options]
 */
export function navigate(url, { replace, series } = {}) {
  const same = url === location.pathname + location.search;
  const continues = series !== undefined && history.state?.series === series;
  history[replace || same || continues ? "replaceState" : "pushState"]({ series }, "", url);
  route.set(read());
}

/** Returns this page's URL with other parameters. @param {Changes} changes */
export function urlWith(changes) {
  const params = new URLSearchParams(route.value.params);
  for (const [name, values] of Object.entries(changes)) {
    params.delete(name);
    for (const value of [values].flat()) if (value) params.append(name, value);
  }
  return write({ ...route.value, params });
}

/** @param {View} view */
export function viewUrl(view) {
  const { view: current, params } = route.value;
  const carried = view.filtered && current.filtered;
  const kept = new URLSearchParams(carried ? params : "");
  // What happened since yesterday is the same in every view, so going to one shows its lanes.
  kept.delete("since");
  return write({ view, item: null, params: kept });
}

/** Returns this view's URL with an item open, or with none. @param {ItemAddress | null} item */
export function itemUrl(item) {
  return write({ ...route.value, item });
}

/** @returns {Route} */
function read() {
  const given = [...new URLSearchParams(location.search)];
  const params = new URLSearchParams(given.map(([name, value]) => [name, KEYWORD_PARAMS.includes(name) ? value.trim().toLowerCase() : value]));
  const [, kind, ref] = location.pathname.match(/^\/(issue|pull)\/(.+)/) ?? [];
  const name = params.get("view") ?? (kind === "pull" ? "pulls" : "board");
  const view = views.find((each) => (kind ? each.name === name : each.path === location.pathname));
  params.delete("view");
  const item = kind === "issue" || kind === "pull" ? { kind, ref: decoded(ref) } : null;
  return { view: view ?? views[0], item: /** @type {ItemAddress | null} */ (item), params };
}

/** @param {Route} route */
function write({ view, item, params }) {
  const query = new URLSearchParams(params);
  if (item && view.name !== (item.kind === "pull" ? "pulls" : "board")) query.set("view", view.name);
  const path = item ? `/${item.kind}/${encodeURIComponent(item.ref)}` : view.path;
  return query.size ? `${path}?${query}` : path;
}

/** @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** @param {MouseEvent} event */
function followLink(event) {
  const link = event.target instanceof Element && event.target.closest("a");
  const modified = event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
  if (!link || modified || event.defaultPrevented || link.target || link.origin !== location.origin) return;
  const [, kind, ref] = link.pathname.match(/^\/(issue|pull)\/(.+)/) ?? [];
  if (!kind && !views.some((view) => view.path === link.pathname)) return;
  event.preventDefault();
  // A link to an item opens it over whichever view is showing.
  const item = /** @type {ItemAddress} */ ({ kind, ref: kind && decoded(ref) });
  navigate(kind ? itemUrl(item) : link.pathname + link.search);
}
