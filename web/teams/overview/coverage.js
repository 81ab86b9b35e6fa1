/** @import { TeamName } from "../names.js" */
/** @import { Gap, Overview, Share } from "../queries.js" */
import { mayEdit, providerTitle } from "../../api/workspace.js";
import { withCode } from "../../components/controls.js";
import { exportLink } from "../../components/export.js";
import { icon } from "../../components/icons.js";
import { h, submitHandler } from "../../lib/dom.js";
import { formatNumber, plural } from "../../lib/format.js";
import { collapseAfter, emptyNote, meter, section } from "../../reports/blocks.js";
import { sheetUrl } from "../../reports/sheet.js";
import { teamSelect } from "../components.js";
import { addFallback } from "../rules.js";
import { SOURCES } from "../sources.js";
import { KINDS } from "./lists.js";

const GAPS_SHOWN = 4;

/** @param {Overview} overview */
export function coverage({ coverage, names }) {
  const { total, attributed, byProvider, byKind, bySource, gaps } = coverage;
  if (!total) return section("Coverage", null, h("div.box", emptyNote("Nothing is mirrored yet. ", h("a", { href: "/settings" }, "Add a scope in Settings"), ".")));
  return section("Coverage", exportLink("the coverage", "attributionCoverage"),
    h("div.box.thirds",
      h("div",
        h("p.headline", h("strong", percent(coverage)), " ", h("span.quiet", `${formatNumber(attributed)} of ${plural(total, "item")} have a team`)),
        h("div.meters", byKind.filter((each) => each.total).map((each) => share(KINDS[each.kind], each, { kind: each.kind }))),
        h("div.meters", byProvider.map((each) => share(providerTitle(each.provider), each, { provider: each.provider })))),
      h("div",
        h("h3", "What decided"),
        h("div.meters", bySource.map(({ source, items }) => meter({
          key: SOURCES[source],
          fraction: items / total,
          figure: formatNumber(items),
          href: items > 0 && url({ source }),
          fill: source === "UNASSIGNED" && "lacking",
        })))),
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
  return meter({ key: title, fraction: part.total && part.attributed / part.total, figure: percent(part), href: url(params) });
}

/** @param {Record<string, string>} params */
function url(params) {
  return sheetUrl({ items: "coverage", ...params });
}

/** @param {Gap} gap @param {TeamName[]} names */
function gap({ provider, repo, scopeType, items, advice }, names) {
  const onsubmit = submitHandler(({ team }) =>
    addFallback({ scopeType, scopeId: repo, team, reason: `Nothing else gives items in ${repo} a team` }));
  return h("div.gap", { key: `${provider} ${repo}` },
    h("a.spread", { href: url({ source: "UNASSIGNED", provider, scope: repo }) },
      h("span.clip", h("strong", repo), h("span.quiet", ` ${providerTitle(provider)} `)),
      h("span.count", `+${plural(items, "item")}`)),
    h("p.quiet", withCode(advice)),
    mayEdit() && names.length > 0 && h("form.adding", { onsubmit },
      teamSelect(`Fallback team for ${repo}`, names),
      h("button", { "aria-label": `Add fallback for ${repo}` }, "Add fallback")));
}
