import { Store } from "../lib/store.js";

/** This names the part of a chart that is under the pointer, or whose row has the focus. */
export const highlighted = new Store("");

/** @param {string} subject */
export function highlightHandlers(subject) {
  const [enter, leave] = [() => highlighted.set(subject), () => highlighted.set("")];
  return { onpointerenter: enter, onpointerleave: leave, onfocus: enter, onblur: leave };
}
