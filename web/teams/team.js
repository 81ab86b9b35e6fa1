// One team of the catalog, to read or to edit.

/** @import { Child } from "../lib/dom.js" */
/** @import { Catalog, Team, TeamName, TeamRecord } from "./schema.js" */
import { mayEdit, providerTitle } from "../api/workspace.js";
import { h, submitted } from "../lib/dom.js";
import { facts } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { avatar } from "../parts/marks.js";
import { go } from "../shell/router.js";
import { edit } from "./edit.js";
import { addForm, block, choice, field, firstOf, nothing, priorityField, scopeField, teamChoice } from "./parts.js";
import { closeSheet, sheet, sheetUrl } from "./sheet.js";

const SAVE = `mutation SaveTeam($team: ID!, $policy: SyncPolicy!, $name: String, $description: String, $newPolicy: Boolean!, $newText: Boolean!) {
  setTeamPolicy(team: $team, policy: $policy) @include(if: $newPolicy) { id }
  editTeam(team: $team, name: $name, description: $description) @include(if: $newText) { id }
}`;
const ADD_MEMBER = `mutation AddMember($team: ID!, $identity: String!, $since: DateTime) {
  addMember(team: $team, identity: $identity, since: $since) { id }
}`;
const ADD_OWNERSHIP = `mutation AddOwnership($team: ID!, $kind: OwnershipKind!, $target: String!, $priority: Int!, $since: DateTime) {
  addOwnership(team: $team, kind: $kind, target: $target, priority: $priority, since: $since) { id }
}`;
const REMOVE_MEMBER = "mutation RemoveMember($id: ID!, $keepHistory: Boolean!) { removeMember(id: $id, keepHistory: $keepHistory) { id } }";
const REMOVE_OWNERSHIP = "mutation RemoveOwnership($id: ID!, $keepHistory: Boolean!) { removeOwnership(id: $id, keepHistory: $keepHistory) { id } }";
const MERGE = "mutation MergeTeams($team: ID!, $into: ID!) { mergeTeams(team: $team, into: $into) { id } }";
const DELETE = "mutation DeleteTeam($team: ID!) { deleteTeam(team: $team) }";

/** @type {Record<string, {choice: string, done: string}>} */
export const POLICIES = {
  AUTO: { choice: "Apply them", done: "Applied" },
  FLAG: { choice: "Hold them for review", done: "Held for review" },
  MANUAL: { choice: "Ignore them", done: "Ignored" },
};
/** @type {Record<string, string>} */
const OWNED = { REPO: "Repository", PROJECT: "Project", PROJECT_KEY: "Project key" };
const ROWS_SHOWN = 12;
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

/** @param {string} wanted An id or a key. @param {Catalog} catalog */
export function teamSheet(wanted, catalog) {
  const folded = wanted.trim().toLowerCase();
  const team = catalog.teams.find(({ id, key }) => id === folded || key === wanted)
    ?? catalog.teams.find(({ key }) => key.toLowerCase() === folded);
  if (!team) return sheet("No such team", h("p.quiet", "It may have been merged into another, or deleted."));
  return sheet(team.name,
    about(team),
    members(team),
    ownership(team, catalog),
    mayEdit() && retirement(team, catalog.names.filter(({ id }) => id !== team.id)));
}

/** @param {Team} team */
function about(team) {
  const from = team.origins.map(({ provider, key, gone }) =>
    h("span.chip", h("span.clip", `${providerTitle(provider)} ${key}${gone ? " (gone)" : ""}`)));
  /** @type {[string, Child][]} */
  const fixed = [["Key", team.key], ["From", from.length ? from : "Added by hand"]];
  if (!mayEdit()) return facts([...fixed, ["Description", team.description], ["Changes", from.length > 0 && POLICIES[team.policy].done]]);

  const onsubmit = submitted(({ name, description, policy = team.policy }) => {
    // Only what was edited is sent, so that another person's edit of the rest stays.
    const text = { name: name === team.name ? null : name, description: description === team.description ? null : description };
    const newText = text.name !== null || text.description !== null;
    const newPolicy = policy !== team.policy || !newText;
    return edit(SAVE, { team: team.id, policy, ...text, newPolicy, newText }, `Saved ${name}`);
  });
  return [
    facts(fixed),
    h("form.team-form", { "aria-label": "Team", onsubmit },
      h("label", "Name", h("input", { name: "name", value: team.name, required: true, autocomplete: "off" })),
      from.length > 0 && h("label", "When the provider changes its details",
        h("select", { name: "policy", value: team.policy }, Object.entries(POLICIES).map(([value, { choice }]) => h("option", { value }, choice)))),
      h("label.whole", "Description", h("textarea", { name: "description", value: team.description, rows: 2 })),
      h("div.whole", h("button", "Save"))),
  ];
}

/** @param {Team} team */
function members(team) {
  const rows = team.members.map((member) =>
    record(member, member.name, REMOVE_MEMBER, [avatar(member), h("bdi.clip", member.name), h("span.quiet.clip", member.email ?? member.identity)]));
  return block("Members", null, h("div.box",
    rows.length ? firstOf(rows, ROWS_SHOWN) : nothing("Nobody."),
    addForm("Add a member",
      ({ identity, since }) => edit(ADD_MEMBER, { team: team.id, identity, since: start(since) }, `Added ${identity}`),
      field("identity", "Member", { placeholder: "Email, or github:login" }),
      sinceChoice())));
}

/** @param {Team} team @param {Catalog} catalog */
function ownership(team, { projects }) {
  const rows = team.ownership.map((owned) =>
    record(owned, owned.title, REMOVE_OWNERSHIP, [
      h("bdi.clip", owned.title),
      h("span.quiet.clip", OWNED[owned.kind], owned.priority !== 0 && ` · priority ${owned.priority}`),
    ]));
  return block("Owns", null, h("div.box",
    rows.length ? firstOf(rows, ROWS_SHOWN) : nothing("Nothing."),
    addForm("Add ownership",
      ({ kind, target, priority, since }) =>
        edit(ADD_OWNERSHIP, { team: team.id, kind, target, priority: Number(priority), since: start(since) }, `${team.name} owns ${target}`),
      choice("kind", "Kind", Object.entries(OWNED)),
      scopeField("target", "What it owns", { placeholder: "Path, pattern, name or key", class: "broad" }, projects.map(({ name }) => name)),
      priorityField(),
      sinceChoice())));
}

function sinceChoice() {
  return choice("since", "Counts for", [["always", "Past work too"], ["today", "From today"]]);
}

/** Not this instant: a clock that runs ahead of the server's would name the future. @param {string} since */
function start(since) {
  return since === "today" ? new Date(new Date().setHours(0, 0, 0, 0)).toISOString() : null;
}

/** @param {TeamRecord} record @param {string} name @param {string} mutation Removes it. @param {Child} summary */
function record({ id, imported, validFrom }, name, mutation, summary) {
  const remove = (/** @type {boolean} */ keepHistory) => () => edit(mutation, { id, keepHistory }, `Removed ${name}`);
  return h("details.record", { key: id },
    h("summary.box-row", summary, icon("chevron", { tone: "quiet" })),
    h("div.record-body",
      h("p.quiet.grow", imported ? "Imported" : "Added by hand", validFrom && `, since ${day.format(new Date(validFrom))}`),
      mayEdit() && [
        h("button", { title: "Finished work keeps this team", onclick: remove(true) }, "Remove from now on"),
        h("button", { title: "As if it had never been so", onclick: remove(false) }, "Remove from past work too"),
      ]));
}

/** @param {Team} team @param {TeamName[]} others */
function retirement(team, others) {
  const merge = submitted(async ({ team: into }) =>
    (await edit(MERGE, { team: team.id, into }, `Merged ${team.name}`)) && go(sheetUrl({ team: into }), { replace: true }));
  const remove = async () => (await edit(DELETE, { team: team.id }, `Deleted ${team.name}`)) && closeSheet();
  /** @param {string} title @param {string} warning @param {Child} action */
  const step = (title, warning, action) =>
    h("details.record", { key: title },
      h("summary.box-row", title, icon("chevron", { tone: "quiet" })),
      h("div.record-body", h("p.quiet.whole", `${warning} This cannot be undone.`), action));
  const steps = [
    others.length > 0 && step("Merge into another team", "For two teams that are one in life. The other takes over this one’s members, ownership and items.",
      h("form.adding", { onsubmit: merge }, teamChoice("Merge into", others), h("button", "Merge"))),
    team.origins.every(({ gone }) => gone) && step("Delete this team", "Its items go to whichever team the ladder finds next.",
      h("button", { "data-tone": "bad", onclick: remove }, "Delete")),
  ];
  return steps.some(Boolean) && h("div.box", steps);
}
