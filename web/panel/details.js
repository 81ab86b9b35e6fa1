/** @import { Finding, ItemDetails } from "../api/schema.js" */
import { request } from "../api/client.js";
import { ISSUE_CARD, PULL_CARD } from "../api/fragments.js";

const LINK = "relation origin replaced targetRef target { __typename id key title }";
const DETAILS = `...Card provider repo url bodyHtml forgeAccount createdAt closedAt
  links { ${LINK} } backlinks { ${LINK} } moves { at from to cause }
  attributions { source confidence evidence summary isPrimary team { id key name } }`;
const AROUND = "board { revision } explain(ref: $ref) { topic text }";

const QUERIES = {
  issue: `query Issue($ref: String!) {
    ${AROUND} item: issue(ref: $ref) { ${DETAILS} tracker { status } }
  } ${ISSUE_CARD}`,
  pull: `query Pull($ref: String!) {
    ${AROUND} item: pullRequest(ref: $ref) { ${DETAILS} headRef baseRef changedFiles }
  } ${PULL_CARD}`,
};

export const CHANGES = "subscription Changed($since: String) { update: changedItems(since: $since) { revision reset ids } }";

/** @typedef {{board: {revision: string}, explain: Finding[], item: ItemDetails | null}} Details */

/**
 * A pasted URL or `owner/repo#7` may be of the other kind.
 * @param {import("../shell/router.js").ItemAddress} address @returns {Promise<Details>}
 */
export async function readDetails({ kind, ref }) {
  const details = await request(QUERIES[kind], { ref });
  return details.item ? details : request(QUERIES[kind === "issue" ? "pull" : "issue"], { ref });
}
