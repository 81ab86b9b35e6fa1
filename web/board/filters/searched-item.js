/** @import { ResultOf } from "../../api/graphql.js" */
/** @import { Board } from "../boards.js" */
import { request } from "../../api/client.js";
import { graphql } from "../../api/graphql.js";
import { workspace } from "../../api/workspace.js";
import { notice } from "../../components/controls.js";
import { explanationText } from "../../components/explanation.js";
import { icon } from "../../components/icons.js";
import { itemLink } from "../../components/item-link.js";
import { h } from "../../lib/dom.js";
import { coalesced } from "../../lib/tasks.js";
import { boardWith } from "../boards.js";

const EXPLAIN = graphql("query Whereabouts($ref: String!) { explain(ref: $ref) { topic text } }");
const LANE = graphql("query LaneOf($ref: String!) { issue(ref: $ref) { state } pull: pullRequest(ref: $ref) { lane archiveReason } }");
const COOLDOWN = 500;

/** This says where the item is that a search names, for when the view does not show it. */
export class SearchedItem {
  /** @type {ResultOf<typeof EXPLAIN>["explain"]} */
  #explanations = [];
  /** This view has the item's card. @type {Board | undefined} */
  #itemBoard;

  /**
   * @param {string} ref @param {Board} board This view is searched. @param {AbortSignal} signal
   * @param {{changed: () => void, arrived: () => void}} on `arrived` is called if it becomes mirrored.
   */
  constructor(ref, board, on, signal) {
    this.ref = ref;
    this.board = board;
    this.on = on;
    this.signal = signal;
    workspace.watch(this.read, signal);
    this.read();
  }

  /** Only a mirrored item has a lane to explain. */
  get #isNotMirrored() {
    return this.#explanations.length > 0 && !this.#explanations.some(({ topic }) => topic === "lane");
  }

  read = coalesced(async () => {
    // Text that only looks like a key has no explanation, and the header reports a silent server.
    // An ambiguous key has one but no lane, so the two are asked for apart.
    const [answer, found] = await Promise.all([
      request(EXPLAIN, { ref: this.ref }).catch(() => null),
      request(LANE, { ref: this.ref }).catch(() => null),
    ]);
    if (!answer || this.signal.aborted) return;
    const { issue, pull } = found ?? {};
    this.#itemBoard = pull && !pull.archiveReason ? boardWith("PULL_REQUEST", pull.lane) : boardWith("ISSUE", issue?.state);
    const wasAbsent = this.#isNotMirrored;
    this.#explanations = answer.explain;
    if (wasAbsent && !this.#isNotMirrored) this.on.arrived();
    else this.on.changed();
  }, COOLDOWN);

  describeLocation() {
    const topics = this.#isNotMirrored ? ["board", "scope", "read"] : ["board"];
    const home = this.#itemBoard;
    return [
      this.#explanations.filter(({ topic }) => topics.includes(topic)).map(({ text }) => [explanationText(text), " "]),
      home && home !== this.board &&
        ["It is in the ", h("a.other-view", { href: `${home.path}?${new URLSearchParams({ q: this.ref })}` }, `${home.title} view`), "."],
    ];
  }

  link() {
    return itemLink("issue", this.ref, { class: "button" }, "Where is it?");
  }

  /** This notice is for a view that has cards, none of which is the item. */
  notMirroredNotice() {
    const text = [this.describeLocation(), "The cards below only match it as words."];
    return this.#isNotMirrored && notice("searched-item", icon("info", { tone: "info" }), text, this.link());
  }
}
