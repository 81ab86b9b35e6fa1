// Comments are not mirrored. They are read from the provider once the reader has come to them.

/** @import { ResultOf } from "../api/graphql.js" */
/** @import { ItemDetails } from "./details.js" */
import { commentForm } from "../actions/comment.js";
import { targetOf } from "../actions/target.js";
import { isPending } from "../actions/writes.js";
import { messageOf, request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { mayWork } from "../api/workspace.js";
import { avatar } from "../components/indicators.js";
import { relativeTime } from "../components/time.js";
import { h } from "../lib/dom.js";
import { capitalize } from "../lib/format.js";
import { coalesced, sleep } from "../lib/tasks.js";
import { markdown } from "./body.js";
import { section } from "./section.js";
import { writeList } from "./writes.js";

const COMMENTS = graphql("query Comments($ref: String!) { comments(ref: $ref) { author { name } bodyHtml createdAt } }");
/** Someone who steps through cards stays on each for less than this, and spends none of the provider's budget. */
const DWELL = 500;
const COOLDOWN = 1000;

export class Comments {
  /** @type {ResultOf<typeof COMMENTS>["comments"] | undefined} */
  #comments;
  /** @type {string | null} */
  #error = null;
  #isWanted = false;
  #id = "";
  /** This changes whenever the provider may have another comment. */
  #version = "";

  /** @param {() => void} changed @param {AbortSignal} signal */
  constructor(changed, signal) {
    this.changed = changed;
    this.signal = signal;
  }

  /** @param {ItemDetails} item @param {() => void} refresh */
  render(item, refresh) {
    const isIssue = item.__typename === "Issue";
    if (!isIssue && item.state !== "OPEN") return null;
    const unsent = isIssue ? item.writes.filter((each) => each.kind === "COMMENT") : [];
    const version = [item.updatedAt, ...unsent.filter(isPending).map(({ id }) => id)].join();
    if (this.#isWanted && version !== this.#version) this.#read();
    [this.#id, this.#version] = [item.id, version];
    return section("Comments",
      h("div.comments", { key: item.id, "aria-busy": !this.#comments && !this.#error, created: (/** @type {Element} */ element) => this.#readOnceSeen(element) },
        this.#comments?.map(({ author, bodyHtml, createdAt }) =>
          h("article.comment",
            h("p.inline", author && avatar(author), h("strong.clip", author?.name ?? "An integration"), h("span.quiet", relativeTime(createdAt))),
            markdown(bodyHtml))),
        this.#status()),
      writeList(unsent, refresh),
      isIssue && mayWork() && !item.readOnlyReason && commentForm(targetOf(item), () => {
        refresh();
        this.#read();
      }));
  }

  #status() {
    if (this.#error) return h("p.spread", h("span.quiet", capitalize(this.#error)), h("button.small", { onclick: this.#read }, "Try again"));
    return !this.#comments?.length && h("p.quiet", this.#comments ? "No comments" : "Reading the comments…");
  }

  /** @param {Element} element It is not yet in the document. */
  async #readOnceSeen(element) {
    await sleep(DWELL, this.signal);
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some((each) => each.isIntersecting)) return;
      observer.disconnect();
      this.#isWanted = true;
      this.#read();
    }, { root: element.closest(".panel"), rootMargin: "200px" });
    if (!this.signal.aborted) observer.observe(element);
    this.signal.addEventListener("abort", () => observer.disconnect());
  }

  #read = coalesced(async () => {
    if (this.signal.aborted) return;
    try {
      [this.#comments, this.#error] = [(await request(COMMENTS, { ref: this.#id })).comments, null];
    } catch (error) {
      this.#error = messageOf(error);
    }
    this.changed();
  }, COOLDOWN);
}
