/** This selects a `TeamName`. The label is the name, with what tells it from other teams of that name. */
export const NAME = "{ id key name: label }";
/** The former ids and keys are those of the teams that were merged into this one. */
export const KNOWN_TEAM = "fragment KnownTeam on Team { id key name: label formerIds formerKeys }";

/**
 * @typedef {import("#graphql").KnownTeamFragment} KnownTeam
 * @typedef {Pick<KnownTeam, "id" | "key" | "name">} TeamName
 */

/**
 * Returns the team that an id or a key in a URL names, chosen as the server chooses.
 * @template {KnownTeam} T @param {string} text @param {T[]} teams
 */
export function findTeam(text, teams) {
  const typed = text.trim();
  const fits = (/** @type {string} */ name) => name.toLowerCase() === typed.toLowerCase();
  return teams.find(({ id, formerIds }) => [id, ...formerIds].some(fits))
    ?? teams.find(({ key }) => key === typed)
    ?? teams.find(({ formerKeys }) => formerKeys.includes(typed))
    ?? teams.find(({ key }) => fits(key))
    ?? teams.find(({ formerKeys }) => formerKeys.some(fits));
}
