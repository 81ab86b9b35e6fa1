/** @import { KnownTeam } from "./schema.js" */

/** Selects a `TeamName`. The label is the name, with what tells it from other teams of that name. */
export const NAME = "{ id key name: label }";
/** Selects a `KnownTeam`, inside braces. */
export const KNOWN = "id key name: label formerIds formerKeys";

/**
 * The team that an id or a key in a URL leads to, chosen as the server chooses.
 * @template {KnownTeam} T @param {string} text @param {T[]} teams
 */
export function teamCalled(text, teams) {
  const typed = text.trim();
  const fits = (/** @type {string} */ name) => name.toLowerCase() === typed.toLowerCase();
  return teams.find(({ id, formerIds }) => [id, ...formerIds].some(fits))
    ?? teams.find(({ key }) => key === typed)
    ?? teams.find(({ formerKeys }) => formerKeys.includes(typed))
    ?? teams.find(({ key }) => fits(key))
    ?? teams.find(({ formerKeys }) => formerKeys.some(fits));
}
