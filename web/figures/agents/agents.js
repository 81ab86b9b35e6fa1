/** @import { Measure } from "#graphql" */
/** @import { Agents } from "../queries.js" */
/** @import { Scope } from "../scope.js" */
import { exportLink } from "../../components/export.js";
import { h } from "../../lib/dom.js";
import { formatNumber } from "../../lib/format.js";
import { timeAxis } from "../../reports/axis.js";
import { emptyNote, section } from "../../reports/blocks.js";
import { periodCovered } from "../../reports/range-notices.js";
import { findTeam } from "../../teams/names.js";
import { itemsUrl } from "../scope.js";
import { cell, durationsCell, figureTable, teamOrNone } from "../table.js";
import { agentCard, OUTCOMES } from "./agent-card.js";
import { costPerChange, knownCost, totalCost } from "./cost.js";

const TICKS = 4;
const HEADINGS = [
  "Agent and team", "Taken", ...OUTCOMES.map(([, title]) => title),
  ...[["Feedback", "rounds"], ["Cost", "in all"], ["Cost", "per merged change"], ["Cycle time", "median · 85th"], ["People’s", "median · 85th"]]
    .map(([title, unit]) => [title, h("span.subheading", ` ${unit}`)]),
];

/** @param {Agents} data @param {Scope} scope */
export function agents(data, scope) {
  return [byAgent(data, scope), data.byTeam.length > 0 && byTeam(data, scope)];
}

/** @param {Agents} data @param {Scope} scope */
function byAgent({ agents, range }, scope) {
  if (!agents.length) {
    return section("By agent", null, h("div.box.chart", emptyNote(`No agent took a ticket${scope.team ? " of this team" : ""} in ${periodCovered(range)}.`)));
  }
  const longest = Math.max(...agents.flatMap(({ cycleTime, peopleCycleTime }) => [cycleTime.p85Hours ?? 0, peopleCycleTime.p85Hours ?? 0]));
  return section("By agent", exportLink("the agents", "agentFigures", scope),
    agents.map((worth) => agentCard(worth, timeAxis(longest, TICKS), scope)),
    h("p.caption.quiet", "A cycle time’s line runs from the median to the 85th percentile. Agents and people take different tickets, so compare them with care."));
}

/** @param {Agents} data @param {Scope} scope */
function byTeam({ byTeam, names }, scope) {
  const chosen = scope.team && findTeam(scope.team, names)?.id;
  /** @param {Agents["byTeam"][number]} worth */
  function row(worth) {
    const { agent, taken, feedbackRounds } = worth;
    const team = worth.team?.id ?? null;
    const url = (/** @type {Measure} */ items) => itemsUrl(items, scope, { agent, team });
    return h("tr", { key: `${agent} ${team}`, "aria-current": Boolean(chosen) && chosen === team },
      h("th", { scope: "row" }, h("bdi.row-name", agent), teamOrNone(worth.team, names)),
      cell(url("AGENT_TAKEN"), formatNumber(taken)),
      OUTCOMES.map(([field, , items]) => cell(worth[field] > 0 && url(items), formatNumber(worth[field]))),
      cell(feedbackRounds > 0 && url("AGENT_FEEDBACK"), formatNumber(feedbackRounds)),
      cell(url("AGENT_TAKEN"), h("span", totalCost(worth), worth.knownCostUsd !== null && h("span.subheading", " ", knownCost(worth)))),
      cell(url("AGENT_TAKEN"), costPerChange(worth)),
      durationsCell(url("AGENT_COMPLETED"), worth.cycleTime),
      durationsCell(itemsUrl("PEOPLE_COMPLETED", scope, { team }), worth.peopleCycleTime));
  }
  return section("By agent and team", exportLink("the agents by team", "agentFiguresByTeam", { since: scope.since, until: scope.until }),
    figureTable({ label: "Agents by team", headings: HEADINGS, rows: byTeam, limit: 20 }, row));
}
