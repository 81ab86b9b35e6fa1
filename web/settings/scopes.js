/** @import { ProviderSetup, Scope } from "../api/schema.js" */
import { mayEdit, refreshWorkspace } from "../api/workspace.js";
import { h, submitted } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { iconButton } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { problemLine, problemsOf } from "../parts/problems.js";
import { perform } from "../parts/toast.js";

const SET_SCOPE = `mutation SetScope($provider: Provider!, $repo: String!, $enabled: Boolean!, $host: String) {
  setScope(provider: $provider, repo: $repo, enabled: $enabled, host: $host) { repo }
}`;
const REMOVE_SCOPE = "mutation RemoveScope($id: ID!) { removeScope(id: $id) }";

/** @param {ProviderSetup} provider @param {Scope[]} scopes */
export function providerCard(provider, scopes) {
  const hosts = [...new Set(provider.connections.map((each) => each.host))];
  return h("div.box", { key: provider.provider, role: "group", "aria-label": provider.title },
    h("div.box-row.box-head",
      h("h3", provider.title),
      provider.connected
        ? h("span.inline.quiet", icon("check", { tone: "good" }), `Connected to ${hosts.join(", ")}`)
        : h("span.quiet", "Not connected: set ", h("code", provider.missing), " and restart")),
    scopes.map((scope) => scopeRow(scope, hosts.length > 1)),
    problemsOf(scopes.filter((scope) => scope.enabled)).map((problem) => h("div.box-row", problemLine(problem))),
    provider.connected && [mayEdit() && addForm(provider, hosts), webhooks(provider)]);
}

/** @param {Scope} scope @param {boolean} withHost */
function scopeRow({ id, provider, host, repo, enabled, archived, missing, items }, withHost) {
  const onclick = () => setScope({ provider, host, repo, enabled: !enabled });
  const remove = () => perform(REMOVE_SCOPE, { id }, `Removed ${repo}`).then(refreshWorkspace);
  const off = archived ? "Off while it is archived" : missing ? "Off: not found" : "Off";
  return h("div.box-row", { key: id },
    h("strong.clip", withHost ? `${host}/${repo}` : repo),
    h("span.quiet", plural(items, "item")),
    mayEdit() && items === 0 && iconButton("cross", `Remove ${repo}`, { onclick: remove }),
    h("span.switch-state.quiet", enabled ? "On" : off),
    h("button.switch", { role: "switch", "aria-checked": enabled, "aria-label": `Mirror ${repo}`, disabled: !mayEdit(), onclick }));
}

/** @param {ProviderSetup} setup @param {string[]} hosts */
function addForm({ provider, title, scopeNoun, scopeExample }, hosts) {
  const onsubmit = submitted(async ({ repo, host }, form) =>
    (await setScope({ provider, repo, host, enabled: true })) && form.reset());
  return h("form.add.box-row", { onsubmit },
    hosts.length > 1 && h("select", { name: "host", "aria-label": "Host" }, hosts.map((host) => h("option", host))),
    h("input", {
      name: "repo",
      required: true,
      autocomplete: "off",
      "aria-label": `${title} ${scopeNoun} to add`,
      placeholder: `Another ${scopeNoun}, such as ${scopeExample}`,
    }),
    h("button", icon("plus"), "Add"));
}

/** @param {ProviderSetup} provider */
function webhooks({ connections, webhookEvents }) {
  return h("details.box-note",
    h("summary", "Webhook"),
    connections.map(({ webhookPath, sweepOnly }) =>
      h("p", h("code", location.origin + webhookPath), sweepOnly && " has no secret, and refuses deliveries.")),
    h("p", `Events to send: ${webhookEvents.join(", ")}.`));
}

/** @param {{provider: string, repo: string, host?: string, enabled: boolean}} scope */
async function setScope(scope) {
  const done = await perform(SET_SCOPE, scope, (data) => `${data.setScope.repo} is ${scope.enabled ? "now" : "no longer"} mirrored`);
  await refreshWorkspace();
  return done;
}
