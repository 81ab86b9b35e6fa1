/** @import { Child } from "../../lib/dom.js" */
/** @import { TeamName } from "../names.js" */
/** @import { Gap, Overview, Share } from "../queries.js" */
import { mayEdit, providerTitle } from "../../api/workspace.js";
import { withCode } from "../../components/controls.js";
import { icon } from "../../components/icons.js";
import { h, submitHandler } from "../../lib/dom.js";
import { formatNumber, plural } from "../../lib/format.js";
import { block, collapseAfter, emptyNote, teamSelect } from "../components.js";
import { addFallback } from "../rules.js";
import { sheetUrl } from "../sheet.js";
import { SOURCES } from "../sources.js";
import { KINDS } from "./item-list.js";

const GAPS_SHOWN = 4;

/** @param {Overview} overview */
export function coverage({ coverage, names }) {
  const { total, attributed, byProvider, byKind, bySource, gaps } = coverage;
  if (!total) return block("Coverage", null, h("div.box", emptyNote("Nothing is mirrored yet. ", h("a", { href: "/settings" }, "Add a scope in Settings"), ".")));
  return block("Coverage", null,
    h("div.box.coverage",
      h("div",
        h("p.headline", h("strong", percent(coverage)), " ", h("span.quiet", `${formatNumber(attributed)} of ${plural(total, "item")} have a team`)),
        h("div.meters", byKind.filter((each) => each.total).map((each) => share(KINDS[each.kind], each, { kind: each.kind }))),
        h("div.meters", byProvider.map((each) => share(providerTitle(each.provider), each, { provider: each.provider })))),
      h("div",
        h("h3", "What decided"),
        h("div.meters", bySource.map(({ source, items }) =>
          meter(SOURCES[source], items / total, formatNumber(items), items > 0 && { source }, source === "UNASSIGNED")))),
      h("div.gaps",
        h("h3", "What would raise it most"),
        gaps.length
          ? collapseAfter(gaps.map((each) => gap(each, names)), GAPS_SHOWN)
          : h("p.inline.quiet", icon("check", { tone: "good" }), "Every item has a team."))));
}

/** It rounds down, so that 100% means all. @param {Share} share */
function percent({ attributed, total }) {
  return `${total && Math.floor((100 * attributed) / total)}%`;
}

/** @param {string} title @param {Share} part @param {Record<string, string>} params */
function share(title, part, params) {
  return meter(title, part.total && part.attributed / part.total, percent(part), params);
}

/** @param {string} title @param {number} fraction @param {Child} figure @param {Record<string, string> | false} params */
function meter(title, fraction, figure, params, lacking = false) {
  return h(params ? "a.meter" : "div.meter.quiet", { key: title, href: params && sheetUrl({ items: "coverage", ...params }) },
    h("span.clip", title),
    h("span.meter-track", fraction > 0 && h("span.fill", { class: lacking && "lacking", style: { width: `${100 * fraction}%` } })),
    h("span.count", " ", figure));
}

/** @param {Gap} gap @param {TeamName[]} names */
function gap({ provider, repo, scopeType, items, advice }, names) {
  const onsubmit = submitHandler(({ team }) =>
    addFallback({ scopeType, scopeId: repo, team, reason: `Nothing else gives items in ${repo} a team` }));
  return h("div.gap", { key: `${provider} ${repo}` },
    h("a.spread", { href: sheetUrl({ items: "coverage", source: "UNASSIGNED", provider, scope: repo }) },
      h("span.clip", h("strong", repo), h("span.quiet", ` ${providerTitle(provider)} `)),
      h("span.count", `+${plural(items, "item")}`)),
    h("p.quiet", withCode(advice)),
    mayEdit() && names.length > 0 && h("form.adding", { onsubmit },
      teamSelect(`Fallback team for ${repo}`, names),
      h("button", { "aria-label": `Add fallback for ${repo}` }, "Add fallback")));
}
