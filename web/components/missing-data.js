// These notices say that older work is not mirrored, and offer to fetch it.

/** @import { DataRange } from "../api/data-range.js" */
import { RANGE } from "../api/data-range.js";
import { graphql } from "../api/graphql.js";
import { mayEdit } from "../api/workspace.js";
import { h } from "../lib/dom.js";
import { notice } from "./controls.js";
import { icon } from "./icons.js";
import { dateOnly } from "./time.js";
import { mutate } from "./toast.js";

const BACKFILL = graphql(`mutation Backfill($since: DateTime, $backlog: Boolean! = false) {
  range: backfill(since: $since, backlog: $backlog) ${RANGE}
}`);

/**
 * This notice is for figures that cover the time from `since` to now.
 * @param {DataRange} range @param {string} since @param {() => unknown} asked It is called after a request for more.
 */
export function partialNotice({ complete, finishedSince, fetching }, since, asked, heading = "These figures are partial.") {
  if (complete) return null;
  const onclick = () => mutate(BACKFILL, { since }, ({ range }) => backfillMessage("the older work", range.complete || range.fetching)).then(asked);
  return notice("partial", icon("warning", { tone: "warn" }),
    [
      h("strong", heading, " "),
      finishedSince ? ["Finished work is mirrored only back to ", dateOnly(finishedSince), ". "] : "A scope's first read is not done. ",
      fetching ? "The rest is being fetched, and the figures will update." : !mayEdit() && "An admin can fetch the rest.",
    ],
    !fetching && mayEdit() && h("button", { onclick }, "Fetch the rest"));
}

/** @param {DataRange} range @param {() => unknown} asked It is called after a request for more. */
export function backlogNotice({ backlogComplete, backlogSince, fetchingBacklog }, asked) {
  if (backlogComplete) return null;
  const onclick = () =>
    mutate(BACKFILL, { backlog: true }, ({ range }) => backfillMessage("the old backlog", range.backlogComplete || range.fetchingBacklog)).then(asked);
  return notice("old-backlog", icon("info", { tone: "info" }),
    [
      backlogSince ? ["Backlog untouched since ", dateOnly(backlogSince), " may be missing."] : "Old backlog may be missing.",
      fetchingBacklog && " It is being fetched.",
    ],
    !fetchingBacklog && mayEdit() && h("button", { onclick }, "Fetch the old backlog"));
}

/** @param {string} what @param {boolean} underWay */
function backfillMessage(what, underWay) {
  return underWay ? `Asked for ${what}` : `Asked for ${what}, but a failing scope holds it up`;
}
