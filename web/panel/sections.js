/** @import { Child } from "../lib/dom.js" */
/** @import { Finding, ItemDetails } from "./details.js" */
import { h } from "../lib/dom.js";
import { sentence, words } from "../lib/format.js";
import { facts } from "../parts/controls.js";
import { findingText } from "../parts/finding.js";
import { laneIcon } from "../parts/marks.js";
import { when } from "../parts/time.js";
import { ladder } from "../teams/ladder.js";
import { body } from "./body.js";
import { links, work } from "./links.js";
import { properties } from "./properties.js";
import { section } from "./section.js";

/** @typedef {{item: ItemDetails, findings: Finding[], refresh: () => void}} Subject */

/** The panel, top to bottom. @type {((subject: Subject) => Child)[]} */
export const SECTIONS = [title, properties, body, work, links, ladder, explanation, history];

/** @param {Subject} subject */
function title({ item }) {
  return h("h2.panel-title", { dir: "auto" }, item.title);
}

/** @param {Pick<Subject, "findings">} subject */
export function explanation({ findings }) {
  return section("Why is it here?", facts(findings.map(({ topic, text }) => [sentence(topic), findingText(text)])));
}

/** @param {Subject} subject */
function history({ item }) {
  return item.moves.length > 0 && section("History",
    h("ol.history", item.moves.map(({ at, from, to, cause }) =>
      h("li",
        laneIcon(to),
        h("span", from ? `${words(from)} → ` : "Arrived in ", h("strong", words(to)), h("span.quiet", ` · ${cause}`)),
        h("span.quiet", when(at))))));
}
