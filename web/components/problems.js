/** @import { Connection } from "../api/workspace.js" */
import { connectionTitle } from "../api/workspace.js";
import { h } from "../lib/dom.js";
import { capitalize, formatNumber } from "../lib/format.js";
import { withCode } from "./controls.js";
import { severityIcon } from "./indicators.js";

const SEVERITY_ORDER = ["ERROR", "WARNING", "INFO"];

/**
 * @typedef {Connection["problems"][number] & {connection: Connection}} ConnectionProblem With no `scopes`, it is the whole connection's.
 * @typedef {Pick<ConnectionProblem, "severity" | "text" | "fix">} Problem
 */

/** Returns the problems, most severe first. @param {Connection[]} connections @returns {ConnectionProblem[]} */
export function problemsOf(connections) {
  const rank = (/** @type {Problem} */ { severity }) => SEVERITY_ORDER.indexOf(severity);
  return connections
    .flatMap((connection) => connection.problems.map((problem) => ({ ...problem, connection })))
    .sort((a, b) => rank(a) - rank(b));
}

/** @param {Problem} problem */
export function isSerious({ severity }) {
  return severity !== "INFO";
}

/** The line names the connection and the scopes that have the problem. @param {ConnectionProblem} problem */
export function problemLine(problem) {
  const { connection, scopes, scopeCount } = problem;
  const more = scopeCount > scopes.length ? ` and ${formatNumber(scopeCount - scopes.length)} more` : "";
  const where = scopes.length ? ` ${scopes.join(", ")}${more}` : "";
  return line(problem, h("strong", `${connectionTitle(connection)}${where}: `));
}

/** This line is for a row that already names its scope. @param {Problem} problem */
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
      fix && h("span.fix", " ", withCode(capitalize(fix)))));
}
