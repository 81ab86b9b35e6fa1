// Each tab of the Figures page loads its own data, and renders it.

/** @import { Child } from "../lib/dom.js" */
/** @import { Tab } from "../reports/view.js" */
/** @import { Common } from "./queries.js" */
import { request } from "../api/client.js";
import { h } from "../lib/dom.js";
import { days } from "../reports/period.js";
import { periodNotice, rangeOf } from "../reports/range-notices.js";
import { agents } from "./agents/agents.js";
import { flow } from "./flow/flow.js";
import { firstMonday, timeZone } from "./flow/weeks.js";
import { foldedSheet } from "./investment/folded-sheet.js";
import { investment } from "./investment/investment.js";
import { AGENTS, FLOW, INVESTMENT } from "./queries.js";
import { chosenTeam, currentScope } from "./scope.js";

/** @type {Tab<Common>[]} */
export const TABS = [
  {
    name: "investment",
    async load() {
      const [scope, show] = [currentScope(), whileChosen()];
      const read = await request(INVESTMENT, scope);
      const data = { ...read, range: rangeOf(read.range, [read.coverage]) };
      return { data, render: () => show(data, investment(data, scope)), sheet: () => foldedSheet(data, scope) };
    },
  },
  {
    name: "flow",
    async load() {
      const [scope, show] = [currentScope(), whileChosen()];
      const read = await request(FLOW, { ...scope, monday: firstMonday(scope.since), timeZone: timeZone() });
      const data = { ...read, range: rangeOf(read.range, read.teams) };
      return { data, render: () => show(data, flow(data, scope)) };
    },
  },
  {
    name: "agents",
    async load() {
      const [scope, show] = [currentScope(), whileChosen()];
      const data = await request(AGENTS, scope);
      return { data, render: () => show(data, agents(data, scope)) };
    },
  },
];

/** Returns a function that shows figures for as long as the period and the team that are chosen now stay so. */
function whileChosen() {
  const [period, team] = [days(), chosenTeam()];
  return (/** @type {Common} */ { range }, /** @type {Child} */ figures) =>
    h("div.period.sections", { "aria-busy": period !== days() || team !== chosenTeam() }, periodNotice(range), figures);
}
