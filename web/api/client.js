import { Store } from "../lib/store.js";

const PATIENCE = 60_000;

/** Turns true when the server asks for a token. */
export const signInNeeded = new Store(false);

/**
 * A query or mutation. Rejects with a message that is fit to show.
 * @param {string} query @param {Record<string, unknown>} [variables] @returns {Promise<any>}
 */
export async function request(query, variables) {
  const response = await send("POST", "/graphql", { query, variables });
  const reply = await response.json().catch(() => ({}));
  if (response.status === 401 || lockIn(reply)) {
    signInNeeded.set(true);
    throw new Error("Sign in to go on.");
  }
  if (reply.errors?.length) throw new Error(reply.errors[0].message);
  if (!reply.data) throw new Error(reply.error ?? `Laneway answered HTTP ${response.status}.`);
  return reply.data;
}

/** Why the server serves nobody until a token exists, if that is so. @returns {Promise<string | undefined>} */
export async function whyLocked() {
  return send("POST", "/graphql", { query: "{ __typename }" }).then((response) => response.json()).then(lockIn, () => undefined);
}

/** @param {any} reply */
function lockIn(reply) {
  return reply.errors?.[0]?.extensions?.code === "LOCKED" ? reply.error : undefined;
}

/** @param {string} method @param {string} path @param {unknown} [body] */
export async function send(method, path, body) {
  try {
    return await fetch(path, {
      method,
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE),
    });
  } catch (cause) {
    throw new Error("Laneway cannot be reached.", { cause });
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
