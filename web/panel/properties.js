/** @import { IssueState } from "#graphql" */
/** @import { Child } from "../lib/dom.js" */
/** @import { IssueDetails, PullDetails } from "./details.js" */
/** @import { SectionProps } from "./sections.js" */
import { jobProperty } from "../agents/job-badge.js";
import { graphql } from "../api/graphql.js";
import { mayEdit, providerTitle } from "../api/workspace.js";
import { diffstat } from "../board/cards/badges.js";
import { definitionList, popover } from "../components/controls.js";
import { icon } from "../components/icons.js";
import * as indicators from "../components/indicators.js";
import { relativeTime } from "../components/time.js";
import { mutate } from "../components/toast.js";
import { h } from "../lib/dom.js";
import { humanize, plural } from "../lib/format.js";

const MOVE = graphql("mutation Move($ref: String!, $state: IssueState!) { setIssueState(ref: $ref, state: $state) { id } }");

/** @param {SectionProps} props */
export function properties({ item, refresh }) {
  return h("div.properties", definitionList([
    ...(item.__typename === "Issue" ? ofIssue(item, refresh) : ofPull(item)),
    ["Assignee", item.assignees.map((person) => h("span.inline", indicators.avatar(person), person.name))],
    ["Job", jobProperty(item)],
    ["Team", item.team?.name],
    ["Labels", item.labels.map(indicators.labelChip)],
    ["Agent", item.agent && [indicators.agentChip(item.agent), h("span.quiet", `owned by ${item.agent.owner}, by its own claim`)]],
    ["Created", h("span", relativeTime(item.createdAt), item.forgeAccount && ` by ${item.forgeAccount}`)],
    [item.closedAt ? "Closed" : "Updated", relativeTime(item.closedAt ?? item.updatedAt)],
  ]));
}

/** @param {IssueDetails} issue @param {() => void} refresh @returns {[string, Child][]} */
function ofIssue(issue, refresh) {
  const lane = [indicators.laneIcon(issue.state), humanize(issue.state)];
  const note = [
    issue.archiveReason && humanize(issue.archiveReason),
    issue.movedLocally && "Moved on this board only",
    issue.tracker && `“${issue.tracker.status}” in ${providerTitle(issue.provider)}`,
  ];
  return [
    ["Lane", [
      mayEdit() ? moveMenu(issue, lane, refresh) : h("span.inline", lane),
      h("span.quiet", note.filter(Boolean).join(" · ")),
    ]],
    ["Priority", issue.priority !== "NONE" && h("span.inline", indicators.priorityIcon(issue.priority), humanize(issue.priority))],
  ];
}

/** @param {IssueDetails} issue @param {Child} lane @param {() => void} refresh */
function moveMenu(issue, lane, refresh) {
  /** @param {IssueState} state */
  const move = (state) =>
    mutate(MOVE, { ref: issue.id, state }, `Moved ${issue.key} to ${humanize(state)} on this board`).then(refresh);
  return [
    h("button", { popovertarget: "move", title: "Move on this board" }, lane, icon("chevron")),
    popover({ id: "move", label: "Move on this board" },
      h("div.menu",
        h("p.quiet", `${providerTitle(issue.provider)} is not changed. The move holds until the state changes there.`),
        indicators.ISSUE_STATES.map((state) =>
          h("button.option", { popovertarget: "move", disabled: state === issue.state, onclick: () => move(state) },
            indicators.laneIcon(state), humanize(state))))),
  ];
}

/** @param {PullDetails} pull @returns {[string, Child][]} */
function ofPull(pull) {
  const review = [indicators.reviewIndicator(pull), pull.unresolvedThreads > 0 && h("span", plural(pull.unresolvedThreads, "unresolved thread"))];
  return [
    ["State", h("span.inline", indicators.pullIcon(pull), humanize(indicators.pullState(pull)))],
    ["Lane", pull.lane && h("span.inline", indicators.laneIcon(pull.lane), humanize(pull.lane))],
    ["Checks", indicators.checksIndicator(pull, { spelled: true })],
    ["Review", review.filter(Boolean)],
    ["Merge", indicators.mergeBlockerIndicator(pull, { spelled: true })],
    ["Branch", [h("code", pull.headRef), icon("arrow", { label: "into" }), h("code", pull.baseRef)]],
    ["Changes", pull.changedFiles !== null && [diffstat(pull), h("span.quiet", `in ${plural(pull.changedFiles, "file")}`)]],
  ];
}
