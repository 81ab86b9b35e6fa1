// This module switches a scope on or off, and says no more than is known of how that went.

/** @import { ResultOf, VariablesOf } from "../api/graphql.js" */
/** @import { ShowToast } from "../components/toast.js" */
import { messageOf, request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { providerTitle, refreshWorkspace } from "../api/workspace.js";
import { toast, toastUpdater } from "../components/toast.js";
import { sleep } from "../lib/tasks.js";

const FIELDS = "id provider connection repo enabled found lastError";
const SET_SCOPE = graphql(`mutation SetScope($provider: Provider!, $repo: String!, $enabled: Boolean!, $connection: String) {
  setScope(provider: $provider, repo: $repo, enabled: $enabled, connection: $connection) { ${FIELDS} alsoMirroredBy }
}`);
const LOOK_UP = graphql(`query ScopeLookUp($provider: Provider!, $connection: String!, $repo: String!) {
  searchScopes(provider: $provider, connection: $connection, search: $repo) { nodes { ${FIELDS} } }
}`);

/** @typedef {ResultOf<typeof SET_SCOPE>["setScope"]} SwitchedScope */

const MAX_POLLS = 20;
const POLL_INTERVAL = 750;

/**
 * Returns the scope's name as the server writes it, or nothing if the server refused.
 * @param {VariablesOf<typeof SET_SCOPE>} wanted
 */
export async function setScope(wanted) {
  /** @type {SwitchedScope | undefined} */
  let scope;
  try {
    scope = (await request(SET_SCOPE, wanted)).setScope;
    if (!scope.enabled) reportOff(scope);
    else if (scope.found && !scope.lastError) reportOutcome(scope, toast);
    else awaitOutcome(scope);
  } catch (error) {
    toast(messageOf(error), { failed: true });
  }
  await refreshWorkspace();
  return scope?.repo;
}

/** Names the other connections that mirror it. @param {Pick<SwitchedScope, "repo" | "alsoMirroredBy">} scope */
export function stillMirrored({ repo, alsoMirroredBy: others }) {
  const what = repo.endsWith("/*") ? "scopes under it" : "it";
  return `${others.join(" and ")} still ${others.length > 1 ? "mirror" : "mirrors"} ${what}`;
}

/** @param {SwitchedScope} scope */
function reportOff(scope) {
  const { repo, connection, alsoMirroredBy } = scope;
  toast(alsoMirroredBy.length ? `${repo} is off for ${connection}. ${stillMirrored(scope)}` : `${repo} is no longer mirrored`);
}

/** @param {Pick<SwitchedScope, "repo" | "lastError">} scope @param {ShowToast} show */
function reportOutcome({ repo, lastError }, show) {
  if (lastError) show(`${repo} is on, but cannot be read: ${lastError}`, { failed: true });
  else show(`${repo} is now mirrored`);
}

/** The server looks it up with its next sweep. If that is slow, its row tells the rest. @param {SwitchedScope} scope */
async function awaitOutcome({ id, provider, connection, repo }) {
  toast(`${repo} is on. Looking for it at ${providerTitle(provider)}…`);
  const updateToast = toastUpdater();
  for (let attempt = 0; attempt < MAX_POLLS; attempt++) {
    await sleep(POLL_INTERVAL);
    const answer = await request(LOOK_UP, { provider, connection, repo }).catch(() => null);
    const scope = answer?.searchScopes.nodes.find((each) => each.id === id);
    if (!scope?.enabled) return;
    if (!scope.found && !scope.lastError) continue;
    reportOutcome(scope, updateToast);
    return refreshWorkspace();
  }
}
