/** @import { Child, Props } from "../lib/dom.js" */
import { h } from "../lib/dom.js";

/**
 * The link opens an item's panel.
 * @param {"issue" | "pull"} kind @param {string} key @param {Props} props @param {Child[]} children
 */
export function itemLink(kind, key, props, ...children) {
  return h("a", { ...props, href: `/${kind}/${encodeURIComponent(key)}` }, children);
}

/** The link shows the key and the title on one line. @param {"issue" | "pull"} kind @param {{key: string, title: string, erased: boolean}} item */
export function titledLink(kind, item) {
  return itemLink(kind, item.key, { class: "clip" }, h("span.quiet", item.key), " ", titleOf(item));
}

/** @param {{__typename: string}} item */
export function kindOf(item) {
  return item.__typename === "Issue" ? "issue" : "pull";
}

/** An erased item has only its key for a title, which would say nothing beside the key. @param {{title: string, erased: boolean}} item */
export function titleOf({ title, erased }) {
  return erased ? h("span.quiet", "Its text was erased") : h("span", { dir: "auto" }, title);
}

/** Returns an item's key and title as plain text. @param {{key: string, title: string, erased: boolean}} item */
export function nameOf({ key, title, erased }) {
  return erased ? key : `${key} ${title}`;
}

/** `acme/api#7` becomes `api#7`. @param {string} key */
export function shortKey(key) {
  return key.slice(key.lastIndexOf("/") + 1);
}

/** Returns the URL of the pipeline page that traces one item. @param {string} key */
export function traceUrl(key) {
  return `/pipeline?${new URLSearchParams({ ref: key })}`;
}
