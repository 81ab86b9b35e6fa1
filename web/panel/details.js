/** @import { ResultOf } from "../api/graphql.js" */
import { request } from "../api/client.js";
import { ISSUE_CARD, PULL_CARD } from "../api/fragments.js";
import { graphql } from "../api/graphql.js";
import { EVENT_LINE } from "../events/event-line.js";

const LINK = "relation origin replaced targetRef target { __typename id key title erased }";
const DETAILS = `provider repo url bodyHtml forgeAccount createdAt closedAt figures { theme themeEvidence }
  links { ${LINK} } backlinks { ${LINK} } moves { at from to cause }
  attributions { source confidence evidence summary isPrimary team { id key name } }`;
const CONTEXT = "board { revision } explain(ref: $ref) { topic text }";
const TIMELINE = `timeline(ref: $ref) {
  start end spans { phase start end } totals { phase seconds } eventCount events { ...EventLine item { __typename id key } }
}`;

const QUERIES = {
  issue: graphql(`query Issue($ref: String!) {
    ${CONTEXT} ${TIMELINE} agents { name }
    item: issue(ref: $ref) {
      ...IssueCard ${DETAILS} tracker { status } readOnlyReason forgeState
      children { id key title erased state assignees { name } }
    }
  } ${ISSUE_CARD} ${EVENT_LINE}`),
  pull: graphql(`query Pull($ref: String!) {
    ${CONTEXT} ${TIMELINE}
    item: pullRequest(ref: $ref) { ...PullCard ${DETAILS} headRef baseRef changedFiles cycle { name current endsAt } }
  } ${PULL_CARD} ${EVENT_LINE}`),
};

/**
 * @typedef {ResultOf<typeof QUERIES.issue | typeof QUERIES.pull>} Details
 * @typedef {NonNullable<Details["item"]>} ItemDetails
 * @typedef {Extract<ItemDetails, {__typename: "Issue"}>} IssueDetails
 * @typedef {Extract<ItemDetails, {__typename: "PullRequest"}>} PullDetails
 * @typedef {ItemDetails["links"][number]} Link
 * @typedef {ItemDetails["attributions"][number]} Attribution
 * @typedef {NonNullable<Details["timeline"]>} Timeline
 * @typedef {Details["explain"][number]} Explanation
 */

/**
 * A pasted URL or `owner/repo#7` may be of the other kind.
 * @param {import("../shell/router.js").ItemAddress} address @returns {Promise<Details>}
 */
export async function readDetails({ kind, ref }) {
  const read = (/** @type {typeof kind} */ each) => (each === "issue" ? request(QUERIES.issue, { ref }) : request(QUERIES.pull, { ref }));
  const details = await read(kind);
  return details.item ? details : read(kind === "issue" ? "pull" : "issue");
}
