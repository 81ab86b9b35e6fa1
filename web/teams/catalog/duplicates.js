// Teams of one name may be one team, so a notice offers to merge them.

/** @import { TeamName } from "../names.js" */
/** @import { Duplicate } from "../queries.js" */
import { mayEdit } from "../../api/workspace.js";
import { icon } from "../../components/icons.js";
import { h } from "../../lib/dom.js";
import { collapseAfter } from "../../reports/blocks.js";

const SHOWN = 2;

/** @param {Duplicate[]} teams */
export function duplicateNotices(teams) {
  const notices = teams.flatMap((team) => (team.duplicateOf ? [notice(team, team.duplicateOf)] : []));
  return notices.length > 0 && h("div.duplicates", { key: "duplicates" }, collapseAfter(notices, SHOWN));
}

/** @param {Duplicate} team @param {Pick<TeamName, "id" | "name">} kept */
function notice(team, kept) {
  const href = `/teams?${new URLSearchParams({ tab: "catalog", team: team.id, into: kept.id })}`;
  return h("div.notice", { key: team.id },
    h("p.problem", icon("info", { tone: "info" }),
      h("span", h("bdi", team.name), " and ", h("bdi", kept.name), " may be one team.", !mayEdit() && " An admin can merge them.")),
    mayEdit() && h("a.button", { href, "aria-label": `Merge ${team.name} into ${kept.name}` }, "Merge…"));
}
