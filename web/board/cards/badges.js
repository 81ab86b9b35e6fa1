/** @import { Item } from "../../api/fragments.js" */
/** @import { Child } from "../../lib/dom.js" */
import { jobBadge } from "../../agents/job-badge.js";
import { icon } from "../../components/icons.js";
import { agentChip, labelChip } from "../../components/indicators.js";
import { h } from "../../lib/dom.js";
import { formatNumber, humanize } from "../../lib/format.js";
import { blockers, due, estimate, progress } from "./planning.js";

const MAX_LABELS = 3;

/** A card shows these under its title, in order. @type {((item: Item) => Child)[]} */
export const BADGES = [archiveReason, movedLocally, blockers, due, progress, jobBadge, agent, labels, estimate, diffstat];

/** @param {Item} item */
function archiveReason({ archiveReason }) {
  return archiveReason && h("span.chip", icon("archive"), humanize(archiveReason));
}

/** @param {Item} item */
function movedLocally(item) {
  const title = "Moved on this board only, until its state next changes at the provider";
  return item.__typename === "Issue" && item.movedLocally && h("span.chip", { title }, icon("pin"), "Moved here");
}

/** @param {Item} item */
function agent({ agent }) {
  return agent && agentChip(agent);
}

/** @param {Item} item */
function labels({ labels }) {
  const rest = labels.slice(MAX_LABELS);
  return [
    labels.slice(0, MAX_LABELS).map(labelChip),
    rest.length > 0 && h("span.chip", { title: rest.join(", ") }, `+${rest.length}`),
  ];
}

/** @param {Item} item */
export function diffstat(item) {
  if (item.__typename !== "PullRequest" || item.additions === null) return null;
  return h("span.diffstat",
    h("span", { "data-tone": "good" }, `+${formatNumber(item.additions)}`),
    h("span", { "data-tone": "bad" }, `−${formatNumber(item.deletions ?? 0)}`));
}
