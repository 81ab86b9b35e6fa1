// These texts say what an agent cost. One run with no price makes the cost unknown, and never smaller.

/** @import { Worth } from "../queries.js" */
import { dollars, formatNumber, plural } from "../../lib/format.js";

/** @param {Worth} worth */
export function costPerChange({ costUsd, costPerMergedChangeUsd }) {
  if (costUsd === null) return "unknown";
  return costPerMergedChangeUsd === null ? "–" : dollars(costPerMergedChangeUsd);
}

/** @param {Worth} worth */
export function totalCost({ costUsd }) {
  return costUsd === null ? "unknown" : dollars(costUsd);
}

/** Says what is known of a cost that is unknown. @param {Worth} worth */
export function knownCost({ costUsd, knownCostUsd, runs, unpricedRuns }) {
  if (costUsd !== null) return null;
  if (knownCostUsd === null) return "no run has a price";
  return `${dollars(knownCostUsd)} for ${formatNumber(runs - unpricedRuns)} of ${plural(runs, "run")}`;
}
