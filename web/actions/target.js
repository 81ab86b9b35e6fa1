// An action works on the card that has the focus, or else on the issue in the panel.

/** @import { IssueState } from "#graphql" */
/** @import { Issue } from "../api/fragments.js" */
import { mayWork } from "../api/workspace.js";
import { region } from "../lib/dom.js";
import { pendingLane } from "./writes.js";

/** @typedef {{id: string, key: string, shownIn: IssueState}} Target */

/** @param {Issue} issue @returns {Target} */
export function targetOf(issue) {
  return { id: issue.id, key: issue.key, shownIn: pendingLane(issue) ?? issue.state };
}

/**
 * An element with these attributes stands for the issue. So a key can open its field at once, and what
 * is typed next is never taken for more keys.
 * @param {Issue} issue
 */
export function targetProps(issue) {
  const { id, key, shownIn } = targetOf(issue);
  return { "data-issue": id, "data-key": key, "data-shown-in": shownIn };
}

/** Returns null unless it stands for an issue, and the viewer may work on cards. @param {Element | null | undefined} element @returns {Target | null} */
export function targetAt(element) {
  if (!mayWork() || !(element instanceof HTMLElement) || !element.dataset.issue) return null;
  const { issue, key = "", shownIn } = element.dataset;
  return { id: issue, key, shownIn: /** @type {IssueState} */ (shownIn) };
}

export function chosenIssue() {
  return targetAt(document.activeElement?.closest("main .card") ?? region("panel").querySelector(".panel"));
}
