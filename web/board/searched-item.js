/** @import { Finding } from "../api/schema.js" */
import { request } from "../api/client.js";
import { workspace } from "../api/workspace.js";
import { coalesced } from "../lib/tasks.js";
import { notice } from "../parts/controls.js";
import { findingText } from "../parts/finding.js";
import { icon } from "../parts/icons.js";
import { itemLink } from "../parts/item-link.js";

const EXPLAIN = "query Whereabouts($ref: String!) { explain(ref: $ref) { topic text } }";
const REST = 500;

/** Says where the item is that a search names, for when the view does not show it. */
export class SearchedItem {
  /** @type {Finding[]} */
  #findings = [];

  /**
   * @param {string} ref @param {AbortSignal} signal
   * @param {{changed: () => void, arrived: () => void}} on `arrived` is called if it becomes mirrored.
   */
  constructor(ref, on, signal) {
    this.ref = ref;
    this.on = on;
    this.signal = signal;
    workspace.watch(this.read, signal);
    this.read();
  }

  /** Only a mirrored item has a lane to explain. */
  get #isAbsent() {
    return this.#findings.length > 0 && !this.#findings.some(({ topic }) => topic === "lane");
  }

  read = coalesced(async () => {
    // Text that only looks like a key has no explanation, and the header reports a silent server.
    const answer = await request(EXPLAIN, { ref: this.ref }).catch(() => null);
    if (!answer || this.signal.aborted) return;
    const wasAbsent = this.#isAbsent;
    this.#findings = answer.explain;
    if (wasAbsent && !this.#isAbsent) this.on.arrived();
    else this.on.changed();
  }, REST);

  whereabouts() {
    const topics = this.#isAbsent ? ["board", "scope", "read"] : ["board"];
    return this.#findings.filter(({ topic }) => topics.includes(topic)).map(({ text }) => [findingText(text), " "]);
  }

  link() {
    return itemLink("issue", this.ref, { class: "button" }, "Where is it?");
  }

  /** For a view that has cards, none of which is the item. */
  noticeOfAbsence() {
    const text = [this.whereabouts(), "The cards below only match it as words."];
    return this.#isAbsent && notice("searched-item", icon("info", { tone: "info" }), text, this.link());
  }
}
