// This tab lists what the providers changed in teams whose changes are held for review.

/** @import { DriftStatus } from "#graphql" */
/** @import { TeamName } from "./names.js" */
/** @import { Change, Changes } from "./queries.js" */
import { graphql } from "../api/graphql.js";
import { mayEdit, providerTitle } from "../api/workspace.js";
import { relativeTime } from "../components/time.js";
import { h } from "../lib/dom.js";
import { humanize, plural } from "../lib/format.js";
import { block, emptyNote } from "../reports/blocks.js";
import { edit } from "../reports/edit.js";
import { route, urlWith } from "../shell/router.js";
import { teamLabel } from "./components.js";

/** @type {DriftStatus[]} */
const STATUSES = ["PENDING", "APPROVED", "DISMISSED", "SUPERSEDED", "RESOLVED"];
const DISMISS = { title: "Dismiss", done: "Dismissed", mutation: graphql("mutation Dismiss($ids: [ID!]) { changes: dismissDrift(changeIds: $ids) { changeId } }") };
// Another admin may have dismissed a change that this page still shows as pending.
const APPROVE = { title: "Approve", done: "Approved", mutation: graphql("mutation Approve($ids: [ID!]) { changes: approveDrift(changeIds: $ids, onlyPending: true) { changeId } }") };
const APPROVE_DISMISSED = { ...APPROVE, mutation: graphql("mutation ApproveDismissed($ids: [ID!]) { changes: approveDrift(changeIds: $ids) { changeId } }") };
const DECISIONS = [DISMISS, APPROVE];
/** @type {Record<string, string>} */
const FIELDS = { repo_patterns: "Repositories" };

export function chosenStatus() {
  return STATUSES.find((each) => each === route.value.params.get("status")?.toUpperCase()) ?? "PENDING";
}

/** @param {Changes} changes */
export function changes({ changes, names }) {
  const status = chosenStatus();
  const deciding = status === "PENDING" && mayEdit();
  const tab = (/** @type {string} */ each) =>
    h("a", { href: urlWith({ status: each === "PENDING" ? null : each.toLowerCase() }), "aria-current": each === status }, humanize(each));
  return block("Changes", "What providers changed in the teams that hold changes for review. Nothing applies until it is approved, and a dismissal holds until the provider changes that detail again.",
    h("div.spread.wrapping",
      h("nav.tabs.small", { "aria-label": "Status" }, STATUSES.map(tab)),
      // Changes are sent by id, so that "all" never includes one that arrived unseen.
      deciding && changes.length > 1 && decisionButtons(DECISIONS, changes, "all", " all")),
    h("div.box", changes.length
      ? changes.map((change) => row(change, names, deciding))
      : emptyNote(status === "PENDING" ? "Nothing waits for review." : `No change has been ${status.toLowerCase()}.`)));
}

/** @param {Change} change @param {TeamName[]} names @param {boolean} deciding */
function row(change, names, deciding) {
  const field = FIELDS[change.field] ?? humanize(change.field);
  const subject = `${change.target ? [...change.added, ...change.removed][0] : field.toLowerCase()} of ${change.team.name}`;
  return h("div.box-row.change", { key: change.changeId },
    h("div.grow",
      h("div.wrapping",
        h("strong.inline", teamLabel(change.team, names)),
        h("span", field),
        h("span.quiet", `in ${providerTitle(change.provider)}, `, relativeTime(change.seenAt))),
      difference(change)),
    deciding ? decisionButtons(DECISIONS, [change], subject) : change.holds && mayEdit() && decisionButtons([APPROVE_DISMISSED], [change], subject));
}

/** @param {Change} change */
function difference({ oldValue, newValue, added, removed }) {
  const [gone, come] = typeof newValue === "string" ? [[String(oldValue ?? "")], [newValue]] : [removed, added];
  /** @param {string} sign @param {string} meaning @param {string} tone */
  const line = (sign, meaning, tone) => (/** @type {string} */ text) =>
    text && h("li", h("span", { "data-tone": tone, role: "img", "aria-label": meaning }, sign), h("bdi", text));
  return h("ul.difference", gone.map(line("−", "Removed", "bad")), come.map(line("+", "Added", "good")));
}

/** @param {typeof DECISIONS} offered @param {Change[]} changes @param {string} subject */
function decisionButtons(offered, changes, subject, suffix = "") {
  const ids = changes.map((change) => change.changeId);
  return h("div.inline", offered.map(({ title, done, mutation }) =>
    h("button", { "aria-label": `${title} ${subject}`, onclick: () => edit(mutation, { ids }, `${done} ${plural(ids.length, "change")}`) }, title + suffix)));
}
