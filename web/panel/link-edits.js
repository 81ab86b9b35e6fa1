// These mutations link and unlink a pull request by hand, and say what came of it.

/** @import { ResultOf } from "../api/graphql.js" */
import { graphql } from "../api/graphql.js";
import { mutate } from "../components/toast.js";

const RESULT = "{ key issues { id key } links { origin replaced targetRef target { id } } }";
const LINK = graphql(`mutation Link($pull: String!, $issue: String!) {
  pull: linkPullRequest(pullRequest: $pull, issue: $issue) ${RESULT}
}`);
const UNLINK = graphql(`mutation Unlink($pull: String!, $issue: String!) {
  pull: unlinkPullRequest(pullRequest: $pull, issue: $issue) ${RESULT}
}`);

/**
 * @typedef {{pull: string, issue: string}} Ends Each is an id, a key or a URL.
 * @typedef {ResultOf<typeof LINK>["pull"]} Result
 */

/** @param {Ends} ends */
export function link(ends) {
  return mutate(LINK, ends, ({ pull }) => linkedMessage(pull));
}

/** @param {Ends} ends */
export function unlink(ends) {
  return mutate(UNLINK, ends, ({ pull }) => {
    const still = pull.issues.find(({ id }) => id === ends.issue);
    return still ? `Unlinked, but another link keeps ${pull.key} on ${still.key}.` : "Unlinked";
  });
}

/** @param {Result} pull */
function linkedMessage({ key, issues, links }) {
  const explicit = links.filter(({ origin }) => origin === "EXPLICIT");
  const waiting = explicit.filter(({ target }) => !target).map(({ targetRef }) => targetRef);
  const replaced = links.filter((each) => each.replaced).map(({ targetRef }) => targetRef);
  const leaving = issues.filter(({ id }) => !explicit.some(({ target }) => target?.id === id)).map((issue) => issue.key);
  return [
    "Linked.",
    replaced.length > 0 && `A link made here replaces the others, so ${key} no longer shows on ${replaced.join(", ")}.`,
    waiting.length > 0 && `It waits for ${waiting.join(", ")} to be mirrored.`,
    leaving.length > 0 && `It will then replace the link to ${leaving.join(", ")}.`,
  ].filter(Boolean).join(" ");
}
