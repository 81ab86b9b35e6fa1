// A card says only as much of its plans as a stand-up needs. The panel has the rest.

/** @import { Issue, Item } from "../../api/fragments.js" */
import { icon } from "../../components/icons.js";
import { shortKey } from "../../components/item-link.js";
import { calendarDay, daysUntil, elapsed } from "../../components/time.js";
import { h } from "../../lib/dom.js";
import { formatNumber, humanize } from "../../lib/format.js";

const UNDER_WAY = ["QUEUED", "BLOCKED", "IN_PROGRESS", "IN_REVIEW"];
const LONG_IN_LANE = 7 * 86_400_000;
const DUE_SOON_DAYS = 7;

/** @param {Item} item @returns {item is Issue} */
function isOpenIssue(item) {
  return item.__typename === "Issue" && item.state !== "DONE" && item.state !== "ARCHIVED";
}

/** @param {Issue} issue */
export function timeInLane(issue) {
  const { inLaneSince, state } = issue;
  if (!inLaneSince || !isOpenIssue(issue)) return null;
  const isLong = UNDER_WAY.includes(state) && Date.now() - Date.parse(inLaneSince) > LONG_IN_LANE;
  return h("span.card-age", { "data-tone": isLong ? "warn" : "quiet" },
    h("span.unseen", `${humanize(state)} for `), elapsed(inLaneSince, `${humanize(state)} since`));
}

/** On Jira and GitLab the project is the scope, which the key already names. @param {Pick<Issue, "project" | "repo">} issue */
export function ownProject({ project, repo }) {
  return project && project.key.toLowerCase() !== repo.toLowerCase() ? project.name : null;
}

/** @param {number} estimate */
export function points(estimate) {
  return `${formatNumber(estimate)} pt`;
}

/** @param {Issue} issue */
export function planLine(issue) {
  if (!isOpenIssue(issue)) return null;
  const { type, parent, cycle } = issue;
  // Work that is under way is expected to be in the current cycle, so only another is worth a word.
  const isExpected = cycle?.current && UNDER_WAY.includes(issue.state);
  const text = [type, parent?.title ?? ownProject(issue), !isExpected && cycle?.name].filter(Boolean).join(" · ");
  return text && h("span.card-plan.clip", { dir: "auto" }, text);
}

/** @param {Item} item */
export function estimate(item) {
  return isOpenIssue(item) && item.estimate !== null && h("span.estimate", points(item.estimate));
}

/** @param {Item} item */
export function blockers(item) {
  if (!isOpenIssue(item) || !item.blockedBy.length) return null;
  const [first, ...others] = item.blockedBy.map(({ key }) => shortKey(key));
  return h("span.chip", icon("blocked", { tone: "bad", label: "Blocked by" }), h("span.clip", first), others.length > 0 && `+${others.length}`);
}

/** @param {Item} item */
export function due(item) {
  if (!isOpenIssue(item) || !item.dueDate || daysUntil(item.dueDate) > DUE_SOON_DAYS) return null;
  const isOverdue = daysUntil(item.dueDate) < 0;
  return h("span.chip", { "data-tone": isOverdue && "bad" },
    icon("calendar", { label: isOverdue ? "Overdue since" : "Due" }), calendarDay(item.dueDate, { short: true }));
}

/** @param {Item} item */
export function progress(item) {
  if (item.__typename !== "Issue" || !item.progress) return null;
  return h("span.chip", icon("children", { label: "Sub-issues done" }), `${item.progress.done}/${item.progress.total}`);
}
