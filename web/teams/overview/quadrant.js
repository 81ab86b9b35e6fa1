// The plot has a point for each team: cycle time against throughput. The list below has the same figures.

/** @import { TeamName } from "../names.js" */
/** @import { Flow, Overview } from "../queries.js" */
import { exportLink } from "../../components/export.js";
import { h } from "../../lib/dom.js";
import { formatNumber, plural, timeSpan } from "../../lib/format.js";
import { axis, timeAxis } from "../../reports/axis.js";
import { chartHeader, collapseAfter, emptyNote } from "../../reports/blocks.js";
import { periodCovered } from "../../reports/range-notices.js";
import { sheetUrl } from "../../reports/sheet.js";
import { navigate } from "../../shell/router.js";
import { teamColour, teamLabel } from "../components.js";

const TEAMS_SHOWN = 5;
/** A name covers at most this much of the plot, in percent. */
const NAME = { width: 28, height: 6 };

/** @param {Overview} overview @param {string} since */
export function quadrant({ flow, names, range }, since) {
  const active = flow.filter((each) => each.cycleTimeP50Hours !== null);
  return h("section.box.chart", { key: "quadrant", "aria-label": "Cycle time and throughput" },
    chartHeader("Cycle time × throughput", "Time from first start to completion. Dashed lines are the teams’ average.",
      exportLink("the cycle times", "teamFlow", { since })),
    active.length
      ? [plot(active, names), figures(flow, names)]
      : emptyNote(`No team completed an issue in ${periodCovered(range)}.`));
}

/** @param {Flow[]} flows @param {TeamName[]} names */
function plot(flows, names) {
  const across = timeAxis(Math.max(...flows.map((each) => Number(each.cycleTimeP85Hours))));
  const up = axis(Math.max(...flows.map((each) => each.throughput)));
  const points = flows.map((flow) => ({
    flow,
    x: across.place(Number(flow.cycleTimeP50Hours)),
    tail: across.place(Number(flow.cycleTimeP85Hours)),
    y: up.place(flow.throughput),
  }));
  const sides = sidesForNames(points);
  return h("div.plot-frame", { role: "img", "aria-label": `Plot of ${plural(flows.length, "team")}. Its figures are listed below.` },
    h("span.axis-title", "↑ Issues completed"),
    h("div.plot",
      up.ticks.map((tick) => h("span.tick.up", { style: { bottom: `${tick.place}%` } }, formatNumber(tick.value))),
      across.ticks.map((tick) => h("span.tick.across", { style: { left: `${tick.place}%` } }, formatNumber(tick.value))),
      points.length > 1 && [
        h("span.divide.upright", { style: { left: `${mean(points.map(({ x }) => x))}%` } }),
        h("span.divide.level", { style: { bottom: `${mean(points.map(({ y }) => y))}%` } }),
        ["More, sooner", "More, later", "Fewer, sooner", "Fewer, later"].map((text, corner) => h("span.corner", { "data-corner": corner }, text)),
      ],
      points.map(({ flow, x, y, tail }) =>
        h("span.whisker", { style: { ...teamColour(flow.team, names), left: `${x}%`, bottom: `${y}%`, width: `${tail - x}%` } })),
      points.map(({ flow, x, y }, index) =>
        h("span.point", {
          key: flow.team.id,
          onclick: () => navigate(url(flow)),
          title: summary(flow),
          style: { ...teamColour(flow.team, names), left: `${x}%`, bottom: `${y}%` },
        }, h("bdi.point-name.clip", { class: sides[index] }, flow.team.name)))),
    h("span.axis-title.end", `Cycle time in ${across.unit}: median to 85th percentile →`));
}

/** A name goes above its point, or else below. If neither has room, it shows only under the pointer. @param {{x: number, y: number}[]} points */
function sidesForNames(points) {
  /** @type {{x: number, y: number}[]} */
  const taken = [];
  return points.map((point) => {
    for (const [side, y] of Object.entries({ above: point.y + NAME.height, below: point.y - NAME.height })) {
      const hits = (/** @type {typeof point} */ other, /** @type {number} */ width) =>
        other !== point && Math.abs(other.x - point.x) < width && Math.abs(other.y - y) < NAME.height * 0.9;
      if (taken.some((name) => hits(name, NAME.width)) || points.some((other) => hits(other, NAME.width / 2))) continue;
      taken.push({ x: point.x, y });
      return side;
    }
    return "above crowded";
  });
}

/** @param {number[]} values */
function mean(values) {
  return values.reduce((sum, value) => sum + value) / values.length;
}

/** @param {Flow[]} flows @param {TeamName[]} names */
function figures(flows, names) {
  const row = (/** @type {Flow} */ flow) =>
    h("a.figure.flow", { key: flow.team.id, href: url(flow) },
      teamLabel(flow.team, names),
      cell("completed", formatNumber(flow.throughput)),
      cell("median", timeSpan(flow.cycleTimeP50Hours)),
      cell("85th percentile", timeSpan(flow.cycleTimeP85Hours)));
  /** @param {string} heading @param {string} text */
  const cell = (heading, text) => h("span.count", h("span.unseen", `${heading} `), text);
  return h("div.figures",
    h("div.figure.flow.heading", { "aria-hidden": true }, ["Team", "Issues", "Median", "85th"].map((text) => h("span", text))),
    collapseAfter(flows.map(row), TEAMS_SHOWN));
}

/** @param {Flow} flow */
function summary({ team, throughput, cycleTimeP50Hours: usual, cycleTimeP85Hours: slow }) {
  return `${team.name}: ${plural(throughput, "issue")} completed, median ${timeSpan(usual)}, 85th percentile ${timeSpan(slow)}`;
}

/** @param {Flow} flow */
function url({ team }) {
  return sheetUrl({ items: "flow", team: team.id });
}
