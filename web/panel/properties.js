/** @import { IssueState } from "#graphql" */
/** @import { Child } from "../lib/dom.js" */
/** @import { IssueDetails, PullDetails } from "./details.js" */
/** @import { SectionProps } from "./sections.js" */
import { chooseAgent, chooseAssignee } from "../actions/assign.js";
import { chooseMove } from "../actions/move.js";
import { targetOf } from "../actions/target.js";
import { jobProperty } from "../agents/job-badge.js";
import { graphql } from "../api/graphql.js";
import { mayWork, providerTitle } from "../api/workspace.js";
import { diffstat } from "../board/cards/badges.js";
import { ownProject, points } from "../board/cards/planning.js";
import { definitionList, iconButton, popover } from "../components/controls.js";
import { icon } from "../components/icons.js";
import * as indicators from "../components/indicators.js";
import { itemLink, nameOf } from "../components/item-link.js";
import { calendarDay, daysUntil, elapsed, relativeTime } from "../components/time.js";
import { mutate } from "../components/toast.js";
import { themeLabel } from "../figures/themes.js";
import { h } from "../lib/dom.js";
import { humanize, plural } from "../lib/format.js";

const MOVE = graphql("mutation Move($ref: String!, $state: IssueState!) { setIssueState(ref: $ref, state: $state) { id } }");

/** @param {SectionProps} props */
export function properties({ item, hasAgents, refresh }) {
  const isWritable = item.__typename === "Issue" && mayWork() && !item.readOnlyReason;
  const mayGive = isWritable && hasAgents && item.forgeState === "OPEN";
  return h("div.properties", definitionList([
    ...(item.__typename === "Issue" ? ofIssue(item, isWritable, refresh) : ofPull(item)),
    ["Assignee", [
      ...people(item.assignees),
      isWritable && h("button.small", { onclick: () => chooseAssignee(targetOf(item)) }, "Assign"),
      mayGive && h("button.small", { onclick: () => chooseAgent(targetOf(item)) }, "Give to an agent"),
    ].filter(Boolean)],
    ["Job", jobProperty(item)],
    ["Team", item.team?.name],
    ["Theme", item.figures && [themeLabel(item.figures.theme), h("span.quiet", item.figures.themeEvidence)]],
    ...(item.__typename === "Issue" ? plans(item) : []),
    ["Cycle", item.cycle && [item.cycle.name, h("span.quiet", item.cycle.current && "current, ", item.cycle.endsAt && ending(item.cycle.endsAt))]],
    ["Labels", item.labels.map(indicators.labelChip)],
    ["Agent", item.agent && [indicators.agentChip(item.agent), h("span.quiet", `owned by ${item.agent.owner}, by its own claim`)]],
    ["Created", h("span", relativeTime(item.createdAt), item.forgeAccount && ` by ${item.forgeAccount}`)],
    [item.closedAt ? "Closed" : "Updated", relativeTime(item.closedAt ?? item.updatedAt)],
  ]));
}

/** @param {{name: string}[]} given */
function people(given) {
  return given.map((person) => h("span.inline", indicators.avatar(person), person.name));
}

/** @param {string} endsAt */
function ending(endsAt) {
  return [Date.parse(endsAt) > Date.now() ? "ends " : "was to end ", relativeTime(endsAt)];
}

/** @param {IssueDetails} issue @param {boolean} isWritable @param {() => void} refresh @returns {[string, Child][]} */
function ofIssue(issue, isWritable, refresh) {
  const lane = [indicators.laneIcon(issue.state), humanize(issue.state)];
  const note = [
    issue.archiveReason && humanize(issue.archiveReason),
    issue.movedLocally && "Moved on this board only",
    issue.tracker && `“${issue.tracker.status}” in ${providerTitle(issue.provider)}`,
  ];
  const since = issue.state !== "ARCHIVED" && issue.inLaneSince;
  const title = `Move in ${providerTitle(issue.provider)}`;
  return [
    ["Lane", [
      isWritable && h("button", { key: "move", title, "aria-haspopup": "dialog", onclick: () => chooseMove(targetOf(issue)) }, lane, icon("chevron")),
      mayWork() ? moveMenu(issue, !isWritable && lane, refresh) : h("span.inline", lane),
      since && h("span", "for ", elapsed(since, "Since")),
      h("span.quiet", note.filter(Boolean).join(" · ")),
    ]],
    ["Blocked by", issue.blockedBy.map(({ key }) => itemLink("issue", key, {}, key))],
    ["Priority", issue.priority !== "NONE" && h("span.inline", indicators.priorityIcon(issue.priority), humanize(issue.priority))],
  ];
}

/** @param {IssueDetails} issue @returns {[string, Child][]} */
function plans(issue) {
  const { type, parent, estimate, dueDate, forgeState } = issue;
  const isOverdue = dueDate && forgeState === "OPEN" && daysUntil(dueDate) < 0;
  return [
    ["Type", type],
    ["Parent", parent && itemLink("issue", parent.key, {}, nameOf(parent))],
    ["Project", ownProject(issue)],
    ["Estimate", estimate !== null && points(estimate)],
    ["Due", dueDate && [calendarDay(dueDate), isOverdue && h("span", { "data-tone": "bad" }, "Overdue")]],
  ];
}

/** Without `lane` its button is only a pin. @param {IssueDetails} issue @param {Child} lane @param {() => void} refresh */
function moveMenu(issue, lane, refresh) {
  /** @param {IssueState} state */
  const move = (state) =>
    mutate(MOVE, { ref: issue.id, state }, `Moved ${issue.key} to ${humanize(state)} on this board`).then(refresh);
  return [
    lane
      ? h("button", { popovertarget: "move", title: "Move on this board" }, lane, icon("chevron"))
      : iconButton("pin", "Move on this board only", { popovertarget: "move" }),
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
    ["Author", people(pull.author ? [pull.author] : [])],
    ["Waits for", pull.state === "OPEN" && pull.requestedReviewers.length > 0 && [
      people(pull.requestedReviewers), pull.reviewRequestedAt && h("span.quiet", "asked ", relativeTime(pull.reviewRequestedAt)),
    ]],
    ["Checks", indicators.checksIndicator(pull, { spelled: true })],
    ["Review", review.filter(Boolean)],
    ["Merge", indicators.mergeBlockerIndicator(pull, { spelled: true })],
    ["Branch", [h("code", pull.headRef), icon("arrow", { label: "into" }), h("code", pull.baseRef)]],
    ["Changes", pull.changedFiles !== null && [diffstat(pull), h("span.quiet", `in ${plural(pull.changedFiles, "file")}`)]],
  ];
}
