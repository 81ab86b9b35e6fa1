/** @import { Severity } from "#graphql" */
/** @import { TeamName } from "../names.js" */
/** @import { Catalog, Team, TeamImport } from "../queries.js" */
import { graphql } from "../../api/graphql.js";
import { mayEdit, providerTitle } from "../../api/workspace.js";
import { table, withCode } from "../../components/controls.js";
import { icon } from "../../components/icons.js";
import { avatar, severityIcon } from "../../components/indicators.js";
import { relativeTime } from "../../components/time.js";
import { h } from "../../lib/dom.js";
import { formatNumber } from "../../lib/format.js";
import { block, emptyNote } from "../../reports/blocks.js";
import { edit } from "../../reports/edit.js";
import { sheetUrl } from "../../reports/sheet.js";
import { addForm, field, teamLabel } from "../components.js";
import { duplicateNotices } from "./duplicates.js";
import { POLICIES } from "./team-sheet.js";

const CREATE = graphql("mutation CreateTeam($key: String!, $name: String!) { createTeam(key: $key, name: $name) { id } }");
const IMPORT = graphql("mutation ImportTeams($provider: Provider) { importTeams(provider: $provider) { id } }");
const MAX_AVATARS = 5;
const OWNED_SHOWN = 2;

/** @param {Catalog} catalog */
export function catalog({ teams, names, duplicates, imports }) {
  const create = addForm("Add a team", ({ key, name }) => edit(CREATE, { key, name }, `Added ${name}`),
    field("name", "Name of a new team"), field("key", "Key"));
  return [
    block("Catalog", "Who is in each team, and what it owns.",
      duplicateNotices(duplicates),
      teams.length
        ? table("Teams", ["Team", "From", "Members", "Owns", "Provider’s changes"], teams.map((team) => row(team, names)))
        : h("div.box", emptyNote("No teams yet. They are imported from each provider, or added here.")),
      create && h("div.box", create)),
    imports.length > 0 && block("Imports", "Teams, members and ownership are read at start-up and once a day.",
      h("div.box", imports.map((each) => importRow(each, imports)))),
  ];
}

/** @param {Team} team @param {TeamName[]} names */
function row(team, names) {
  const { origins, members, ownership } = team;
  const providers = new Set(origins.map(({ provider, gone }) => providerTitle(provider) + (gone ? " (gone)" : "")));
  const owned = [...new Set(ownership.map(({ title }) => title))];
  return h("tr.team-row", { key: team.id },
    h("th", { scope: "row" }, h("a", { href: sheetUrl({ team: team.id }) }, teamLabel({ ...team, name: team.label }, names))),
    h("td.quiet", [...providers].join(", ") || "Added by hand"),
    h("td", h("span.inline", h("span.faces", members.slice(0, MAX_AVATARS).map(avatar)), h("span.count", formatNumber(members.length)))),
    h("td", h("span.inline",
      owned.slice(0, OWNED_SHOWN).map((title) => h("span.chip", h("span.clip", title))),
      owned.length > OWNED_SHOWN && h("span.count", `+${owned.length - OWNED_SHOWN}`))),
    h("td.quiet", origins.length > 0 && POLICIES[team.policy].done));
}

/** @param {TeamImport} state @param {TeamImport[]} all */
function importRow({ provider, connection, enabled, importedAt, error, notes }, all) {
  const several = all.filter((each) => each.provider === provider).length > 1;
  const title = several ? `${providerTitle(provider)} (${connection})` : providerTitle(provider);
  const onclick = () => edit(IMPORT, { provider }, `Imported from ${providerTitle(provider)}`);
  /** @param {Severity} severity @param {string} text */
  const problem = (severity, text) => h("p.problem", severityIcon(severity), h("span", withCode(text)));
  return h("div.box-row", { key: `${provider} ${connection}` },
    h("div.grow",
      h("div.wrapping", h("strong", title), h("span.quiet", enabled ? ["Last read: ", relativeTime(importedAt)] : "Turned off in the settings")),
      error && problem("ERROR", error),
      notes.map((note) => problem("WARNING", note))),
    mayEdit() && enabled && h("button", { "aria-label": `Import now from ${title}`, onclick }, icon("refresh"), "Import now"));
}
