/** @import { Issue, IssueSummary, Item, PullRequest, PullSummary } from "../../api/fragments.js" */
/** @import { Child, VNode } from "../../lib/dom.js" */
import { targetProps } from "../../actions/target.js";
import { describe, isOwn, isPending } from "../../actions/writes.js";
import { workspace } from "../../api/workspace.js";
import { icon } from "../../components/icons.js";
import * as indicators from "../../components/indicators.js";
import { itemLink, kindOf, nameOf, shortKey, titleOf } from "../../components/item-link.js";
import { elapsed, relativeTime } from "../../components/time.js";
import { h } from "../../lib/dom.js";
import { BADGES } from "./badges.js";
import { planLine, timeInLane } from "./planning.js";

const MAX_RELATED = 4;

/** An unchanged item gives the same node, which `draw` skips. @type {WeakMap<Item, {tag: VNode, viewer?: string}>} */
const built = new WeakMap();

/**
 * @param {Item} item @param {string} row It tells apart the copies of a card in two swimlanes.
 * @param {{lead: Child, time?: Child}} [extra] A list may put something first, and show a time of its own.
 */
export function card(item, row, extra) {
  const [known, viewer] = [built.get(item), workspace.value?.viewer.key];
  const tag = known && known.viewer === viewer ? known.tag : build(item, row, extra);
  built.set(item, { tag, viewer });
  return tag;
}

/** @param {Item} item @param {string} row @param {{lead: Child, time?: Child}} [extra] */
function build(item, row, extra) {
  const issue = item.__typename === "Issue";
  const related = issue ? item.pullRequests.map(pullLine) : [...statusLines(item), ...item.issues.map(issueLine)];
  const link = { class: "card-title", id: `card-${row}-${item.id}`, "aria-label": nameOf(item) };
  const age = issue && timeInLane(item);
  const props = { key: item.id, role: "listitem", "data-key": item.key, ...(issue && { ...targetProps(item), "data-pending": item.writes.some(isPending) }) };
  return h("li.card", props,
    extra?.lead,
    h("span.card-key",
      issue ? indicators.priorityIcon(item.priority) : indicators.pullIcon(item),
      h("span.clip", { title: item.key }, shortKey(item.key))),
    itemLink(kindOf(item), item.key, link, titleOf(item)),
    issue && planLine(item),
    h("span.badges", BADGES.map((badge) => badge(item))),
    h("div.related",
      related.slice(0, MAX_RELATED),
      related.length > MAX_RELATED && h("div.related-line", `${related.length - MAX_RELATED} more`)),
    item.team && h("span.card-team.clip", { title: `Team: ${item.team.name}` }, h("span.unseen", "Team "), item.team.name),
    extra?.time ? h("span.card-time", extra.time) : age || h("span.card-time", relativeTime(item.archivedAt ?? item.updatedAt)),
    indicators.avatars(item),
    issue && writeLine(item));
}

/** Everyone sees what is pending. Only the person who asked is shown a failure here. @param {Issue} issue */
function writeLine({ writes }) {
  const write = writes.findLast(isPending) ?? writes.findLast(isOwn);
  if (!write) return null;
  const pending = isPending(write);
  return h("p.card-write", { "data-tone": pending ? "quiet" : "bad" },
    icon(pending ? "refresh" : "warning"),
    h("span", describe(write), pending && !isOwn(write) && ` (${write.actor})`));
}

/** @param {PullSummary} pull */
function pullLine(pull) {
  return itemLink("pull", pull.key, { class: "related-line", key: pull.id, title: pull.title, tabindex: -1 },
    indicators.pullIcon(pull),
    h("span.clip", shortKey(pull.key)),
    pull.state === "OPEN" && h("span.related-end", indicators.reviewIndicator(pull), indicators.checksIndicator(pull), indicators.mergeBlockerIndicator(pull)));
}

/** @param {IssueSummary} issue */
function issueLine(issue) {
  return itemLink("issue", issue.key, { class: "related-line", key: issue.id, tabindex: -1 },
    indicators.laneIcon(issue.state, { labelled: true }),
    h("span", shortKey(issue.key)),
    !issue.erased && h("span.related-title.clip", issue.title));
}

/** @param {PullRequest} pull */
function statusLines(pull) {
  if (pull.state !== "OPEN") return [];
  const [checks, review] = [indicators.checksIndicator(pull, { spelled: true }), indicators.reviewIndicator(pull)];
  const [threads, blocker] = [indicators.threadsIndicator(pull), indicators.mergeBlockerIndicator(pull, { spelled: true })];
  return [
    (checks || review || threads) && h("div.related-line", checks, h("span.related-end", threads, review)),
    blocker && h("div.related-line", blocker),
    pull.requestedReviewers.length > 0 && h("div.related-line.reviewers",
      h("span.clip", `Waits for ${pull.requestedReviewers.map(({ name }) => name).join(", ")}`),
      pull.reviewRequestedAt && h("span.related-end", elapsed(pull.reviewRequestedAt, "Review asked for on"))),
  ].filter(Boolean);
}
