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
  if (reply.errors?.length || !reply.data) throw refusal(response, reply);
  return reply.data;
}

/** Reads a whole file. It rejects with a message that is fit to show. @param {string} path */
export async function requestFile(path) {
  const response = await send("GET", path);
  if (!response.ok) throw refusal(response, await response.json().catch(() => ({})));
  return response.blob().catch((cause) => {
    throw new Error("The file did not arrive whole.", { cause });
  });
}

/** @typedef {{error?: string, errors?: {message: string, extensions?: {code?: string}}[]}} ErrorReply */

/** Returns the error to show, and asks for a token if that is what the server wants. @param {Response} response @param {ErrorReply} reply */
function refusal(response, reply) {
  if (response.status === 401 || lockReason(reply)) {
    signInNeeded.set(true);
    return new Error("Sign in to go on.");
  }
  return new Error(reply.errors?.[0]?.message ?? reply.error ?? `Laneway answered HTTP ${response.status}.`);
}

/** Returns the reason if the server refuses everyone until a token exists. @returns {Promise<string | undefined>} */
export async function whyLocked() {
  return send("POST", "/graphql", { query: PROBE }).then((response) => response.json()).then(lockReason, () => undefined);
}

/** @param {ErrorReply} reply */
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
