// Each tab of the Figures page reads all that it shows with one of these queries.

/** @import { ResultOf } from "../api/graphql.js" */
import { RANGE } from "../api/data-range.js";
import { graphql } from "../api/graphql.js";
import { KNOWN_TEAM, NAME } from "../teams/names.js";

const COMMON = `names: teams { ...KnownTeam } range: dataRange(since: $since) ${RANGE}`;
const SCOPE = "since: $since, until: $until, team: $team";
const EFFORT = "units changedLines activeHours";
const DURATIONS = "{ count p50Hours p85Hours }";

export const INVESTMENT = graphql(`query Investment($since: DateTime, $until: DateTime, $team: ID) { ${COMMON}
  flows: investment(${SCOPE}) { team ${NAME} theme repo ${EFFORT} }
  coverage: investmentCoverage(${SCOPE}) {
    total { ${EFFORT} } withTeam { ${EFFORT} } classified { ${EFFORT} } unitsWithoutLines unitsWithoutHours partial
  }
  suggestions: suggestedThemeRules(${SCOPE}, first: 5) { label type project repo ${EFFORT} classifiedUnits }
  rules: themeRules { theme label type project repo titleContains }
  version: themeRulesVersion
  repoFlow(${SCOPE}) { from to units sharedUnits }
} ${KNOWN_TEAM}`);

export const FLOW = graphql(`query Flow($since: DateTime, $until: DateTime, $team: ID, $monday: DateTime, $timeZone: String!) { ${COMMON}
  weeksRange: dataRange(since: $monday) ${RANGE}
  weeks: flowByWeek(since: $monday, until: $until, team: $team, timeZone: $timeZone) { ...FlowFigures }
  teams: flowByTeam(since: $since, until: $until) { team ${NAME} ...FlowFigures }
} ${KNOWN_TEAM}
fragment FlowFigures on Flow {
  since until partial throughput workInProgress cycleTime ${DURATIONS} workInProgressAge ${DURATIONS}
  firstReviewWait ${DURATIONS} awaitingReview ${DURATIONS} timeToMerge ${DURATIONS}
}`);

export const AGENTS = graphql(`query AgentWorth($since: DateTime, $until: DateTime, $team: ID) { ${COMMON}
  agents: agentFigures(${SCOPE}) { ...Worth }
  byTeam: agentFiguresByTeam(since: $since, until: $until) { team ${NAME} ...Worth }
} ${KNOWN_TEAM}
fragment Worth on AgentFigures {
  agent taken merged blocked reverted mergedChanges feedbackRounds runs unpricedRuns
  knownCostUsd costUsd costPerMergedChangeUsd cycleTime ${DURATIONS} peopleCycleTime ${DURATIONS}
}`);

/**
 * @typedef {ResultOf<typeof INVESTMENT>} Investment
 * @typedef {Pick<Investment, "names" | "range">} Common Every tab reads these.
 * @typedef {Investment["flows"][number]} InvestmentFlow
 * @typedef {Investment["coverage"]["total"]} EffortTotals
 * @typedef {Investment["suggestions"][number]} Suggestion
 * @typedef {Investment["rules"][number]} ThemeRule
 *
 * @typedef {ResultOf<typeof FLOW>} Flows
 * @typedef {Flows["weeks"][number]} Flow
 * @typedef {Flow["cycleTime"]} Durations
 *
 * @typedef {ResultOf<typeof AGENTS>} Agents
 * @typedef {Agents["agents"][number]} Worth
 */
