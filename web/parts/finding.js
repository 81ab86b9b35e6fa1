import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { withCode } from "./controls.js";
import { ISSUE_STATES } from "./marks.js";
import { when } from "./time.js";

const LANES = [...ISSUE_STATES, "READY", "MERGED", "CLOSED"].join("|");
const TERMS = new RegExp(`(?<= )(at [\\d-]{10} [\\d:]{8} UTC|${LANES})(?=[ .,:]|$)`);

/** `explain` writes for a terminal too: lanes as constants, and times in UTC. @param {string} text */
export function findingText(text) {
  return text.split(TERMS).map((part, index) => {
    if (index % 2 === 0) return withCode(part);
    return part.startsWith("at ") ? when(`${part.slice(3, -4).replace(" ", "T")}Z`) : h("strong", words(part));
  });
}
