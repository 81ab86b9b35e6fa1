/** @import { ThemeRule } from "../queries.js" */
import { h } from "../../lib/dom.js";

/** @typedef {Exclude<keyof ThemeRule, "theme">} Condition */

/** A theme rule can have these conditions. @type {[name: Condition, title: string][]} */
export const CONDITIONS = [["label", "Label"], ["type", "Type"], ["project", "Project"], ["repo", "Scope"], ["titleContains", "Title contains"]];

/** @param {Partial<Record<Condition, string | null>>} rule */
export function conditionsOf(rule) {
  return CONDITIONS.filter(([name]) => rule[name]).map(([name, title], index) =>
    [h("span.quiet", index ? ` and ${title.toLowerCase()} ` : `${title} `), h("strong", h("bdi", rule[name]))]);
}
