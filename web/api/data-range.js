// The data range says how far back the mirror goes.

/** @import { ResultOf } from "./graphql.js" */
import { request } from "./client.js";
import { graphql } from "./graphql.js";

export const RANGE = "{ complete finishedSince fetching backlogComplete backlogSince fetchingBacklog }";

const READ = graphql(`query Range($since: DateTime) { range: dataRange(since: $since) ${RANGE} }`);

/** @typedef {ResultOf<typeof READ>["range"]} DataRange */

/** @param {string} [since] */
export async function readRange(since) {
  return (await request(READ, { since })).range;
}
