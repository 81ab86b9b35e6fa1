// The sheet shows one team of the catalog, to read or to edit.

/** @import { SyncPolicy } from "#graphql" */
/** @import { Child, Props } from "../../lib/dom.js" */
/** @import { TeamName } from "../names.js" */
/** @import { Catalog, Team } from "../queries.js" */
import { graphql } from "../../api/graphql.js";
import { mayEdit, providerTitle } from "../../api/workspace.js";
import { definitionList } from "../../components/controls.js";
import { icon } from "../../components/icons.js";
import { h, submitHandler } from "../../lib/dom.js";
import { plural } from "../../lib/format.js";
import { edit } from "../../reports/edit.js";
import { closeSheet, sheet, sheetUrl } from "../../reports/sheet.js";
import { navigate, route } from "../../shell/router.js";
import { teamSelect } from "../components.js";
import { findTeam } from "../names.js";
import { members, ownership } from "./records.js";

const SAVE = graphql(`mutation SaveTeam($team: ID!, $policy: SyncPolicy!, $name: String, $description: String, $newPolicy: Boolean!, $newText: Boolean!) {
  setTeamPolicy(team: $team, policy: $policy) @include(if: $newPolicy) { id }
  editTeam(team: $team, name: $name, description: $description) @include(if: $newText) { id }
}`);
const MERGE = graphql("mutation MergeTeams($team: ID!, $into: ID!) { mergeTeams(team: $team, into: $into) { id } }");
const DELETE = graphql("mutation DeleteTeam($team: ID!) { deleteTeam(team: $team) }");

/** @type {Record<SyncPolicy, {choice: string, done: string}>} */
export const POLICIES = {
  AUTO: { choice: "Apply them", done: "Applied" },
  FLAG: { choice: "Hold them for review", done: "Held for review" },
  MANUAL: { choice: "Ignore them", done: "Ignored" },
};

/** @param {string} wanted It is an id or a key, current or former. @param {Catalog} catalog */
export function teamSheet(wanted, { teams, names, projects }) {
  const id = findTeam(wanted, names)?.id;
  const team = teams.find((each) => each.id === id);
  if (!team) return sheet("No such team", h("p.quiet", "It may have been deleted."));
  const others = names.filter((each) => each.id !== id);
  const offered = findTeam(route.value.params.get("into") ?? "", others);
  return sheet(team.label,
    // A merge that was offered is what the reader came for, so it comes first.
    mayEdit() && offered && h("div.box", { key: "offer" }, mergeForm(team, others, offered)),
    about(team),
    members(team, others),
    ownership(team, others, projects),
    mayEdit() && mergeOrDelete(team, offered ? [] : others));
}

/** @param {Team} team */
function about(team) {
  const from = team.origins.map(({ provider, key, gone }) =>
    h("span.chip", h("span.clip", `${providerTitle(provider)} ${key}${gone ? " (gone)" : ""}`)));
  /** @type {[string, Child][]} */
  const fixed = [["Key", team.key], ["From", from.length ? from : "Added by hand"]];
  if (!mayEdit()) return definitionList([...fixed, ["Description", team.description], ["Changes", from.length > 0 && POLICIES[team.policy].done]]);

  const onsubmit = submitHandler(({ name, description, policy = team.policy }) => {
    // Only what was edited is sent, so that another person's edit of the rest stays.
    const text = { name: name === team.name ? null : name, description: description === team.description ? null : description };
    const newText = text.name !== null || text.description !== null;
    const newPolicy = policy !== team.policy || !newText;
    return edit(SAVE, { team: team.id, policy: /** @type {SyncPolicy} */ (policy), ...text, newPolicy, newText }, `Saved ${name}`);
  });
  return [
    definitionList(fixed),
    h("form.team-form", { "aria-label": "Team", onsubmit },
      h("label", "Name", h("input", { name: "name", value: team.name, required: true, autocomplete: "off" })),
      from.length > 0 && h("label", "When the provider changes its details",
        h("select", { name: "policy", value: team.policy }, Object.entries(POLICIES).map(([value, { choice }]) => h("option", { value }, choice)))),
      h("label.whole", "Description", h("textarea", { name: "description", value: team.description, rows: 2 })),
      h("div.whole", h("button", "Save"))),
  ];
}

/** @param {Team} team @param {TeamName[]} others The team may be merged into these. */
function mergeOrDelete(team, others) {
  const steps = [others.length > 0 && mergeForm(team, others), team.origins.every(({ gone }) => gone) && deleteButton(team)];
  return steps.some(Boolean) && h("div.box", steps);
}

/** @param {Team} team @param {TeamName[]} others @param {TeamName} [offered] */
function mergeForm(team, others, offered) {
  const onsubmit = submitHandler(async ({ team: into }) =>
    (await edit(MERGE, { team: team.id, into }, `Merged ${team.label}`)) && navigate(sheetUrl({ team: into }), { replace: true }));
  return irreversibleAction("Merge into another team", { open: Boolean(offered) },
    "Use this when two entries are the same team. The other takes over this one’s members, ownership, fallbacks and items. Links and filters lead to it.",
    h("form.adding", { onsubmit }, teamSelect("Merge into", others, offered), h("button", "Merge")));
}

/** @param {Team} team */
function deleteButton({ id, label, fallbacks }) {
  const rules = plural(fallbacks.length, "fallback");
  const onclick = async () =>
    (await edit(DELETE, { team: id }, `Deleted ${label}${fallbacks.length ? ` and its ${rules}` : ""}`)) && closeSheet();
  const lost = fallbacks.length
    ? `Its members, its ownership and its ${rules} (${fallbacks.map(({ scopeId }) => scopeId).join(", ")})`
    : "Its members and its ownership";
  return irreversibleAction("Delete this team", {},
    `${lost} are deleted with it. Its items, finished ones too, go to the next team that matches.`,
    h("button", { "data-tone": "bad", onclick }, "Delete"));
}

/** @param {string} title @param {Props} props @param {string} warning @param {Child} action */
function irreversibleAction(title, props, warning, action) {
  return h("details.record", { key: title, ...props },
    h("summary.box-row", title, icon("chevron", { tone: "quiet" })),
    h("div.record-body", h("p.quiet.whole", `${warning} This cannot be undone.`), action));
}
