// This section says why an item has its team. It lists every source, and what each one found.

/** @import { Attribution } from "./details.js" */
/** @import { SectionProps } from "./sections.js" */
import { icon } from "../components/icons.js";
import { itemLink } from "../components/item-link.js";
import { h } from "../lib/dom.js";
import { humanize } from "../lib/format.js";
import { SOURCES } from "../teams/sources.js";
import { section } from "./section.js";

/** @param {SectionProps} props */
export function attributionSection({ item }) {
  const sources = Object.keys(SOURCES)
    .map((source) => ({ source, found: item.attributions.filter((each) => each.source === source) }))
    .filter(({ source, found }) => source !== "UNASSIGNED" || found.length);
  return item.attributions.length > 0 && section("Which team?", h("ol.attribution", sources.map(sourceRow)));
}

/** @param {{source: string, found: Attribution[]}} rung */
function sourceRow({ source, found }) {
  const wins = found.some((each) => each.isPrimary);
  return h("li.rung", { key: source, "aria-current": wins || null },
    wins ? icon("done", { tone: "accent", label: "Decides" }) : icon(found.length ? "todo" : "backlog", { tone: "quiet" }),
    h("span", { class: !found.length && "quiet" }, SOURCES[source]),
    found.length
      ? h("div.candidates", found.map(candidate))
      : h("span.quiet", h("span", { "aria-hidden": true }, "–"), h("span.unseen", "No match")));
}

/** @param {Attribution} attribution */
function candidate({ team, confidence, evidence, summary, isPrimary }) {
  const confidenceText = confidence === "MANUAL" ? "set by hand" : `${humanize(confidence).toLowerCase()} confidence`;
  return h("div",
    team && h("div",
      h("a.team-link", { href: `/teams?${new URLSearchParams({ tab: "catalog", team: team.id })}` }, h("bdi", team.name)),
      h("span.quiet", ` · ${isPrimary ? confidenceText : "outranked"}`)),
    h("p.quiet", withIssueLink(summary, linkedIssueKey(evidence))));
}

/** The schema types evidence only as JSON. @param {unknown} evidence */
function linkedIssueKey(evidence) {
  return evidence instanceof Object && "donor_key" in evidence && typeof evidence.donor_key === "string" ? evidence.donor_key : undefined;
}

/** @param {string} summary @param {string | undefined} key */
function withIssueLink(summary, key) {
  const at = key ? summary.indexOf(key) : -1;
  if (!key || at < 0) return summary;
  return [summary.slice(0, at), itemLink("issue", key, {}, key), summary.slice(at + key.length)];
}
