/** @import { IssueState } from "#graphql" */
/** @import { Child } from "../lib/dom.js" */
/** @import { IssueDetails, PullDetails } from "./details.js" */
/** @import { Subject } from "./sections.js" */
import { jobProperty } from "../agents/on-card.js";
import { graphql } from "../api/graphql.js";
import { mayEdit, providerTitle } from "../api/workspace.js";
import { diffstat } from "../board/badges.js";
import { h } from "../lib/dom.js";
import { plural, words } from "../lib/format.js";
import { facts, popover } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import * as marks from "../parts/marks.js";
import { when } from "../parts/time.js";
import { perform } from "../parts/toast.js";

const MOVE = graphql("mutation Move($ref: String!, $state: IssueState!) { setIssueState(ref: $ref, state: $state) { id } }");

/** @param {Subject} subject */
export function properties({ item, refresh }) {
  return h("div.properties", facts([
    ...(item.__typename === "Issue" ? ofIssue(item, refresh) : ofPull(item)),
    ["Assignee", item.assignees.map((person) => h("span.inline", marks.avatar(person), person.name))],
    ["Job", jobProperty(item)],
    ["Team", item.team?.name],
    ["Labels", item.labels.map(marks.labelChip)],
    ["Agent", item.agent && [marks.agentChip(item.agent), h("span.quiet", `owned by ${item.agent.owner}, by its own claim`)]],
    ["Created", h("span", when(item.createdAt), item.forgeAccount && ` by ${item.forgeAccount}`)],
    [item.closedAt ? "Closed" : "Updated", when(item.closedAt ?? item.updatedAt)],
  ]));
}

/** @param {IssueDetails} issue @param {() => void} refresh @returns {[string, Child][]} */
function ofIssue(issue, refresh) {
  const lane = [marks.laneIcon(issue.state), words(issue.state)];
  const note = [
    issue.archiveReason && words(issue.archiveReason),
    issue.movedLocally && "Moved on this board only",
    issue.tracker && `“${issue.tracker.status}” in ${providerTitle(issue.provider)}`,
  ];
  return [
    ["Lane", [
      mayEdit() ? moveMenu(issue, lane, refresh) : h("span.inline", lane),
      h("span.quiet", note.filter(Boolean).join(" · ")),
    ]],
    ["Priority", issue.priority !== "NONE" && h("span.inline", marks.priorityIcon(issue.priority), words(issue.priority))],
  ];
}

/** @param {IssueDetails} issue @param {Child} lane @param {() => void} refresh */
function moveMenu(issue, lane, refresh) {
  /** @param {IssueState} state */
  const move = (state) =>
    perform(MOVE, { ref: issue.id, state }, `Moved ${issue.key} to ${words(state)} on this board`).then(refresh);
  return [
    h("button", { popovertarget: "move", title: "Move on this board" }, lane, icon("chevron")),
    popover({ id: "move", label: "Move on this board" },
      h("div.menu",
        h("p.quiet", `${providerTitle(issue.provider)} is not changed. The move holds until the state changes there.`),
        marks.ISSUE_STATES.map((state) =>
          h("button.option", { popovertarget: "move", disabled: state === issue.state, onclick: () => move(state) },
            marks.laneIcon(state), words(state))))),
  ];
}

/** @param {PullDetails} pull @returns {[string, Child][]} */
function ofPull(pull) {
  const review = [marks.reviewMark(pull), pull.unresolvedThreads > 0 && h("span", plural(pull.unresolvedThreads, "unresolved thread"))];
  return [
    ["State", h("span.inline", marks.pullIcon(pull), words(marks.pullState(pull)))],
    ["Lane", pull.lane && h("span.inline", marks.laneIcon(pull.lane), words(pull.lane))],
    ["Checks", marks.checksMark(pull, { spelled: true })],
    ["Review", review.filter(Boolean)],
    ["Merge", marks.mergeBlockerMark(pull, { spelled: true })],
    ["Branch", [h("code", pull.headRef), icon("arrow", { label: "into" }), h("code", pull.baseRef)]],
    ["Changes", pull.changedFiles !== null && [diffstat(pull), h("span.quiet", `in ${plural(pull.changedFiles, "file")}`)]],
  ];
}
