// A draft holds rules that are edited and not yet saved. The browser keeps it, so that leaving loses nothing.
// Its tabs share the one draft, so that none overwrites what was typed in another.

/** @import { StatusRule } from "./rules.js" */

/**
 * @typedef {{rules: StatusRule[], version: string}} Saved
 * @typedef {{base: Saved, rules: StatusRule[]}} Draft `base` is what the editing began from.
 */

const KEY = "laneway-unsaved-rules";

/** @returns {Draft | null} */
export function loadDraft() {
  try {
    return JSON.parse(localStorage.getItem(KEY) ?? "null");
  } catch {
    return null;
  }
}

/** Null forgets it. Returns false where the browser keeps nothing. @param {Draft | null} draft */
export function storeDraft(draft) {
  try {
    if (draft) localStorage.setItem(KEY, JSON.stringify(draft));
    else localStorage.removeItem(KEY);
    return true;
  } catch {
    return false;
  }
}

/** Calls `changed` when another tab changes the draft. @param {() => void} changed @param {AbortSignal} signal */
export function watchDraft(changed, signal) {
  addEventListener("storage", ({ key }) => key === KEY && changed(), { signal });
}

/**
 * Applies the draft's changes to rules that someone else has saved since. Where both changed one rule,
 * both results are listed, for a person to choose.
 * @param {Draft} draft @param {StatusRule[]} theirs
 */
export function merged({ base, rules: mine }, theirs) {
  const removedByThem = (/** @type {StatusRule} */ rule) => includesRule(base.rules, rule) && !includesRule(theirs, rule);
  const addedByThem = (/** @type {StatusRule} */ rule) => !includesRule(base.rules, rule) && !includesRule(mine, rule);
  return [...mine.filter((rule) => !removedByThem(rule)), ...theirs.filter(addedByThem)];
}

/** @param {StatusRule[]} rules @param {StatusRule} rule */
function includesRule(rules, rule) {
  const text = JSON.stringify(rule);
  return rules.some((each) => JSON.stringify(each) === text);
}
