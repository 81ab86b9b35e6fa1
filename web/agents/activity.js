// One subscription sends a snapshot of all that the agents are doing.

/** @import { ResultOf } from "../api/graphql.js" */
import { watchSnapshots } from "../api/follow.js";
import { ISSUE_CARD } from "../api/fragments.js";
import { graphql } from "../api/graphql.js";

const ROW = "id status phase cause result agent identifier title issue { erased } priority attempts maxAttempts detail notBefore detectedAt finishedAt";

const FRAGMENTS = `fragment JobRow on Job { ${ROW} }
fragment JobDetails on Job {
  ${ROW} url provider projectName requeueRefusal feedbackError
  pullRequest { key state draft }
  ticketSpending { ...SpendingSum }
  history {
    id number runner directory claimedAt startedAt endedAt outcome summary error exitCode output outputHidden
    usage { costUsd inputTokens outputTokens }
  }
  writeBacks { ...WriteBackRow }
}
fragment SpendingSum on Spending { costUsd budgetUsd unpricedRuns state }
fragment WriteBackRow on WriteBack {
  id identifier actor jobId kind status text error createdAt retryRefusal written { kind text }
} ${ISSUE_CARD}`;

const ACTIVITY = graphql(`subscription AgentActivity($agent: String, $job: ID!, $chosen: Boolean!) {
  update: agentActivity {
    agents { name accounts paused pending running lastSeenAt dailySpending { ...SpendingSum } runners { name pausedUntil pauseReason } }
    running: jobs(agent: $agent, statuses: [RUNNING], first: 100) { ...JobRow }
    queued: jobs(agent: $agent, statuses: [PENDING], first: 100) { ...JobRow }
    finished: jobs(agent: $agent, statuses: [DONE, BLOCKED, CANCELLED], first: 50) { ...JobRow }
    waiting: waitingOnUser { totalCount nodes { ...IssueCard } }
    deadLetters: outbox(statuses: [DEAD_LETTER]) { ...WriteBackRow }
    idle: idleTickets(agent: $agent) { agent executable why issue { id key title erased priority } }
    chosen: job(id: $job) @include(if: $chosen) { ...JobDetails }
    firstJob: jobs(agent: $agent, first: 1) @skip(if: $chosen) { ...JobDetails }
  }
} ${FRAGMENTS}`);

/**
 * @typedef {ResultOf<typeof ACTIVITY>["update"]} Activity
 * @typedef {Activity["agents"][number]} Agent
 * @typedef {Activity["idle"][number]} IdleTicket
 * @typedef {import("#graphql").JobRowFragment} Job
 * @typedef {import("#graphql").JobDetailsFragment} JobDetails
 * @typedef {JobDetails["history"][number]} Attempt
 * @typedef {JobDetails["writeBacks"][number]} WriteBack
 * @typedef {WriteBack["written"][number]} Write
 */

const JOB_ID = /^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$/i;
/** This id is sent in place of text that is no id, which would fail the whole subscription. */
const NO_JOB = "0".repeat(32);

/**
 * @param {{agent: string | null, job: string | null}} choices
 * @param {(activity: Activity) => void} apply @param {(reason: string) => void} failed
 * @param {AbortSignal} signal
 */
export function watchActivity({ agent, job }, apply, failed, signal) {
  const id = job && JOB_ID.test(job) ? job : NO_JOB;
  watchSnapshots({ query: ACTIVITY, variables: { agent, job: id, chosen: Boolean(job) }, apply, failed }, signal);
}
