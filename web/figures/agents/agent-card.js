// A card says what came of one agent's tickets, what they cost, and how long they took beside people's.

/** @import { Measure } from "#graphql" */
/** @import { Child } from "../../lib/dom.js" */
/** @import { timeAxis } from "../../reports/axis.js" */
/** @import { Durations, Worth } from "../queries.js" */
/** @import { Scope } from "../scope.js" */
import { icon } from "../../components/icons.js";
import { h } from "../../lib/dom.js";
import { formatNumber, plural, timeSpan } from "../../lib/format.js";
import { meter } from "../../reports/blocks.js";
import { itemsUrl } from "../scope.js";
import { costPerChange, knownCost, totalCost } from "./cost.js";

/** @type {[field: "merged" | "blocked" | "reverted", title: string, items: Measure][]} */
export const OUTCOMES = [["merged", "Merged", "AGENT_MERGED"], ["blocked", "Blocked", "AGENT_BLOCKED"], ["reverted", "Reverted", "AGENT_REVERTED"]];

/** @typedef {ReturnType<typeof timeAxis>} TimeAxis */

/** @param {Worth} worth @param {TimeAxis} across Every card has the same axis, so that agents can be compared. @param {Scope} scope */
export function agentCard(worth, across, scope) {
  const { agent, taken, mergedChanges, feedbackRounds } = worth;
  const url = (/** @type {Measure} */ items) => itemsUrl(items, scope, { agent });
  return h("section.box.agent-worth", { key: agent, "aria-label": agent },
    h("h3.inline", icon("agent", { tone: "accent" }), h("bdi.clip", agent)),
    h("div.thirds",
      h("div",
        h("a.headline", { href: url("AGENT_TAKEN") }, h("strong", formatNumber(taken)), " ", h("span.quiet", `ticket${taken === 1 ? "" : "s"} taken`)),
        h("div.meters", OUTCOMES.map(([field, title, items]) =>
          meter({ key: title, fraction: worth[field] / taken, figure: formatNumber(worth[field]), href: worth[field] > 0 && url(items), fill: field })))),
      h("div",
        h("a.headline", { href: url("AGENT_TAKEN") },
          h("strong", { class: worth.costUsd === null && "quiet" }, costPerChange(worth)), " ", h("span.quiet", "cost per merged change")),
        h("div",
          fact(worth.costUsd === null ? "Known cost" : "Cost", knownCost(worth) ?? `${totalCost(worth)} for ${plural(worth.runs, "run")}`, url("AGENT_TAKEN")),
          fact("Merged changes", formatNumber(mergedChanges), mergedChanges > 0 && url("AGENT_MERGED")),
          fact("Rounds of feedback", formatNumber(feedbackRounds), feedbackRounds > 0 && url("AGENT_FEEDBACK")))),
      h("div",
        h("a.headline", { href: url("AGENT_COMPLETED") },
          h("strong", timeSpan(worth.cycleTime.p50Hours)), " ", h("span.quiet", worth.cycleTime.count ? "median cycle time" : "none completed yet")),
        h("div.spans",
          span("Agent", worth.cycleTime, across, url("AGENT_COMPLETED")),
          span("People", worth.peopleCycleTime, across, itemsUrl("PEOPLE_COMPLETED", scope)),
          h("div.span-axis", { "aria-hidden": true }, across.ticks.map(({ value, place }) =>
            h("span.tick", { style: { left: `${place}%` } }, formatNumber(value), value > 0 && ` ${across.symbol}`)))))));
}

/** @param {string} title @param {Child} value @param {string | false} href */
function fact(title, value, href) {
  return h(href ? "a.fact" : "div.fact.quiet", { key: title, href }, title, " ", h("span.count", value));
}

/** A span runs from the median to the 85th percentile. @param {string} title @param {Durations} durations @param {TimeAxis} across @param {string} href */
function span(title, { count, p50Hours, p85Hours }, across, href) {
  const [median, tail] = [across.place(p50Hours ?? 0), across.place(p85Hours ?? 0)];
  const about = count > 0 && `${plural(count, "issue")}: median ${timeSpan(p50Hours)}, 85th percentile ${timeSpan(p85Hours)}`;
  return h(count ? "a.meter" : "div.meter.quiet", { key: title, href: count > 0 && href, title: about, class: `of-${title.toLowerCase()}` },
    h("span", title),
    h("span.span-track", count > 0 && [
      h("span.span-tail", { style: { left: `${median}%`, width: `${tail - median}%` } }),
      h("span.span-point", { style: { left: `${median}%` } }),
    ]),
    h("span.count", " ", timeSpan(p50Hours)));
}
