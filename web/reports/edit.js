/** @import { Operation } from "../api/graphql.js" */
import { mutate } from "../components/toast.js";
import { Store } from "../lib/store.js";

/** This counts the edits that were sent, so that the page reads its data again after each. */
export const edits = new Store(0);

/** @type {Set<string>} */
const inFlight = new Set();

/**
 * Runs a mutation, once however often it is asked for meanwhile. Returns whether it worked.
 * @template Result, Variables @param {Operation<Result, Variables>} mutation @param {NoInfer<Variables>} variables
 * @param {string | ((data: NoInfer<Result>) => string)} success
 */
export async function edit(mutation, variables, success) {
  const identity = JSON.stringify([mutation, variables]);
  if (inFlight.has(identity)) return false;
  inFlight.add(identity);
  const done = await mutate(mutation, variables, success);
  inFlight.delete(identity);
  readAgain();
  return done;
}

export function readAgain() {
  edits.set(edits.value + 1);
}
