/** @import { Connection } from "../api/workspace.js" */
import { connectionTitle } from "../api/workspace.js";
import { h } from "../lib/dom.js";
import { count, sentence } from "../lib/format.js";
import { withCode } from "./controls.js";
import { severityIcon } from "./marks.js";

const GRAVEST_FIRST = ["ERROR", "WARNING", "INFO"];

/**
 * @typedef {Connection["problems"][number] & {connection: Connection}} PlacedProblem With no `scopes`, it is the whole connection's.
 * @typedef {Pick<PlacedProblem, "severity" | "text" | "fix">} Problem
 */

/** Gravest first. @param {Connection[]} connections @returns {PlacedProblem[]} */
export function problemsOf(connections) {
  const rank = (/** @type {Problem} */ { severity }) => GRAVEST_FIRST.indexOf(severity);
  return connections
    .flatMap((connection) => connection.problems.map((problem) => ({ ...problem, connection })))
    .sort((a, b) => rank(a) - rank(b));
}

/** @param {Problem} problem */
export function isGrave({ severity }) {
  return severity !== "INFO";
}

/** A problem, with the connection and the scopes that have it. @param {PlacedProblem} problem */
export function problemLine(problem) {
  const { connection, scopes, scopeCount } = problem;
  const more = scopeCount > scopes.length ? ` and ${count(scopeCount - scopes.length)} more` : "";
  const where = scopes.length ? ` ${scopes.join(", ")}${more}` : "";
  return line(problem, h("strong", `${connectionTitle(connection)}${where}: `));
}

/** A problem alone, for a row that already names its scope. @param {Problem} problem */
export function ownProblemLine(problem) {
  return line(problem, null);
}

/** @param {Problem} problem @param {import("../lib/dom.js").Child} where */
function line({ severity, text, fix }, where) {
  return h("p.problem",
    severityIcon(severity),
    h("span",
      where,
      withCode(/[.!?]$/.test(text) ? text : `${text}.`),
      fix && h("span.fix", " ", withCode(sentence(fix)))));
}
