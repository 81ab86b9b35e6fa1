/** @import { Operation } from "./graphql.js" */
import { Store } from "../lib/store.js";
import { graphql } from "./graphql.js";

const PROBE = graphql("query Probe { __typename }");
const TIMEOUT = 60_000;

/** This turns true when the server asks for a token. */
export const signInNeeded = new Store(false);

/**
 * Sends a query or a mutation. It rejects with a message that is fit to show.
 * @template Result, Variables @param {Operation<Result, Variables>} query
 * @param {{} extends Variables ? [variables?: NoInfer<Variables>] : [variables: NoInfer<Variables>]} rest
 * @returns {Promise<Result>}
 */
export async function request(query, ...rest) {
  const [variables] = rest;
  const response = await send("POST", "/graphql", { query, variables });
  const reply = await response.json().catch(() => ({}));
  if (response.status === 401 || lockReason(reply)) {
    signInNeeded.set(true);
    throw new Error("Sign in to go on.");
  }
  if (reply.errors?.length) throw new Error(reply.errors[0].message);
  if (!reply.data) throw new Error(reply.error ?? `Laneway answered HTTP ${response.status}.`);
  return reply.data;
}

/** Returns the reason if the server refuses everyone until a token exists. @returns {Promise<string | undefined>} */
export async function whyLocked() {
  return send("POST", "/graphql", { query: PROBE }).then((response) => response.json()).then(lockReason, () => undefined);
}

/** @param {{error?: string, errors?: {extensions?: {code?: string}}[]}} reply */
function lockReason(reply) {
  return reply.errors?.[0]?.extensions?.code === "LOCKED" ? reply.error : undefined;
}

/** @param {string} method @param {string} path @param {unknown} [body] */
export async function send(method, path, body) {
  try {
    return await fetch(path, {
      method,
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT),
    });
  } catch (cause) {
    throw new Error("Laneway cannot be reached.", { cause });
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
