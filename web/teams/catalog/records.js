// A record is a team's member or something that it owns. Each can be added, handed over or removed.

/** @import { OwnershipKind } from "#graphql" */
/** @import { ResultOf } from "../../api/graphql.js" */
/** @import { Child } from "../../lib/dom.js" */
/** @import { TeamName } from "../names.js" */
/** @import { Catalog, Ownership, Team, TeamRecord } from "../queries.js" */
import { graphql } from "../../api/graphql.js";
import { mayEdit } from "../../api/workspace.js";
import { icon } from "../../components/icons.js";
import { avatar, severityIcon } from "../../components/indicators.js";
import { h, submitHandler } from "../../lib/dom.js";
import { Store } from "../../lib/store.js";
import { block, collapseAfter, emptyNote } from "../../reports/blocks.js";
import { edit } from "../../reports/edit.js";
import { addForm, field, priorityField, scopeField, selectField, teamSelect } from "../components.js";

const ADD_MEMBER = graphql(`mutation AddMember($team: ID!, $identity: String!, $fromNow: Boolean!) {
  addMember(team: $team, identity: $identity, fromNow: $fromNow) { id }
}`);
const ADD_OWNERSHIP = graphql(`mutation AddOwnership($team: ID!, $kind: OwnershipKind!, $target: String!, $priority: Int!, $fromNow: Boolean!) {
  addOwnership(team: $team, kind: $kind, target: $target, priority: $priority, fromNow: $fromNow) { id }
}`);
const REMOVE_MEMBER = graphql(`mutation RemoveMember($id: ID!, $keepHistory: Boolean!) {
  team: removeMember(id: $id, keepHistory: $keepHistory) { left: members { id } }
}`);
const REMOVE_OWNERSHIP = graphql(`mutation RemoveOwnership($id: ID!, $keepHistory: Boolean!) {
  team: removeOwnership(id: $id, keepHistory: $keepHistory) { left: ownership { id } }
}`);
const HAND_OVER = graphql("mutation HandOver($id: ID!, $to: ID!) { handOver(id: $id, to: $to) { label } }");

/** @type {Record<OwnershipKind, string>} */
const OWNED = { REPO: "Repository", PROJECT: "Project", PROJECT_KEY: "Project key" };
const ROWS_SHOWN = 12;
const instant = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Only rows that have been opened get a menu of teams, since a team may have thousands of rows. */
export const openedRecords = new Store(/** @type {Set<string>} */ (new Set()));

/** @param {Team} team @param {TeamName[]} others */
export function members(team, others) {
  const list = { removal: REMOVE_MEMBER, all: team.members, others };
  const rows = team.members.map((member) =>
    record(member, member.identity, member.name, list,
      [avatar(member), h("bdi.clip", member.name), h("span.quiet.clip", member.email ?? member.identity)],
      member.identities.length > 1 && h("p.quiet.whole", `Known as ${member.identities.join(", ")}`)));
  return block("Members", null, h("div.box",
    rows.length ? collapseAfter(rows, ROWS_SHOWN) : emptyNote("Nobody."),
    addForm("Add a member",
      ({ identity, since }) => edit(ADD_MEMBER, { team: team.id, identity, fromNow: since === "now" }, `Added ${identity}`),
      field("identity", "Member", { placeholder: "Email, or github:login" }),
      sinceSelect())));
}

/** @param {Team} team @param {TeamName[]} others @param {Catalog["projects"]} projects */
export function ownership(team, others, projects) {
  const list = { removal: REMOVE_OWNERSHIP, all: team.ownership, others };
  const rows = team.ownership.map((owned) =>
    record(owned, `${owned.kind} ${owned.title}`, owned.title, list, [
      h("bdi.clip", owned.title),
      h("span.quiet.clip", OWNED[owned.kind], owned.priority !== 0 && ` · priority ${owned.priority}`),
      isUnmatched(owned) && h("span.inline.quiet", severityIcon("WARNING"), "No match"),
    ], isUnmatched(owned) && h("p.whole", "Nothing that is mirrored has this name. Check its kind and spelling.")));
  return block("Owns", null, h("div.box",
    rows.length ? collapseAfter(rows, ROWS_SHOWN) : emptyNote("Nothing."),
    addForm("Add ownership",
      ({ kind, target, priority, since }) =>
        edit(ADD_OWNERSHIP,
          { team: team.id, kind: /** @type {OwnershipKind} */ (kind), target, priority: Number(priority), fromNow: since === "now" },
          `${team.label} owns ${target}`),
      selectField("kind", "Kind", Object.entries(OWNED)),
      scopeField("target", "What it owns", { placeholder: "Path, pattern, name or key", class: "broad" }, projects.map(({ name }) => name)),
      priorityField(),
      sinceSelect())));
}

/** A provider's team often owns more than is mirrored, which is no mistake. @param {Ownership} owned */
function isUnmatched({ imported, mirrored }) {
  return !imported && !mirrored;
}

function sinceSelect() {
  return selectField("since", "Counts for", [["always", "Past work too"], ["now", "From now on"]]);
}

/**
 * A record's id changes when it is added again, so an open row is known by its `key`.
 * @param {TeamRecord} record @param {string} key @param {string} name
 * @param {{removal: typeof REMOVE_MEMBER, all: TeamRecord[], others: TeamName[]}} list
 * @param {Child} summary @param {Child} [note]
 */
function record({ id, imported, validFrom }, key, name, { removal, all, others }, summary, note) {
  // Where the provider lists it too, an imported row takes the place of the removed one.
  const outcome = (/** @type {ResultOf<typeof removal>} */ { team }) =>
    team.left.some((left) => !all.some((before) => before.id === left.id)) && team.left.length >= all.length
      ? `Removed what was added by hand. ${name} stays, as the provider has it`
      : `Removed ${name}`;
  const remove = (/** @type {boolean} */ keepHistory) => () => edit(removal, { id, keepHistory }, outcome);
  const ontoggle = () => openedRecords.set(new Set([...openedRecords.value, key]));
  return h("details.record", { key, ontoggle },
    h("summary.box-row", summary, icon("chevron", { tone: "quiet" })),
    h("div.record-body",
      h("p.quiet.whole", imported ? "Imported" : "Added by hand", validFrom && `, since ${instant.format(new Date(validFrom))}`),
      note,
      mayEdit() && [
        others.length > 0 && openedRecords.value.has(key) && handOver(id, name, others),
        h("button", { key: "end", title: "Finished work keeps this team", onclick: remove(true) }, "Remove from now on"),
        h("button", { key: "erase", title: "As if it had never been so", onclick: remove(false) }, "Remove from past work too"),
      ]));
}

/** @param {string} id @param {string} name @param {TeamName[]} others */
function handOver(id, name, others) {
  const onsubmit = submitHandler(({ team: to }) => edit(HAND_OVER, { id, to }, ({ handOver }) => `Handed ${name} over to ${handOver.label}`));
  return h("form.adding.whole", { key: "hand-over", "aria-label": `Hand over ${name}`, onsubmit },
    teamSelect("Hand over to", others),
    h("button", { title: "Open work moves now. Finished work keeps this team" }, "Hand over"));
}
