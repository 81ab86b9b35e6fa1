/** @import { Child } from "../../lib/dom.js" */
/** @import { Flow, Flows } from "../queries.js" */
/** @import { Part, Scope } from "../scope.js" */
import { exportLink } from "../../components/export.js";
import { h } from "../../lib/dom.js";
import { formatNumber } from "../../lib/format.js";
import { emptyNote, section } from "../../reports/blocks.js";
import { days } from "../../reports/period.js";
import { periodCovered, periodNotice } from "../../reports/range-notices.js";
import { findTeam } from "../../teams/names.js";
import { itemsUrl } from "../scope.js";
import { cell, durationsCell, figureTable, teamOrNone } from "../table.js";
import { CHARTED, countOf, TABULATED } from "./measures.js";
import { weekChart } from "./week-chart.js";
import { caveat, firstMonday, timeZone, weekName } from "./weeks.js";

/** @param {Flows} data @param {Scope} scope */
export function flow(data, scope) {
  return [byWeek(data, scope), byTeam(data, scope)];
}

/** @param {Flows} data @param {Scope} scope */
function byWeek({ weeks, range, weeksRange }, scope) {
  const monday = firstMonday(scope.since);
  if (!weeks.some(hasWork)) {
    const nothing = `No work${scope.team ? " of this team" : ""} was under way or finished in ${periodCovered(range)}.`;
    return section("By week", null, h("div.box.chart", emptyNote(nothing)));
  }
  /** @param {Flow} week */
  const row = (week) => h("tr", { key: week.since },
    h("th", { scope: "row" }, weekName(week), caveat(week) && [" ", h("span.chip", caveat(week))]),
    cells(week, scope.team));
  return section("By week", exportLink("the flow by week", "flowByWeek", { ...scope, since: monday, timeZone: timeZone() }),
    // The first week starts before the period, so it may lack work although the period does not.
    range.complete && periodNotice(weeksRange, monday, "The first week is partial."),
    h("ul.week-legend.quiet", { "aria-hidden": true },
      h("li", h("span.week-point"), "Median"),
      h("li", h("span.week-tail"), "Up to the 85th percentile"),
      h("li.incomplete", h("span.week-bar"), h("span.week-point"), weeks.some((week) => week.partial) ? "Week cut short or partly mirrored" : "Week cut short")),
    h("div.week-charts", CHARTED.map((measure) => weekChart(measure, weeks, scope.team))),
    figureTable({ label: "Flow by week", headings: headings("Week"), rows: weeks.toReversed(), limit: 6 }, row));
}

/** Every team is listed whichever is chosen, in the order of their names and not as a ranking. @param {Flows} data @param {Scope} scope */
function byTeam({ teams, names }, { since, until, team }) {
  const chosen = team && findTeam(team, names)?.id;
  /** @param {Flows["teams"][number]} flow */
  const row = (flow) => h("tr", { key: flow.team?.id ?? "", "aria-current": Boolean(chosen) && chosen === flow.team?.id },
    h("th", { scope: "row" }, teamOrNone(flow.team, names)),
    cells(flow, null, { team: flow.team?.id ?? null }));
  return teams.some(hasWork) && section(`By team, last ${days()} days`, exportLink("the flow by team", "flowByTeam", { since, until }),
    figureTable({ label: "Flow by team", headings: headings("Team"), rows: teams, limit: 20 }, row));
}

/** @param {string} first @returns {Child[]} */
function headings(first) {
  return [first, ...TABULATED.map(({ title, isTimed }) => [title, isTimed && h("span.subheading", "median · 85th")])];
}

/** @param {Flow} flow @param {string | null} team @param {Part} [part] */
function cells(flow, team, part) {
  return TABULATED.map(({ items, of }) => {
    const figure = of(flow);
    const url = itemsUrl(items, { since: flow.since, until: flow.until, team }, part);
    return typeof figure === "number" ? cell(figure > 0 && url, formatNumber(figure)) : durationsCell(url, figure);
  });
}

/** @param {Flow} flow */
function hasWork(flow) {
  return TABULATED.some(({ of }) => countOf(of(flow)) > 0);
}
