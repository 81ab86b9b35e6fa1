/** @import { IssueSummary, Item, PullSummary } from "../../api/fragments.js" */
/** @import { VNode } from "../../lib/dom.js" */
import * as indicators from "../../components/indicators.js";
import { itemLink, kindOf, shortKey } from "../../components/item-link.js";
import { relativeTime } from "../../components/time.js";
import { h } from "../../lib/dom.js";
import { BADGES } from "./badges.js";

const MAX_ASSIGNEES = 3;
const MAX_RELATED = 4;

/** An unchanged item gives the same node, which `draw` skips. @type {WeakMap<Item, VNode>} */
const built = new WeakMap();

/** @param {Item} item @param {string} row It tells apart the copies of a card in two swimlanes. */
export function card(item, row) {
  const tag = built.get(item) ?? build(item, row);
  built.set(item, tag);
  return tag;
}

/** @param {Item} item @param {string} row */
function build(item, row) {
  const issue = item.__typename === "Issue";
  const related = issue ? item.pullRequests.map(pullLine) : [...statusLines(item), ...item.issues.map(issueLine)];
  const link = { class: "card-title", id: `card-${row}-${item.id}`, "aria-label": `${item.key} ${item.title}` };
  return h("li.card", { key: item.id, "data-key": item.key },
    h("span.card-key",
      issue ? indicators.priorityIcon(item.priority) : indicators.pullIcon(item),
      h("span.clip", { title: item.key }, shortKey(item.key))),
    itemLink(kindOf(item), item.key, link, h("span", { dir: "auto" }, item.title)),
    h("span.badges", BADGES.map((badge) => badge(item))),
    h("div.related",
      related.slice(0, MAX_RELATED),
      related.length > MAX_RELATED && h("div.related-line", `${related.length - MAX_RELATED} more`)),
    item.team && h("span.card-team.clip", { title: `Team: ${item.team.name}` }, h("span.unseen", "Team "), item.team.name),
    h("span.card-time", relativeTime(item.archivedAt ?? item.updatedAt)),
    h("span.people", item.assignees.slice(0, MAX_ASSIGNEES).map(indicators.avatar)));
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
    h("span.clip", issue.title));
}

/** @param {PullSummary} pull */
function statusLines(pull) {
  const [checks, review] = [indicators.checksIndicator(pull, { spelled: true }), indicators.reviewIndicator(pull)];
  const threads = indicators.threadsIndicator(pull);
  if (pull.state !== "OPEN" || !(checks || review || threads)) return [];
  const status = h("div.related-line", checks, h("span.related-end", threads, review));
  const blocker = indicators.mergeBlockerIndicator(pull, { spelled: true });
  return blocker ? [status, h("div.related-line", blocker)] : [status];
}
