/** @import { DataRange } from "../api/data-range.js" */
import { readRange } from "../api/data-range.js";
import { workspace } from "../api/workspace.js";
import { backlogNotice } from "../components/missing-data.js";
import { coalesced } from "../lib/tasks.js";

/** This keeps the backlog view's notice current. A first read leaves out backlog that is long untouched. */
export class OldBacklog {
  /** @type {DataRange | undefined} */
  #range;

  /** @param {() => void} changed @param {AbortSignal} signal */
  constructor(changed, signal) {
    this.changed = changed;
    workspace.watch(this.#read, signal);
    this.#read();
  }

  render() {
    return this.#range && backlogNotice(this.#range, this.#read);
  }

  #read = coalesced(async () => {
    // The header reports a server that does not answer, so a failure only keeps the last answer.
    this.#range = await readRange().catch(() => this.#range);
    this.changed();
  }, 0);
}
