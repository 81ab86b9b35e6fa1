// An event reads the same wherever it is listed.

/** @import { AttemptOutcome, EventKind, EventLineFragment as Event } from "#graphql" */
/** @import { Child } from "../lib/dom.js" */
import { icon } from "../components/icons.js";
import { laneIcon } from "../components/indicators.js";
import { dayAndTime } from "../components/time.js";
import { h } from "../lib/dom.js";
import { dollars, humanize } from "../lib/format.js";

export const EVENT_LINE = `fragment EventLine on Event {
  id kind at timeSource news from to completed people { name } review agent outcome costUsd
}`;

const names = new Intl.ListFormat("en");

/** @type {Record<AttemptOutcome, string>} */
const OUTCOMES = {
  REVIEW: "ended, ready for review",
  DONE: "ended, reported as done",
  BLOCKED: "ended as blocked",
  FAILED: "failed",
  RELEASED: "was given back",
  EXPIRED: "lost its runner",
  STOPPED: "was stopped",
};

/** @type {Record<EventKind, (event: Event) => [mark: Child, ...text: Child[]]>} */
const WORDING = {
  OPENED: ({ to }) => [mark("plus"), "Opened", to && [" in ", lane(to)]],
  MOVED: moved,
  CLOSED: ({ completed }) => (completed === false ? [mark("cancelled"), "Closed without being completed"] : [laneIcon("DONE"), "Closed"]),
  MERGED: () => [laneIcon("MERGED"), "Merged"],
  REOPENED: ({ to }) => [mark("refresh"), "Reopened", to && [" in ", lane(to)]],
  REMOVED: () => [mark("archive"), "Deleted, transferred or hidden"],
  RESTORED: () => [mark("refresh"), "Restored"],
  ASSIGNED: (event) => [mark("person"), "Assigned to ", who(event)],
  UNASSIGNED: (event) => [mark("person"), "Unassigned from ", who(event)],
  MARKED_DRAFT: () => [mark("draft"), "Marked as a draft"],
  MARKED_READY: () => [mark("pull"), "Marked as ready"],
  REVIEW_REQUESTED: (event) => [mark("comment", "info"), "Review requested", event.people.length > 0 && [" from ", who(event)]],
  REVIEWED: reviewed,
  CHECKS_STARTED: () => [mark("queued", "warn"), "Checks began"],
  CHECKS_PASSED: () => [mark("check", "good"), "Checks passed"],
  CHECKS_FAILED: () => [mark("cross", "bad"), "Checks failed"],
  CHECKS_CLEARED: () => [mark("none"), "No checks on its latest commit"],
  RUN_STARTED: ({ agent }) => [mark("agent", "accent"), h("bdi", agent), " began a run"],
  RUN_ENDED: ({ agent, outcome, costUsd }) => [
    mark("agent", outcome === "FAILED" || outcome === "EXPIRED" ? "bad" : "accent"),
    h("bdi", agent), `'s run ${outcome ? OUTCOMES[outcome] : "ended"}`, costUsd !== null && h("span.quiet", ` · ${dollars(costUsd)}`),
  ],
  AGENT_BLOCKED: ({ agent }) => [mark("warning", "warn"), h("bdi", agent), " was blocked, and needed a person"],
};

/** Such an event may be much older than its time, since Laneway was not watching. @param {Event} event */
export function isUndated({ timeSource, news }) {
  return timeSource === "NOTICED" && !news;
}

/** @param {Event} event @param {Child} [subject] It names the item, where a list has several. */
export function eventLine(event, subject) {
  const [shown, ...text] = WORDING[event.kind](event);
  const isNoticed = event.timeSource === "NOTICED";
  return h("li.event", { key: event.id },
    shown,
    h("span", subject && [subject, " "], text),
    h("span.event-time", { title: isNoticed && "The provider gives no time for this. It happened then or earlier." },
      isNoticed && "by ", dayAndTime(event.at)));
}

/** @param {Event} event @returns {[Child, ...Child[]]} */
function moved({ from, to, timeSource }) {
  if (!to) return [mark("question"), "Moved to a status that Laneway does not know"];
  if (!from) return [laneIcon(to), "In ", lane(to)];
  return [laneIcon(to), `Moved from ${humanize(from)} to `, lane(to), timeSource === "LANEWAY" && h("span.quiet", " · on this board")];
}

/** The state is that of all its reviews, which need not be this one's verdict. @param {Event} event @returns {[Child, ...Child[]]} */
function reviewed({ review }) {
  if (review === "APPROVED") return [mark("check", "good"), "Reviewed, and approved"];
  return review === "CHANGES_REQUESTED" ? [mark("comment", "bad"), "Reviewed, with changes requested"] : [mark("comment"), "Reviewed"];
}

/** @param {string} shape */
function mark(shape, tone = "quiet") {
  return icon(shape, { tone });
}

/** @param {string} name */
function lane(name) {
  return h("strong", humanize(name));
}

/** @param {Event} event */
function who({ people }) {
  return h("bdi", names.format(people.map(({ name }) => name)));
}
