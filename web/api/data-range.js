// How far back the mirror goes.

/** @import { DataRange } from "./schema.js" */
import { request } from "./client.js";

export const RANGE = "{ complete finishedSince fetching backlogComplete backlogSince fetchingBacklog }";

/** @param {string} [since] @returns {Promise<DataRange>} */
export async function readRange(since) {
  return (await request(`query Range($since: DateTime) { range: dataRange(since: $since) ${RANGE} }`, { since })).range;
}
