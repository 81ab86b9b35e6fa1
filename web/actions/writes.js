// A write is sent through the outbox. Until the tracker has answered, the card shows it as pending.

/** @import { IssueState } from "#graphql" */
/** @import { Issue, IssueWrite, Item } from "../api/fragments.js" */
/** @import { Operation } from "../api/graphql.js" */
import { messageOf, request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { workspace } from "../api/workspace.js";
import { toast } from "../components/toast.js";
import { humanize } from "../lib/format.js";
import { Store } from "../lib/store.js";
import { sleep } from "../lib/tasks.js";

const OUTCOME = graphql(`query WriteOutcome($ref: String!) {
  issue(ref: $ref) { key writes { id kind status actor actorKey state text retrying error } }
}`);
/** The outcome is asked for after each of these pauses. A later failure still shows on the card. */
const PAUSES = [250, 250, 500, 1000, 1000, 2000, 5000, 10_000, 10_000, 30_000, 60_000];

/**
 * @typedef {{state: IssueState, shownIn: IssueState, isSent?: boolean, writeId?: string}} IntendedMove
 *   `shownIn` is the lane in which the person saw the card.
 */

/**
 * These moves were made on this page, and the card's own `writes` may not have them yet. They are by issue id.
 * @type {Store<Map<string, IntendedMove>>}
 */
export const intendedMoves = new Store(new Map());

/** @param {string} id @param {IntendedMove | null} move */
export function intend(id, move) {
  const moves = new Map(intendedMoves.value);
  if (move) moves.set(id, move);
  else moves.delete(id);
  intendedMoves.set(moves);
}

/** Returns the item with an intended move among its writes. @template {Item} T @param {T} item @returns {T} */
export function withIntendedMove(item) {
  const move = intendedMoves.value.get(item.id);
  if (!move || item.__typename !== "Issue" || item.writes.some(({ id }) => id === move.writeId)) return item;
  if ((pendingLane(item) ?? item.state) === move.state) return item;
  const { name = "", key = null } = workspace.value?.viewer ?? {};
  /** @type {IssueWrite} */
  const write = { id: "", kind: "MOVE", status: "PENDING", actor: name, actorKey: key, state: move.state, text: "", retrying: false, error: null };
  return { ...item, writes: [...item.writes.filter(isPending), write] };
}

/** Returns the lane that the latest pending move aims at. @param {Pick<Issue, "writes">} issue */
export function pendingLane({ writes }) {
  return writes.findLast((write) => isPending(write) && write.state)?.state;
}

/** @param {IssueWrite} write */
export function isPending(write) {
  return write.status === "PENDING";
}

/** @param {IssueWrite} write */
export function isOwn(write) {
  return write.actorKey === workspace.value?.viewer.key;
}

/** Says what a write is doing, or did not do. @param {IssueWrite} write */
export function describe(write) {
  const { kind, state, text } = write;
  const [doing, failed] = {
    MOVE: [`Moving to ${humanize(state ?? "")}`, `Not moved to ${humanize(state ?? "")}`],
    ASSIGN: text ? [`Assigning to ${text}`, `Not assigned to ${text}`] : ["Unassigning", "Not unassigned"],
    HAND_OVER: [`Giving to ${text}`, `Not given to ${text}`],
    COMMENT: ["Posting a comment", "Comment not posted"],
    ADD_LABEL: [`Adding ${text}`, `Label ${text} not added`],
    REMOVE_LABEL: [`Removing ${text}`, `Label ${text} not removed`],
    OPEN_PULL_REQUEST: ["Opening a pull request", "Pull request not opened"],
  }[kind];
  // A dead letter's last try may have reached the tracker.
  if (write.status === "DEAD_LETTER") return `${doing} kept failing: ${write.error}`;
  if (write.retrying) return `${doing}… A try failed, so it is being retried.`;
  return isPending(write) ? `${doing}…` : `${failed}: ${write.error}`;
}

/**
 * Asks for a write, and says so if it fails, now or later. Returns its id, "" if it is already sent, or null if it was refused at once.
 * @template {{ref: string}} Variables
 * @param {Operation<{issue: {id: string, writes: {id: string, status: string, actorKey: string | null}[]}}, Variables>} mutation
 * @param {NoInfer<Variables>} variables @param {string} failure It begins the message of a refusal.
 */
export async function write(mutation, variables, failure) {
  try {
    const { issue } = await request(mutation, variables);
    const id = issue.writes.findLast(({ actorKey }) => actorKey === workspace.value?.viewer.key)?.id ?? "";
    if (id) reportFailure(issue.id, id);
    return id;
  } catch (error) {
    toast(`${failure}: ${messageOf(error)}`, { failed: true });
    return null;
  }
}

/** The card may be out of sight by then. @param {string} ref @param {string} writeId */
async function reportFailure(ref, writeId) {
  for (const pause of PAUSES) {
    await sleep(pause);
    const answer = await request(OUTCOME, { ref }).catch(() => null);
    const write = answer?.issue?.writes.find(({ id }) => id === writeId);
    if (answer && !write) return;
    if (write && !isPending(write)) return toast(`${answer?.issue?.key}: ${describe(write)}`, { failed: true });
  }
}
