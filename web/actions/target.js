// An action works on the issue in the panel, or else on the card that has the focus.

/** @import { ResultOf } from "../api/graphql.js" */
import { messageOf, request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { mayWork } from "../api/workspace.js";
import { toast } from "../components/toast.js";
import { route } from "../shell/router.js";

const TARGET = graphql(`query ActionTarget($ref: String!) {
  issue(ref: $ref) { id key provider state readOnlyReason writes { id kind status actor actorKey state text error } }
}`);

/** @typedef {NonNullable<ResultOf<typeof TARGET>["issue"]>} Target */

/** `ref` names it to the server. Returns null if no issue is chosen, or the viewer may not work on cards. */
export function chosenIssue() {
  if (!mayWork()) return null;
  const card = document.activeElement?.closest("main .card[data-key]");
  if (card instanceof HTMLElement) {
    const { issue, key = "" } = card.dataset;
    return issue ? { ref: issue, key } : null;
  }
  const { item } = route.value;
  return item?.kind === "issue" ? { ref: item.ref, key: item.ref } : null;
}

/** Returns the issue, or says why it cannot be written to. @param {string} ref */
export async function writableIssue(ref) {
  const found = await request(TARGET, { ref }).then(({ issue }) => issue ?? `${ref} is not mirrored.`, messageOf);
  if (typeof found !== "string" && !found.readOnlyReason) return found;
  toast(typeof found === "string" ? found : `${found.key} cannot be changed from here: ${found.readOnlyReason}`, { failed: true });
  return null;
}
