import { Store } from "../lib/store.js";

/** This names the part of a chart that is under the pointer, or whose row has the focus. */
export const highlighted = new Store("");

/** @param {string} subject */
export function highlightOnHover(subject) {
  return { onpointerenter: () => highlighted.set(subject), onpointerleave: () => highlighted.set("") };
}

/** This is for links only: Chromium makes a tab stop of any SVG shape that has a focus handler. @param {string} subject */
export function highlightOnHoverOrFocus(subject) {
  const hover = highlightOnHover(subject);
  return { ...hover, onfocus: hover.onpointerenter, onblur: hover.onpointerleave };
}
