/** @import { Theme } from "#graphql" */
import { h } from "../lib/dom.js";
import { humanize } from "../lib/format.js";

/** Charts and tables show the themes in this order. @type {Theme[]} */
export const THEMES = ["FEATURE", "QUALITY", "MAINTENANCE", "OPERATIONS", "RISK", "UNCLASSIFIED"];

/** @param {Theme} theme */
export function themeLabel(theme) {
  return h("span.inline", h("span.theme-swatch", { "data-work-theme": theme }), humanize(theme));
}
