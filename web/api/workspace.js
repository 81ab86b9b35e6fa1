// What every view may need: how the server is set up, and how its scopes are doing.

/** @import { Scope, Setup } from "./schema.js" */
import { words } from "../lib/format.js";
import { Store } from "../lib/store.js";
import { messageOf, request } from "./client.js";

const WORKSPACE = `query Workspace {
  setup {
    demo version role signedIn
    providers {
      provider title connected missing scopeFlag scopeNoun scopeExample webhookEvents
      connections { name host webhookPath sweepOnly }
    }
  }
  scopes {
    id provider host repo enabled archived missing items pending sweeping sweepOnly watermark
    rateLimitedUntil lastError lastSweepAt lastAuditAt lastDeliveryAt nextSweepAt
    budget { limit remaining resetsAt } problems { severity text fix }
  }
}`;

/** @typedef {{setup: Setup, scopes: Scope[]}} Workspace */

/** Null until it is first read. */
export const workspace = new Store(/** @type {Workspace | null} */ (null));

/** Why the last try to read it failed; empty if it did not. */
export const unreadable = new Store("");

let asked = 0;
let answered = 0;

/** A failure keeps the last answer. */
export async function refreshWorkspace() {
  const turn = ++asked;
  const answer = await request(WORKSPACE).catch(messageOf);
  if (turn < answered) return;
  answered = turn;
  const failed = typeof answer === "string";
  unreadable.set(failed ? answer : "");
  if (!failed) workspace.set(answer);
}

export function mayEdit() {
  return workspace.value?.setup.role === "ADMIN";
}

export function enabledScopes() {
  return workspace.value?.scopes.filter((scope) => scope.enabled) ?? [];
}

/** @param {string} provider */
export function providerTitle(provider) {
  const known = workspace.value?.setup.providers.find((each) => each.provider === provider);
  return known?.title ?? words(provider);
}
