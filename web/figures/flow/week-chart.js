// This chart has a column for each week: a bar for a count, and a point with a tail for durations.

/** @import { Durations, Flow } from "../queries.js" */
/** @import { FlowMeasure } from "./measures.js" */
import { shortDate } from "../../components/time.js";
import { h } from "../../lib/dom.js";
import { formatNumber, plural, timeSpan } from "../../lib/format.js";
import { axis, timeAxis } from "../../reports/axis.js";
import { highlighted, highlightOnHover } from "../../reports/highlight.js";
import { navigate } from "../../shell/router.js";
import { itemsUrl } from "../scope.js";
import { countOf } from "./measures.js";
import { caveat, isCutShort, weekName } from "./weeks.js";

const TICKS = 4;
const MOST_DATES = 5;

/** @param {FlowMeasure} measure @param {Flow[]} weeks @param {string | null} team */
export function weekChart(measure, weeks, team) {
  const url = (/** @type {Flow} */ { since, until }) => itemsUrl(measure.items, { since, until, team });
  // The last whole week is what a reader came for, until they point at another.
  const featured = weeks.find(({ since }) => since === highlighted.value) ?? weeks.findLast((week) => !isCutShort(week)) ?? weeks[0];
  const figure = measure.of(featured);
  const [value, detail] = typeof figure === "number"
    ? [formatNumber(figure), `${measure.noun}${figure === 1 ? "" : "s"}`]
    : [timeSpan(figure.p50Hours), figure.count ? `median of ${plural(figure.count, measure.noun)}` : `no ${measure.noun}s`];
  return h("section.box.week-chart", { key: measure.title, "aria-label": measure.title },
    h("div",
      h("div.spread", h("h3", measure.title), h("span.count", weekName(featured), caveat(featured) && `, ${caveat(featured)}`)),
      h("p.quiet", measure.about),
      h(countOf(figure) ? "a.headline" : "p.headline", { href: countOf(figure) > 0 && url(featured) }, h("strong", value), " ", h("span.quiet", detail)),
      plot(measure, weeks, featured, url)));
}

/** @param {FlowMeasure} measure @param {Flow[]} weeks @param {Flow} featured @param {(week: Flow) => string} url */
function plot(measure, weeks, featured, url) {
  const figures = weeks.map(measure.of);
  const largest = Math.max(...figures.map((each) => (typeof each === "number" ? each : each.p85Hours ?? 0)));
  const up = measure.isTimed ? timeAxis(largest, TICKS) : { ...axis(largest, TICKS), symbol: "" };
  const everyNth = Math.ceil(weeks.length / MOST_DATES);
  return h("div.weeks", { role: "img", "aria-label": `${measure.title} by week. Its figures are in the table below.` },
    up.ticks.map(({ value, place }) =>
      h("span.gridline", { style: { bottom: `${place}%` } }, h("span.tick.up", formatNumber(value), value > 0 && ` ${up.symbol}`))),
    medianLine(figures, weeks, up.place),
    weeks.map((week, index) => h("div.week", {
      key: week.since,
      class: [caveat(week) && "incomplete", week === featured && "featured", countOf(figures[index]) > 0 && "opens"].filter(Boolean).join(" "),
      onclick: () => countOf(figures[index]) && navigate(url(week)),
      ...highlightOnHover(week.since),
    },
    marks(figures[index], up.place),
    (weeks.length - 1 - index) % everyNth === 0 && h("span.tick.across", shortDate(week.since)))));
}

/** @param {number | Durations} figure @param {(value: number) => number} place */
function marks(figure, place) {
  if (typeof figure === "number") return figure > 0 && h("span.week-bar", { style: { height: `${place(figure)}%` } });
  if (figure.p50Hours === null || figure.p85Hours === null) return null;
  const [median, tail] = [place(figure.p50Hours), place(figure.p85Hours)];
  return [
    h("span.week-tail", { style: { bottom: `${median}%`, height: `${tail - median}%` } }),
    h("span.week-point", { style: { bottom: `${median}%` } }),
  ];
}

/**
 * The line joins only neighbours that both have a median, and is dashed where one of them is incomplete.
 * @param {(number | Durations)[]} figures @param {Flow[]} weeks @param {(value: number) => number} place
 */
function medianLine(figures, weeks, place) {
  const points = figures.map((each, index) => typeof each !== "number" && each.p50Hours !== null && `${index + 0.5},${100 - place(each.p50Hours)}`);
  return h("svg", { viewBox: `0 0 ${weeks.length} 100`, preserveAspectRatio: "none" },
    points.map((point, index) => point && points[index + 1] &&
      h("path", { d: `M${point}L${points[index + 1]}`, class: (caveat(weeks[index]) || caveat(weeks[index + 1])) && "incomplete" })));
}
