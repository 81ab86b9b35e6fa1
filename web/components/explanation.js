import { h } from "../lib/dom.js";
import { humanize } from "../lib/format.js";
import { withCode } from "./controls.js";
import { ISSUE_STATES } from "./indicators.js";
import { relativeTime } from "./time.js";

const LANES = [...ISSUE_STATES, "READY", "MERGED", "CLOSED"].join("|");
const TERMS = new RegExp(`(?<= )(at [\\d-]{10} [\\d:]{8} UTC|${LANES})(?=[ .,:]|$)`);

/** `explain` writes lanes as constants and times in UTC, since a terminal shows its text too. @param {string} text */
export function explanationText(text) {
  return text.split(TERMS).map((part, index) => {
    if (index % 2 === 0) return withCode(part);
    return part.startsWith("at ") ? relativeTime(`${part.slice(3, -4).replace(" ", "T")}Z`) : h("strong", humanize(part));
  });
}
