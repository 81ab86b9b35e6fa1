// Moving a card gives its issue one of the tracker's own statuses.

/** @import { IssueState } from "#graphql" */
/** @import { ResultOf } from "../api/graphql.js" */
/** @import { Target } from "./target.js" */
/** @import { IntendedMove } from "./writes.js" */
import { request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { ISSUE_STATES, laneIcon } from "../components/indicators.js";
import { pick } from "../components/picker.js";
import { toast } from "../components/toast.js";
import { humanize } from "../lib/format.js";
import { sleep } from "../lib/tasks.js";
import { intend, intendedMoves, write } from "./writes.js";

const OPTIONS = graphql("query MoveOptions($ref: String!) { options: moveOptions(ref: $ref) { id name state why } }");
const MOVE = graphql(`mutation MoveIssue($ref: String!, $state: IssueState!, $status: String, $shownIn: IssueState) {
  issue: moveIssue(ref: $ref, state: $state, status: $status, shownIn: $shownIn) { id writes { id status actorKey } }
}`);
/** A move exists only in this tab until it is sent, so it waits no longer than this for the tracker's statuses. */
const OPTIONS_PATIENCE = 3000;
/** By then the card's own update has come, with the write among its `writes`. */
const UPDATE_DELAY = 3000;
/** On a forge this option is the issue with no status label, whose assignees and pull requests decide. */
const UNLABELLED = "label:";

/** @typedef {ResultOf<typeof OPTIONS>["options"][number]} MoveOption */

/** Each card's requests wait for each other, so that they reach the outbox in order. @type {Map<string, Promise<unknown>>} */
const sending = new Map();
/** One question about a status is asked at a time. @type {Promise<unknown>} */
let asking = Promise.resolve();

addEventListener("beforeunload", (event) => {
  if ([...intendedMoves.value.values()].some(({ isSent }) => !isSent)) event.preventDefault();
});

/**
 * Shows the card in the lane at once, and then finds the status for it.
 * @param {Target} issue @param {IssueState} state @param {number} [delay] A later move within it replaces this one.
 */
export async function moveToLane(issue, state, delay = 0) {
  const move = begin(issue, state);
  const isLatest = () => intendedMoves.value.get(issue.id) === move;
  await sleep(delay);
  if (!isLatest()) return;
  const status = state === move.shownIn ? undefined : await statusFor(issue, state, isLatest);
  if (!isLatest()) return;
  if (status === undefined) intend(issue.id, null);
  else await send(issue, move, status);
}

/** Lists the statuses that the issue can be given. @param {Target} issue */
export async function chooseMove(issue) {
  /** @type {MoveOption[] | undefined} */
  let options;
  const option = await pick({
    label: `Move ${issue.key} at its tracker`,
    search: async (text) => {
      options ??= (await request(OPTIONS, { ref: issue.id })).options;
      return options
        .filter(({ name, state }) => `${name} ${humanize(state)}`.toLowerCase().includes(text.toLowerCase()))
        .sort((a, b) => ISSUE_STATES.indexOf(a.state) - ISSUE_STATES.indexOf(b.state))
        .map(listed);
    },
  });
  if (option) await send(issue, begin(issue, option.state), option.id);
}

/** @param {Target} issue @param {IssueState} state */
function begin({ id, shownIn }, state) {
  const earlier = intendedMoves.value.get(id);
  /** @type {IntendedMove} */
  const move = { state, shownIn: earlier && !earlier.isSent ? earlier.shownIn : shownIn };
  intend(id, move);
  return move;
}

/**
 * Returns the status's id, null to leave it to the outbox, or undefined where there is none.
 * @param {Target} issue @param {IssueState} state @param {() => boolean} isWanted
 */
async function statusFor(issue, state, isWanted) {
  const reading = request(OPTIONS, { ref: issue.id }).then(({ options }) => options, () => null);
  const options = await Promise.race([reading, sleep(OPTIONS_PATIENCE).then(() => null)]);
  if (!options || !isWanted()) return null;
  const lane = humanize(state);
  const isUsual = (/** @type {MoveOption} */ option) => Number(option.name.toLowerCase() === lane.toLowerCase());
  const fitting = options.filter((option) => option.state === state).sort((a, b) => isUsual(b) - isUsual(a));
  if (fitting.length === 1) return fitting[0].id;
  if (fitting.length) {
    const answer = asking.then(() => pick({ label: `Which status for ${issue.key} in ${lane}?`, options: fitting.map(listed) }));
    asking = answer;
    return (await answer)?.id;
  }
  const why = options.find(({ id }) => id === UNLABELLED)?.why
    ?? `Its tracker offers it no status for that lane.${state === "QUEUED" ? " To queue it, give it to an agent." : ""}`;
  toast(`${issue.key}: Not moved to ${lane}. ${why}`, { failed: true });
  return undefined;
}

/** @param {MoveOption} option */
function listed(option) {
  const lane = humanize(option.state);
  return { title: option.name, value: option, mark: laneIcon(option.state), hint: option.name.toLowerCase() !== lane.toLowerCase() && lane };
}

/** @param {Target} issue @param {IntendedMove} move @param {string | null} status */
async function send({ id, key }, move, status) {
  const { state, shownIn } = move;
  move.isSent = true;
  const sent = Promise.resolve(sending.get(id)).then(() => write(MOVE, { ref: id, state, status, shownIn }, `${key}: Not moved to ${humanize(state)}`));
  sending.set(id, sent);
  const writeId = await sent;
  if (intendedMoves.value.get(id) !== move) return;
  const accepted = writeId === null ? null : { ...move, writeId };
  intend(id, accepted);
  await sleep(UPDATE_DELAY);
  if (intendedMoves.value.get(id) === accepted) intend(id, null);
}
