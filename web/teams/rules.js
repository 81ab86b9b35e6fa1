// This tab edits the attribution rules: fallbacks, shared repositories, aliases and bots.

/** @import { FallbackScope } from "#graphql" */
/** @import { Child } from "../lib/dom.js" */
/** @import { Rules } from "./queries.js" */
import { request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { mayEdit } from "../api/workspace.js";
import { iconButton } from "../components/controls.js";
import { icon } from "../components/icons.js";
import { severityIcon } from "../components/indicators.js";
import { toastUpdater } from "../components/toast.js";
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { block, collapseAfter, emptyNote } from "../reports/blocks.js";
import { edit } from "../reports/edit.js";
import { addForm, field, priorityField, scopeField, selectField, teamLabel, teamSelect } from "./components.js";

const ADD_FALLBACK = graphql(`mutation AddFallback($scopeType: FallbackScope!, $scopeId: String!, $team: ID!, $reason: String!, $priority: Int!) {
  addFallback(scopeType: $scopeType, scopeId: $scopeId, team: $team, reason: $reason, priority: $priority)
}`);
const MATCHES = graphql("query FallbackMatches { fallbacks { id matchedItems } }");
const REMOVE_FALLBACK = graphql("mutation RemoveFallback($id: ID!) { removeFallback(id: $id) }");
const SET_SHARED = graphql("mutation SetShared($repo: String!, $shared: Boolean) { setRepoShared(repo: $repo, shared: $shared) { repo } }");
const SET_ALIAS = graphql("mutation SetAlias($alias: String!, $canonical: String) { setAlias(alias: $alias, canonical: $canonical) { alias } }");
const SET_BOT = graphql("mutation SetBot($identity: String!, $bot: Boolean!) { setBot(identity: $identity, bot: $bot) }");

/** @type {Record<FallbackScope, string>} */
const SCOPE_TYPES = { REPO: "Repository", PROJECT: "Project", MEMBER: "Person", ISSUE_KEY_PREFIX: "Key prefix" };
const ROWS_SHOWN = 20;

/** @param {Rules} rules */
export function rules(rules) {
  return h("div.rules", fallbacks(rules), shared(rules), aliases(rules), bots(rules));
}

/** A rule for work that is yet to come is welcome, but more often one that matches nothing is mistyped. @param {Record<string, string>} fields */
export async function addFallback({ scopeType, scopeId, team, reason, priority }) {
  const added = `Added a fallback for ${scopeId}`;
  let id = "";
  const rule = { scopeType: /** @type {FallbackScope} */ (scopeType), scopeId, team, reason, priority: Number(priority ?? 0) };
  const done = await edit(ADD_FALLBACK, rule, (data) => {
    id = data.addFallback;
    return added;
  });
  const updateToast = toastUpdater();
  const rules = done ? await request(MATCHES).then((data) => data.fallbacks, () => []) : [];
  if (rules.some((each) => each.id === id && !each.matchedItems)) updateToast(`${added}, but it matches no mirrored item`);
  return done;
}

/** @param {Rules} rules */
function fallbacks({ fallbacks, names }) {
  return block("Fallbacks", "A team for items that nothing else gives one. A fallback never overrides, and linked items do not inherit it.",
    list(
      fallbacks.map(({ id, scopeType, scopeId, team, reason, priority, matchedItems }) =>
        row(id,
          [h("strong", scopeId), icon("arrow", { tone: "quiet", label: "falls back to" }), teamLabel(team, names), !matchedItems && unmatched()],
          [SCOPE_TYPES[scopeType], reason, priority && `priority ${priority}`, matchedItems && `matches ${plural(matchedItems, "item")}`].filter(Boolean).join(" · "),
          removeButton(`Remove the fallback for ${scopeId}`, () => edit(REMOVE_FALLBACK, { id }, `Removed the fallback for ${scopeId}`)))),
      addForm("Add a fallback", addFallback,
        selectField("scopeType", "Applies to", Object.entries(SCOPE_TYPES)),
        scopeField("scopeId", "Path, key or person"),
        teamSelect("Team", names),
        field("reason", "Reason"),
        priorityField())));
}

function unmatched() {
  return h("span.inline", severityIcon("WARNING"), "Matches no mirrored item. Check its kind and spelling.");
}

/** @param {Rules} rules */
function shared({ sharedRepos }) {
  /** @param {string} repo @param {boolean | null} shared */
  const set = (repo, shared) =>
    edit(SET_SHARED, { repo, shared }, `${repo} is ${shared === null ? "back to its default" : shared ? "shared" : "not shared"}`);
  return block("Shared repositories", "A shared repository gives its pull requests no team, so they follow their assignee or their linked issue.",
    list(
      sharedRepos.map(({ repo, shared, byDefault }) =>
        row(repo, h("strong", repo),
          byDefault ? "Shared, since several teams have the strongest permission" : `${shared ? "Shared" : "Not shared"}, set by hand`,
          byDefault
            ? h("button", { "aria-label": `Stop sharing ${repo}`, onclick: () => set(repo, false) }, "Stop sharing")
            : removeButton(`Put ${repo} back to its default`, () => set(repo, null)))),
      addForm("Add a shared repository", ({ repo }) => set(repo, true), scopeField("repo", "Repository path"))));
}

/** @param {Rules} rules */
function aliases({ aliases }) {
  return block("Aliases", "One person under two names. An account that shows no email finds its team through an alias.",
    list(
      aliases.map(({ alias, canonical }) =>
        row(alias, [h("strong", alias), icon("arrow", { tone: "quiet", label: "is" }), h("span", canonical)], null,
          removeButton(`Remove the alias ${alias}`, () => edit(SET_ALIAS, { alias, canonical: null }, `Removed the alias ${alias}`)))),
      addForm("Add an alias", ({ alias, canonical }) => edit(SET_ALIAS, { alias, canonical }, `${alias} is ${canonical}`),
        field("alias", "Account", { placeholder: "github:dana" }),
        field("canonical", "Person", { placeholder: "dana@example.com" }))));
}

/** @param {Rules} rules */
function bots({ bots }) {
  /** @param {string} identity @param {boolean} bot */
  const set = (identity, bot) => edit(SET_BOT, { identity, bot }, `${identity} is ${bot ? "now" : "no longer"} a bot`);
  return block("Bots", "Being assigned to a bot says nothing about an item’s team.",
    list(
      bots.map((identity) => row(identity, h("strong", identity), null, removeButton(`Remove the bot ${identity}`, () => set(identity, false)))),
      addForm("Add a bot", ({ identity }) => set(identity, true), field("identity", "Bot account", { placeholder: "github:renovate" }))));
}

/** @param {Child[]} rows @param {Child} form */
function list(rows, form) {
  return h("div.box", rows.length ? collapseAfter(rows, ROWS_SHOWN) : emptyNote("None."), form);
}

/** @param {string} key @param {Child} what @param {string | null} note @param {Child} action */
function row(key, what, note, action) {
  return h("div.box-row", { key }, h("div.grow", h("div.wrapping", what), note && h("p.quiet", note)), mayEdit() && action);
}

/** @param {string} label @param {() => unknown} onclick */
function removeButton(label, onclick) {
  return iconButton("cross", label, { onclick });
}
