/** @import { Operation } from "./graphql.js" */
import { AbortSequence, sleep } from "../lib/tasks.js";
import { messageOf } from "./client.js";
import { subscribe } from "./socket.js";

const RETRY_DELAY = 2000;

/**
 * @template Update, Variables
 * @typedef {object} LiveQuery
 * @property {Operation<{update: Update}, Variables>} query The subscription's field must have the alias `update`.
 * @property {NoInfer<Variables>} variables
 * @property {(update: NoInfer<Update>) => void} apply
 * @property {(reason: string) => void} failed
 */

/**
 * Reads a snapshot, then takes every update after its revision: none is missed, whatever happens
 * to the connection. Where the log cannot be resumed, it starts again from a new snapshot.
 *
 * @template {{revision: string, reset: boolean}} Update
 * @template {{since?: string | null}} Variables
 * @param {LiveQuery<Update, Variables> & {snapshot: () => Promise<string>}} live `snapshot` returns the revision that it read.
 * @param {AbortSignal} signal
 */
export async function follow({ snapshot, query, variables, apply, failed }, signal) {
  const attempts = new AbortSequence(signal);
  while (!signal.aborted) {
    const attempt = attempts.next();
    try {
      let since = await snapshot();
      await new Promise((reset, ended) => {
        attempt.addEventListener("abort", reset);
        /** @param {{update: Update}} data */
        function next({ update }) {
          if (update.reset) return attempts.abort();
          since = update.revision;
          apply(update);
        }
        subscribe({ query, variables: () => ({ ...variables, since }), next, ended }, attempt);
      });
    } catch (error) {
      if (!signal.aborted) failed(messageOf(error));
      await sleep(RETRY_DELAY, signal);
    }
  }
}

/**
 * Tries a read until it succeeds, so that its error does not outlive an outage.
 * @param {() => Promise<unknown>} read @param {(reason: string) => void} failed @param {AbortSignal} signal
 */
export async function retrying(read, failed, signal) {
  while (!signal.aborted) {
    try {
      await read();
      return;
    } catch (error) {
      if (!signal.aborted) failed(messageOf(error));
      await sleep(RETRY_DELAY, signal);
    }
  }
}

/**
 * Takes a subscription whose every update is a whole snapshot, and starts it again if it ends.
 * @template Update, Variables @param {LiveQuery<Update, Variables>} live @param {AbortSignal} signal
 */
export function watchSnapshots(live, signal) {
  const { query, variables, apply, failed } = live;
  /** @param {string} reason */
  async function ended(reason) {
    failed(reason);
    await sleep(RETRY_DELAY, signal);
    watchSnapshots(live, signal);
  }
  subscribe({ query, variables: () => variables, next: ({ update }) => apply(update), ended }, signal);
}
