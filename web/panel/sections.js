/** @import { Child } from "../lib/dom.js" */
/** @import { Comments } from "./comments.js" */
/** @import { Explanation, ItemDetails, Timeline } from "./details.js" */
import { definitionList } from "../components/controls.js";
import { explanationText } from "../components/explanation.js";
import { laneIcon } from "../components/indicators.js";
import { titleOf } from "../components/item-link.js";
import { relativeTime } from "../components/time.js";
import { h } from "../lib/dom.js";
import { capitalize, humanize } from "../lib/format.js";
import { attributionSection } from "./attribution.js";
import { body } from "./body.js";
import { children } from "./children.js";
import { linkedItems, otherLinks } from "./links.js";
import { properties } from "./properties.js";
import { section } from "./section.js";
import { timelineSection } from "./timeline.js";
import { writes } from "./writes.js";

/** @typedef {{item: ItemDetails, explanations: Explanation[], timeline?: Timeline | null, hasAgents: boolean, comments: Comments, refresh: () => void}} SectionProps */

/** The panel shows these, top to bottom. @type {((props: SectionProps) => Child)[]} */
export const SECTIONS = [
  title, writes, properties, body, children, linkedItems, otherLinks, discussion, timelineSection, attributionSection,
  explanationSection, history,
];

/** @param {SectionProps} props */
function title({ item }) {
  return h("h2.panel-title", { dir: "auto" }, item.erased ? titleOf(item) : item.title);
}

/** @param {SectionProps} props */
function discussion({ item, comments, refresh }) {
  return comments.render(item, refresh);
}

/** @param {Pick<SectionProps, "explanations">} props */
export function explanationSection({ explanations }) {
  return section("Why is it here?", definitionList(explanations.map(({ topic, text }) => [capitalize(topic), explanationText(text)])));
}

/** @param {SectionProps} props */
function history({ item }) {
  return item.moves.length > 0 && section("History",
    h("ol.history", item.moves.map(({ at, from, to, cause }) =>
      h("li",
        laneIcon(to),
        h("span", from ? `${humanize(from)} → ` : "Arrived in ", h("strong", humanize(to)), h("span.quiet", ` · ${cause}`)),
        h("span.quiet", relativeTime(at))))));
}
