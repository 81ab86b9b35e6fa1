// These lines say how each of a provider's connections is doing, and describe its sweeps and its webhook.

/** @import { Connection, ProviderSetup } from "../api/workspace.js" */
import { command, connections, hasSeveralConnections, workspace } from "../api/workspace.js";
import { icon } from "../components/icons.js";
import { h } from "../lib/dom.js";
import { formatNumber, interval } from "../lib/format.js";

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** "Connected" is said only of a credential that has read something, and works still. @param {ProviderSetup} setup */
export function reachability(setup) {
  return h("div.reachability", withCredential(setup).map((each) => {
    const where = hasSeveralConnections(each.provider) ? `${each.host} (${each.name})` : each.host;
    if (each.failing) return h("span.inline", icon("warning", { tone: "bad" }), `Cannot read from ${where}`);
    if (each.startingScopes === each.enabledScopes) return h("span.quiet", `Set up for ${where}`);
    return h("span.inline.quiet", icon("check", { tone: "good" }), `Connected to ${where}`);
  }));
}

/** @param {ProviderSetup} setup */
export function sweeps(setup) {
  return withCredential(setup).filter((each) => each.enabledScopes).map((each) =>
    h("p.box-note", { key: each.name }, nameAmongSeveral(setup.provider, each.name), sweepSummary(each)));
}

/** @param {ProviderSetup} setup */
function withCredential({ provider, connections: configured }) {
  return connections(provider).filter((each) => configured.some(({ name }) => name === each.name));
}

/** @param {string} provider @param {string} name */
function nameAmongSeveral(provider, name) {
  return hasSeveralConnections(provider) && h("strong", `${name}: `);
}

/** @param {Connection} connection */
function sweepSummary({ intervalSeconds, budgetShare, budget }) {
  const left = budget ? `Budget left: ${formatNumber(budget.remaining)} of ${formatNumber(budget.limit)}.` : "The provider has stated no budget.";
  if (!intervalSeconds) return `Not swept yet. ${left}`;
  const share = budgetShare === null ? "" : `, which takes ${percent(budgetShare)} of the budget`;
  return `Swept every ${interval(intervalSeconds)}${share}. ${left}`;
}

/** @param {number} share */
function percent(share) {
  return share < 0.01 ? "under 1%" : `${Math.round(share * 100)}%`;
}

/** @param {ProviderSetup} setup */
export function webhooks({ provider, title, connections, webhookEvents }) {
  const origin = workspace.value?.setup.publicUrl ?? location.origin;
  return h("details.box-note",
    h("summary", "Webhook"),
    connections.map(({ name, webhookPath, sweepOnly }) =>
      h("p", nameAmongSeveral(provider, name), h("code", origin + webhookPath), sweepOnly && " has no secret, and refuses deliveries.")),
    LOOPBACK.test(new URL(origin).hostname) && h("p.problem", icon("warning", { tone: "warn" }), h("span",
      `This is a loopback address, which ${title} cannot reach from another machine. Put a proxy or a tunnel in front of Laneway, and give its address as `,
      h("code", "--public-url"), ".")),
    h("p", "Run ", h("code", command("webhooks install")), ` to set it up, or add it by hand with these events: ${webhookEvents.join(", ")}.`));
}
