// The workspace is what every view may need: how the server is set up, and how its connections are doing.
// Every tab polls this, so it asks for nothing that grows with the number of scopes.

/** @import { ResultOf } from "./graphql.js" */
import { humanize } from "../lib/format.js";
import { Store } from "../lib/store.js";
import { messageOf, request } from "./client.js";
import { graphql } from "./graphql.js";

const WORKSPACE = graphql(`query Workspace {
  viewer { key name role accounts isPerson }
  setup {
    demo version program publicUrl role signedIn
    providers {
      provider title connected missing scopeFlag scopeNoun scopeExample webhookEvents
      connections { name host webhookPath sweepOnly }
    }
  }
  connections {
    provider name host scopes enabledScopes startingScopes failing sweeping sweepOnly pending
    lastSweepAt lastDeliveryAt intervalSeconds budgetShare budget { limit remaining resetsAt }
    problems { severity text fix retryable scopeCount scopes }
  }
}`);

/**
 * @typedef {ResultOf<typeof WORKSPACE>} Workspace
 * @typedef {Workspace["setup"]["providers"][number]} ProviderSetup
 * @typedef {Workspace["connections"][number]} Connection
 */

/** The value is null until the first read. */
export const workspace = new Store(/** @type {Workspace | null} */ (null));

/** This is the error of the last read, or empty if that succeeded. */
export const workspaceError = new Store("");

let lastRequest = 0;
let lastAnswered = 0;

/** A failure keeps the last answer. */
export async function refreshWorkspace() {
  const requestId = ++lastRequest;
  const answer = await request(WORKSPACE).catch(messageOf);
  if (requestId < lastAnswered) return;
  lastAnswered = requestId;
  const failed = typeof answer === "string";
  workspaceError.set(failed ? answer : "");
  if (!failed) workspace.set(answer);
}

/** Returns a command as this server's operator types it. @param {string} rest An example is `doctor`. */
export function command(rest) {
  return `${workspace.value?.setup.program ?? "laneway"} ${rest}`;
}

export function mayEdit() {
  return workspace.value?.setup.role === "ADMIN";
}

/** Members and admins may work on cards. */
export function mayWork() {
  return mayEdit() || workspace.value?.setup.role === "MEMBER";
}

/** @param {string} [provider] Without one, every provider's connections are returned. */
export function connections(provider) {
  return workspace.value?.connections.filter((each) => !provider || each.provider === provider) ?? [];
}

/** @param {string} provider */
export function hasSeveralConnections(provider) {
  return connections(provider).length > 1;
}

/** Returns `GitHub`, or `GitHub (work)` where there are several. @param {Connection} connection */
export function connectionTitle({ provider, name }) {
  return providerTitle(provider) + (hasSeveralConnections(provider) ? ` (${name})` : "");
}

/** @param {string} provider */
export function providerTitle(provider) {
  const known = workspace.value?.setup.providers.find((each) => each.provider === provider);
  return known?.title ?? humanize(provider);
}
