import { Store } from "../lib/store.js";
import { perform } from "../parts/toast.js";

/** Counts the edits that were sent, so that what is shown is read again after each. */
export const edits = new Store(0);

/** @type {Set<string>} */
const underWay = new Set();

/**
 * Runs a mutation, once however often it is asked for meanwhile. Returns whether it worked.
 * @param {string} mutation @param {Record<string, unknown>} variables @param {Parameters<typeof perform>[2]} success
 */
export async function edit(mutation, variables, success) {
  const identity = JSON.stringify([mutation, variables]);
  if (underWay.has(identity)) return false;
  underWay.add(identity);
  const done = await perform(mutation, variables, success);
  underWay.delete(identity);
  readAgain();
  return done;
}

export function readAgain() {
  edits.set(edits.value + 1);
}
