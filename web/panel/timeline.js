// The timeline shows where an item's time went: as a bar, as a table, and as the events behind both.

/** @import { TimelinePhase } from "#graphql" */
/** @import { ItemDetails, Timeline } from "./details.js" */
/** @import { SectionProps } from "./sections.js" */
import { table } from "../components/controls.js";
import { itemLink, kindOf, shortKey } from "../components/item-link.js";
import { dayAndTime, formatDayAndTime } from "../components/time.js";
import { eventLine } from "../events/event-line.js";
import { h } from "../lib/dom.js";
import { formatNumber, longDuration, plural, share, sum } from "../lib/format.js";
import { section } from "./section.js";

const EVENTS_AT_FIRST = 6;

/** @type {Record<TimelinePhase, string>} */
const PHASES = { WAITING: "Waiting", WORK: "Work", AGENT: "Agent", CHECKS: "Checks", REVIEW: "Review", UNKNOWN: "Not known" };

/** @param {SectionProps} props */
export function timelineSection({ item, timeline }) {
  if (!timeline) return null;
  const life = sum(timeline.totals, "seconds");
  const totals = timeline.totals.filter(({ phase, seconds }) => seconds > 0 || phase !== "UNKNOWN");
  return section("Timeline",
    life > 0
      ? [bar(timeline, life), totalsTable(totals, life), caveats(item, timeline)]
      : h("p.quiet", timeline.end ? "It ended as it was opened." : "It has only just been opened."),
    events(item, timeline));
}

/** @param {Timeline} timeline @param {number} life */
function bar({ start, end, spans, totals }, life) {
  const said = totals.filter(({ seconds }) => seconds > 0).map(({ phase, seconds }) => `${PHASES[phase]} ${longDuration(seconds)}`);
  /** @param {Timeline["spans"][number]} span */
  function part(span) {
    const seconds = (Date.parse(span.end) - Date.parse(span.start)) / 1000;
    const title = `${PHASES[span.phase]}: ${longDuration(seconds)}, from ${formatDayAndTime(span.start)}`;
    return h("span.phase", { key: span.start, "data-phase": span.phase, title, style: { "flex-grow": 1000 * seconds / life } });
  }
  return h("div.timeline",
    h("div.timeline-bar", { role: "img", "aria-label": said.join(", "), style: { "--spans": spans.length } }, spans.map(part)),
    h("div.spread.quiet", dayAndTime(start), end ? dayAndTime(end) : h("span", "now")));
}

/** @param {Timeline["totals"]} totals @param {number} life */
function totalsTable(totals, life) {
  return table("Time in each phase", ["Phase", "Time", "Share"], [
    totals.map(({ phase, seconds }) => h("tr", { key: phase, class: !seconds && "quiet" },
      h("th", { scope: "row" }, h("span.inline", h("span.phase", { "data-phase": phase }), PHASES[phase])),
      h("td", seconds ? longDuration(seconds) : "None seen"),
      h("td", seconds > 0 && share(seconds, life)))),
    h("tr.timeline-life", h("th", { scope: "row" }, "Whole life"), h("td", longDuration(life)), h("td", "100%")),
  ]);
}

/** @param {ItemDetails} item @param {Timeline} timeline */
function caveats(item, { totals, events }) {
  const isPartlyUnknown = totals.some(({ phase, seconds }) => phase === "UNKNOWN" && seconds > 0);
  const hasOldPull = events.some(({ kind, news, item: { __typename } }) => kind === "OPENED" && !news && __typename === "PullRequest");
  const whose = item.__typename === "Issue" ? "a pull request" : "it";
  return (isPartlyUnknown || hasOldPull) && h("p.quiet.timeline-note",
    isPartlyUnknown && "Where the time is not known, Laneway was not watching and the provider does not tell. ",
    hasOldPull && `Checks and drafts from before Laneway first read ${whose} are not told apart from the work or review around them.`);
}

/** @param {ItemDetails} item @param {Timeline} timeline */
function events(item, { events, eventCount }) {
  const lines = events.map((event) => {
    const other = event.item;
    return eventLine(event, other.id !== item.id && itemLink(kindOf(other), other.key, { class: "event-subject" }, shortKey(other.key)));
  });
  const earlier = lines.splice(EVENTS_AT_FIRST);
  return [
    lines.length > 0 && h("ol.events", { "aria-label": "Events, newest first" }, lines),
    earlier.length > 0 && h("details.earlier-events",
      h("summary.quiet", plural(earlier.length, "earlier event")),
      h("ol.events", earlier),
      eventCount > events.length && h("p.quiet", `${formatNumber(eventCount - events.length)} more are not shown.`)),
  ];
}
