/** @import { ProviderSetup } from "../api/workspace.js" */
/** @import { Scope, ScopePages } from "../components/scope-pages.js" */
import { connections, hasSeveralConnections, mayEdit } from "../api/workspace.js";
import { errorNote, iconButton } from "../components/controls.js";
import { icon } from "../components/icons.js";
import { ownProblemLine, problemLine, problemsOf } from "../components/problems.js";
import { h, submitHandler } from "../lib/dom.js";
import { formatNumber, plural } from "../lib/format.js";
import { reachability, sweeps, webhooks } from "./connections.js";
import { setScope } from "./scope-switch.js";

/** @param {ProviderSetup} provider @param {ScopePages | undefined} list @param {(scope: Scope) => void} remove */
export function providerCard(provider, list, remove) {
  const shared = problemsOf(connections(provider.provider)).filter((problem) => !problem.scopes.length);
  const controls = list?.controls(`Search the scopes of ${provider.title}`);
  return h("div.box", { key: provider.provider, role: "group", "aria-label": provider.title },
    h("div.box-row.box-head",
      h("h3", provider.title),
      provider.connected
        ? reachability(provider)
        : h("span.quiet", "Not connected: set ", h("code", provider.missing), " and restart")),
    shared.map((problem) => h("div.box-row", problemLine(problem))),
    controls && h("div.box-search", controls),
    errorNote(list?.error),
    list?.rows?.map((scope) => scopeRow(scope, remove)),
    list?.noMatch && h("p.box-row.quiet", list.noMatch),
    provider.connected && [mayEdit() && addForm(provider, list), sweeps(provider), webhooks(provider)]);
}

/** @param {Scope} scope @param {(scope: Scope) => void} remove */
function scopeRow(scope, remove) {
  const { id, provider, connection, repo, enabled, archived, missing, problems } = scope;
  const onclick = () => setScope({ provider, connection, repo, enabled: !enabled });
  const off = archived ? "Off while it is archived" : missing ? "Off: not found" : "Off";
  return h("div.scope", { key: id },
    h("div.box-row",
      h("div.scope-name",
        h("strong.clip", { title: repo }, repo),
        h("span.quiet", hasSeveralConnections(provider) && `${connection} · `, contents(scope))),
      mayEdit() && iconButton("cross", `Remove ${repo}`, { onclick: () => remove(scope) }),
      h("span.switch-state.quiet", enabled ? "On" : off),
      h("button.switch", { role: "switch", "aria-checked": enabled, "aria-label": `Mirror ${repo}`, disabled: !mayEdit(), onclick })),
    problems.map(ownProblemLine));
}

/** @param {Scope} scope */
function contents({ repo, enabled, found, items, archivedItems }) {
  const all = items + archivedItems;
  if (enabled && !found && !all) return "not found yet";
  if (repo.endsWith("/*")) return "every scope under it";
  if (!enabled) return plural(all, "item") + (all ? ", hidden" : "");
  return plural(items, "item") + (archivedItems ? `, ${formatNumber(archivedItems)} archived` : "");
}

/** @param {ProviderSetup} setup @param {ScopePages | undefined} list */
function addForm({ provider, title, scopeNoun, scopeExample, connections }, list) {
  const onsubmit = submitHandler(async ({ repo, connection }, form) => {
    const added = await setScope({ provider, repo, connection, enabled: true });
    if (!added) return;
    // The chosen connection stays, since the next scope is most likely for it too.
    /** @type {HTMLInputElement} */ (form.elements.namedItem("repo")).value = "";
    // In a long list the new row would be on some other page.
    if (list?.hasSeveralPages) list.find(added);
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
