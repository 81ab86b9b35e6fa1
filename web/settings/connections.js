// How each of a provider's connections is kept up to date: its sweeps and its webhook.

/** @import { Connection, ProviderSetup } from "../api/schema.js" */
import { command, connections, hasSeveralConnections } from "../api/workspace.js";
import { h } from "../lib/dom.js";
import { count, interval } from "../lib/format.js";

/** @param {ProviderSetup} setup */
export function sweeps({ provider, connections: configured }) {
  const swept = connections(provider).filter((each) => each.enabledScopes && configured.some(({ name }) => name === each.name));
  return swept.map((each) =>
    h("p.box-note", { key: each.name }, hasSeveralConnections(provider) && h("strong", `${each.name}: `), pace(each)));
}

/** @param {Connection} connection */
function pace({ intervalSeconds, budgetShare, budget }) {
  const left = budget ? `Budget left: ${count(budget.remaining)} of ${count(budget.limit)}.` : "The provider has stated no budget.";
  if (!intervalSeconds) return `Not swept yet. ${left}`;
  const share = budgetShare === null ? "" : `, which takes ${percent(budgetShare)} of the budget`;
  return `Swept every ${interval(intervalSeconds)}${share}. ${left}`;
}

/** @param {number} share */
function percent(share) {
  return share < 0.01 ? "under 1%" : `${Math.round(share * 100)}%`;
}

/** @param {ProviderSetup} setup */
export function webhooks({ connections, webhookEvents }) {
  return h("details.box-note",
    h("summary", "Webhook"),
    connections.map(({ webhookPath, sweepOnly }) =>
      h("p", h("code", location.origin + webhookPath), sweepOnly && " has no secret, and refuses deliveries.")),
    h("p", "Run ", h("code", command("webhooks install")), ` to set it up, or add it by hand with these events: ${webhookEvents.join(", ")}.`));
}
