/** @import { ResultOf } from "../api/graphql.js" */
import { request } from "../api/client.js";
import { ISSUE_CARD, PULL_CARD } from "../api/fragments.js";
import { graphql } from "../api/graphql.js";

const LINK = "relation origin replaced targetRef target { __typename id key title }";
const DETAILS = `provider repo url bodyHtml forgeAccount createdAt closedAt figures { theme themeEvidence }
  links { ${LINK} } backlinks { ${LINK} } moves { at from to cause }
  attributions { source confidence evidence summary isPrimary team { id key name } }`;
const CONTEXT = "board { revision } explain(ref: $ref) { topic text }";

const QUERIES = {
  issue: graphql(`query Issue($ref: String!) {
    ${CONTEXT} agents { name }
    item: issue(ref: $ref) {
      ...IssueCard ${DETAILS} tracker { status } readOnlyReason forgeState
      children { id key title state assignees { name } }
    }
  } ${ISSUE_CARD}`),
  pull: graphql(`query Pull($ref: String!) {
    ${CONTEXT} item: pullRequest(ref: $ref) { ...PullCard ${DETAILS} headRef baseRef changedFiles cycle { name current endsAt } }
  } ${PULL_CARD}`),
};

export const CHANGES = graphql("subscription Changed($since: String) { update: changedItems(since: $since) { revision reset ids } }");

/**
 * @typedef {ResultOf<typeof QUERIES.issue | typeof QUERIES.pull>} Details
 * @typedef {NonNullable<Details["item"]>} ItemDetails
 * @typedef {Extract<ItemDetails, {__typename: "Issue"}>} IssueDetails
 * @typedef {Extract<ItemDetails, {__typename: "PullRequest"}>} PullDetails
 * @typedef {ItemDetails["links"][number]} Link
 * @typedef {ItemDetails["attributions"][number]} Attribution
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
