// These texts say what runs have cost. A cost that nobody reported is unknown, and never zero.

/** @import { Attempt } from "./activity.js" */
import { dollars, formatNumber, plural } from "../lib/format.js";

/** @param {import("#graphql").SpendingSumFragment} spending */
export function describeSpending({ costUsd, budgetUsd, unpricedRuns }) {
  const unknown = unpricedRuns > 0 && `${plural(unpricedRuns, "run")} of unknown cost`;
  if (costUsd === null) return budgetUsd !== null && unknown ? `${unknown}, against a budget of ${dollars(budgetUsd)}` : null;
  return [budgetUsd === null ? dollars(costUsd) : `${dollars(costUsd)} of ${dollars(budgetUsd)}`, unknown].filter(Boolean).join(", and ");
}

/** @param {Attempt["usage"]} usage @returns {[name: string, value: string | null][]} */
export function usageRows(usage) {
  if (!usage) return [];
  const count = (/** @type {number | null} */ tokens, /** @type {string} */ way) => tokens !== null && `${formatNumber(tokens)} ${way}`;
  return [
    ["Cost", usage.costUsd === null ? "Unknown" : dollars(usage.costUsd)],
    ["Tokens", [count(usage.inputTokens, "in"), count(usage.outputTokens, "out")].filter(Boolean).join(", ")],
  ];
}
