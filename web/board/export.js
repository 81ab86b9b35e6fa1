/** @import { Board } from "./boards.js" */
import { exportLink } from "../components/export.js";
import { route } from "../shell/router.js";
import { filterFrom } from "./filters/facets.js";

/** The export has every card of the view's lanes that the filters let through. @param {Board} board */
export function boardExport({ title, kind, lanes }) {
  const [what, filter] = [`the ${title.toLowerCase()}`, filterFrom(route.value.params)];
  return kind === "ISSUE" ? exportLink(what, "issues", { ...filter, states: lanes }) : exportLink(what, "pullRequests", { ...filter, lanes });
}
