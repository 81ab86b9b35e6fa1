// A scope is the team and the period that figures were read for. Their lists and exports use the same one.

/** @import { Measure } from "#graphql" */
/** @import { KnownTeam } from "../teams/names.js" */
import { select } from "../components/controls.js";
import { since } from "../reports/period.js";
import { sheetUrl } from "../reports/sheet.js";
import { navigate, route } from "../shell/router.js";
import { findTeam } from "../teams/names.js";

/** @typedef {{since: string, until: string, team: string | null}} Scope */

/** @returns {Scope} */
export function currentScope() {
  const now = Date.now();
  return { since: since(now), until: new Date(now).toISOString(), team: chosenTeam() };
}

export function chosenTeam() {
  return route.value.params.get("team")?.trim() || null;
}

/** A team that is not known is listed too, so that "All teams" can be chosen in its place. @param {KnownTeam[]} names */
export function teamMenu(names) {
  const typed = chosenTeam();
  const team = typed ? findTeam(typed, names) : undefined;
  /** @type {[string, string][]} */
  const options = [["", "All teams"], ...names.map((each) => /** @type {[string, string]} */ ([each.id, each.name]))];
  if (typed && !team) options.push([typed, typed]);
  return select({ "aria-label": "Team", value: team?.id ?? typed ?? "" }, options, (id) => navigate(sheetUrl({ team: id })));
}

/**
 * Returns the URL that lists the items behind a figure.
 * @param {Measure} measure @param {Scope} scope
 * @param {Part} [part] It narrows the scope. A null team or repository stands for work that has none.
 */
export function itemsUrl(measure, { since, until, team: chosen }, { team, repo, ...rest } = {}) {
  const no = [team === null && "team", repo === null && "repo"].filter((name) => name !== false);
  return sheetUrl({ items: measure.toLowerCase(), of: team === undefined ? chosen : team, repo: repo ?? null, no, ...rest, since, until });
}

/** @typedef {Record<string, string | null>} Part */
