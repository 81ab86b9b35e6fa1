// Moving a card gives its issue one of the tracker's own statuses.

/** @import { IssueState } from "#graphql" */
/** @import { ResultOf } from "../api/graphql.js" */
/** @import { Target } from "./target.js" */
import { request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { providerTitle } from "../api/workspace.js";
import { ISSUE_STATES, laneIcon } from "../components/indicators.js";
import { pick } from "../components/picker.js";
import { toast } from "../components/toast.js";
import { humanize } from "../lib/format.js";
import { sleep } from "../lib/tasks.js";
import { writableIssue } from "./target.js";
import { intend, intendedMoves, write } from "./writes.js";

const OPTIONS = graphql("query MoveOptions($ref: String!) { options: moveOptions(ref: $ref) { id name state why } }");
const MOVE = graphql(`mutation MoveIssue($ref: String!, $state: IssueState!, $status: String) {
  issue: moveIssue(ref: $ref, state: $state, status: $status) { id writes { id status actorKey } }
}`);
/** By then the card's own update has come, with the write among its `writes`. */
const UPDATE_DELAY = 3000;
/** On a forge this option is the issue with no status label, whose assignees and pull requests decide. */
const UNLABELLED = "label:";

/** @typedef {ResultOf<typeof OPTIONS>["options"][number]} MoveOption */

/** Moves wait for each other, so that they reach the outbox in the order in which they were made. */
let moves = Promise.resolve();

/** Shows the card in the lane at once, and then finds the status for it. @param {string} id @param {IssueState} state */
export function moveToLane(id, state) {
  const intended = { state };
  intend(id, intended);
  moves = moves.then(async () => {
    // A card that was keyed on across this lane is not to stop in it.
    if (intendedMoves.value.get(id) !== intended) return;
    const issue = await writableIssue(id);
    const status = issue ? await statusFor(issue, state) : undefined;
    if (intendedMoves.value.get(id) !== intended) return;
    if (status === undefined) intend(id, null);
    else await send(id, intended, status);
  });
}

/** Lists the statuses that the issue can be given. @param {string} ref */
export async function chooseMove(ref) {
  const issue = await writableIssue(ref);
  if (!issue) return;
  /** @type {Promise<MoveOption[]> | undefined} */
  let reading;
  const option = await pick({
    label: `Move ${issue.key} in ${providerTitle(issue.provider)}`,
    search: async (text) => {
      reading ??= request(OPTIONS, { ref: issue.id }).then(({ options }) => options);
      return (await reading)
        .filter(({ name, state }) => `${name} ${humanize(state)}`.toLowerCase().includes(text.toLowerCase()))
        .sort((a, b) => ISSUE_STATES.indexOf(a.state) - ISSUE_STATES.indexOf(b.state))
        .map(listed);
    },
  });
  if (!option) return;
  const intended = { state: option.state };
  intend(issue.id, intended);
  moves = moves.then(() => send(issue.id, intended, option.id));
}

/**
 * Returns the status's id, null to leave it to the outbox, or undefined where there is none.
 * @param {Target} issue @param {IssueState} state
 */
async function statusFor(issue, state) {
  // While the tracker cannot be read, the move waits in the outbox and takes the lane's usual status.
  const { options } = await request(OPTIONS, { ref: issue.id }).catch(() => ({ options: null }));
  if (!options) return null;
  const lane = humanize(state);
  const isUsual = (/** @type {MoveOption} */ option) => Number(option.name.toLowerCase() === lane.toLowerCase());
  const fitting = options.filter((option) => option.state === state).sort((a, b) => isUsual(b) - isUsual(a));
  if (fitting.length === 1) return fitting[0].id;
  if (fitting.length) return (await pick({ label: `Which status for ${issue.key} in ${lane}?`, options: fitting.map(listed) }))?.id;
  const why = options.find(({ id }) => id === UNLABELLED)?.why
    ?? `${providerTitle(issue.provider)} offers it no status for that lane.${state === "QUEUED" ? " To queue it, give it to an agent." : ""}`;
  toast(`${issue.key}: Not moved to ${lane}. ${why}`, { failed: true });
  return undefined;
}

/** @param {MoveOption} option */
function listed(option) {
  const lane = humanize(option.state);
  return { title: option.name, value: option, mark: laneIcon(option.state), hint: option.name.toLowerCase() !== lane.toLowerCase() && lane };
}

/** @param {string} id @param {{state: IssueState}} intended @param {string | null} status */
async function send(id, intended, status) {
  const writeId = await write(MOVE, { ref: id, state: intended.state, status });
  if (intendedMoves.value.get(id) !== intended) return;
  const sent = writeId === null ? null : { ...intended, writeId };
  intend(id, sent);
  sleep(UPDATE_DELAY).then(() => intendedMoves.value.get(id) === sent && intend(id, null));
}
