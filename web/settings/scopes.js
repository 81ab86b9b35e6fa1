/** @import { ProviderSetup, Scope } from "../api/schema.js" */
/** @import { ScopePages } from "../parts/scope-pages.js" */
import { connections, hasSeveralConnections, mayEdit, refreshWorkspace } from "../api/workspace.js";
import { h, submitted } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { errorNote, iconButton } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { ownProblemLine, problemLine, problemsOf } from "../parts/problems.js";
import { perform } from "../parts/toast.js";
import { sweeps, webhooks } from "./connections.js";

const SET_SCOPE = `mutation SetScope($provider: Provider!, $repo: String!, $enabled: Boolean!, $connection: String) {
  setScope(provider: $provider, repo: $repo, enabled: $enabled, connection: $connection) { repo }
}`;
const REMOVE_SCOPE = "mutation RemoveScope($id: ID!) { removeScope(id: $id) }";

/** @param {ProviderSetup} provider @param {ScopePages | undefined} list */
export function providerCard(provider, list) {
  const shared = problemsOf(connections(provider.provider)).filter((problem) => !problem.scopes.length);
  const controls = list?.controls(`Search the scopes of ${provider.title}`);
  const hosts = [...new Set(provider.connections.map((each) => each.host))];
  return h("div.box", { key: provider.provider, role: "group", "aria-label": provider.title },
    h("div.box-row.box-head",
      h("h3", provider.title),
      provider.connected
        ? h("span.inline.quiet", icon("check", { tone: "good" }), `Connected to ${hosts.join(", ")}`)
        : h("span.quiet", "Not connected: set ", h("code", provider.missing), " and restart")),
    shared.map((problem) => h("div.box-row", problemLine(problem))),
    controls && h("div.box-search", controls),
    errorNote(list?.error),
    list?.rows?.map(scopeRow),
    list?.noMatch && h("p.box-row.quiet", list.noMatch),
    provider.connected && [mayEdit() && addForm(provider, list), sweeps(provider), webhooks(provider)]);
}

/** @param {Scope} scope */
function scopeRow({ id, provider, connection, repo, enabled, archived, missing, items, problems }) {
  const onclick = () => setScope({ provider, connection, repo, enabled: !enabled });
  const remove = () => perform(REMOVE_SCOPE, { id }, `Removed ${repo}`).then(refreshWorkspace);
  const off = archived ? "Off while it is archived" : missing ? "Off: not found" : "Off";
  return h("div.scope", { key: id },
    h("div.box-row",
      h("strong.clip", { title: repo }, repo),
      h("span.quiet", hasSeveralConnections(provider) && `${connection} · `, plural(items, "item")),
      mayEdit() && items === 0 && iconButton("cross", `Remove ${repo}`, { onclick: remove }),
      h("span.switch-state.quiet", enabled ? "On" : off),
      h("button.switch", { role: "switch", "aria-checked": enabled, "aria-label": `Mirror ${repo}`, disabled: !mayEdit(), onclick })),
    problems.map(ownProblemLine));
}

/** @param {ProviderSetup} setup @param {ScopePages | undefined} list */
function addForm({ provider, title, scopeNoun, scopeExample, connections }, list) {
  const onsubmit = submitted(async ({ repo, connection }, form) => {
    const added = await setScope({ provider, repo, connection, enabled: true });
    if (!added) return;
    form.reset();
    // In a long list the new row would be on some other page.
    if (list?.isLong) list.find(added);
  });
  return h("form.add.box-row", { onsubmit },
    connections.length > 1 && h("select", { name: "connection", "aria-label": "Connection" },
      connections.map(({ name, host }) => h("option", { value: name }, `${name} (${host})`))),
    h("input", {
      name: "repo",
      required: true,
      autocomplete: "off",
      "aria-label": `${title} ${scopeNoun} to add`,
      placeholder: `Another ${scopeNoun}, such as ${scopeExample}`,
    }),
    h("button", icon("plus"), "Add"));
}

/**
 * Returns the scope's name as the server writes it, or nothing if the server refused.
 * @param {{provider: string, repo: string, connection?: string, enabled: boolean}} scope
 */
async function setScope(scope) {
  let name = "";
  await perform(SET_SCOPE, scope, (data) => {
    name = data.setScope.repo;
    return `${name} is ${scope.enabled ? "now" : "no longer"} mirrored`;
  });
  await refreshWorkspace();
  return name;
}
