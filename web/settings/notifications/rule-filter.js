// A rule keeps a copy of a view's filter. These turn one into the other, and into words.

/** @import { ItemFilter } from "#graphql" */
/** @import { SavedView } from "../../board/saved-views.js" */
/** @import { KnownTeam } from "../../teams/names.js" */
import { providerTitle } from "../../api/workspace.js";
import { ARCHIVE, BACKLOG, BOARD, PULLS } from "../../board/boards.js";
import { FACETS, filterFrom, NO_FILTERS } from "../../board/filters/facets.js";
import { plural } from "../../lib/format.js";
import { findTeam } from "../../teams/names.js";

const BOARD_PATHS = [BOARD, BACKLOG, PULLS, ARCHIVE].map((board) => board.path);
/** Any other may be a misspelt filter, without which the rule would tell of too much. */
const KNOWN_PARAMS = [...Object.keys(NO_FILTERS), "view", "group", "since"];

/**
 * Returns the filter of a saved view or of a pasted address, or nothing if the text is neither.
 * @param {string} typed @param {SavedView[]} views @returns {ItemFilter | undefined}
 */
export function filterOf(typed, views) {
  const text = typed.trim();
  const address = views.find(({ name }) => name.toLowerCase() === text.toLowerCase())?.path ?? text;
  if (!/^(https?:\/\/|[/?]|$)/i.test(address) || !URL.canParse(address, location.origin)) return undefined;
  const url = new URL(address, location.origin);
  if ([...url.searchParams.keys()].some((name) => !KNOWN_PARAMS.includes(name))) return undefined;
  const filter = filterFrom(url.searchParams);
  return Object.keys(filter).length || BOARD_PATHS.includes(url.pathname) ? filter : undefined;
}

/** @param {ItemFilter} filter */
export function pathOf(filter) {
  const params = new URLSearchParams(filter.search ? { q: filter.search } : {});
  for (const facet of FACETS) {
    for (const value of filter[facet.field] ?? []) params.append(facet.param, value);
    if (lacks(filter, facet)) params.append("no", facet.param);
  }
  return params.size ? `/?${params}` : "";
}

/** @param {ItemFilter} filter @param {KnownTeam[]} teams */
export function describe(filter, teams) {
  const parts = FACETS.flatMap((facet) => {
    const values = filter[facet.field] ?? [];
    return [values.length > 0 && `${facet.title}: ${titles(facet.field, values, teams)}`, lacks(filter, facet) && facet.none];
  });
  const narrowing = [...parts, filter.search && `Search: ${filter.search}`].filter(Boolean);
  return [narrowing.length ? "Issues and pull requests" : "All issues and pull requests", ...narrowing].join(" · ");
}

/** @param {ItemFilter} filter @param {(typeof FACETS)[number]} facet */
function lacks(filter, facet) {
  return filter.without?.some((each) => each === facet.grouping);
}

/** @param {string} field @param {string[]} values @param {KnownTeam[]} teams */
function titles(field, values, teams) {
  if (field === "parents") return plural(values.length, "issue");
  const title = (/** @type {string} */ value) => {
    if (field === "teams") return findTeam(value, teams)?.name ?? "an unknown team";
    return field === "providers" ? providerTitle(value) : value;
  };
  return [...new Set(values.map(title))].join(", ");
}
