// Each job or ticket is a row. Rows are drawn as the backlog's cards are, so the same keys work.

/** @import { JobCause, JobResult } from "#graphql" */
/** @import { Child } from "../lib/dom.js" */
/** @import { Activity, IdleTicket, Job } from "./activity.js" */
import { card } from "../board/cards/card.js";
import { icon } from "../components/icons.js";
import { jobIcon, priorityIcon } from "../components/indicators.js";
import { itemLink, nameOf, titleOf } from "../components/item-link.js";
import { relativeTime } from "../components/time.js";
import { h } from "../lib/dom.js";
import { capitalize, formatNumber, humanize } from "../lib/format.js";
import { urlWith } from "../shell/router.js";
import { enqueueButton, retryAllButton } from "./controls.js";
import { deadLetterRow } from "./write-backs.js";

/** @type {Record<JobResult, string>} */
const RESULTS = {
  COMPLETED: "Done",
  REPORTED_DONE: "Reported done",
  READY_FOR_REVIEW: "Ready for review",
  NOTHING_REPORTED: "Reported nothing",
};

/** @type {Record<JobCause, [shape: string, text: string] | null>} */
const CAUSES = {
  TICKET: null,
  COMMENT: ["comment", "Comment"],
  CHECKS_FAILED: ["refresh", "Failed check"],
  REVIEW: ["person", "Review"],
  CONFLICT: ["merged", "Conflict"],
};

/** @param {Activity} activity @param {string | null} agent @param {Job | null | undefined} shown */
export function jobLists({ agents, running, queued, waiting, idle, finished, deadLetters }, agent, shown) {
  const chosen = agents.filter(({ name }) => !agent || name.toLowerCase() === agent.toLowerCase());
  const total = (/** @type {"running" | "pending"} */ name) => chosen.reduce((sum, each) => sum + each[name], 0);
  const rows = (/** @type {Job[]} */ jobs) => jobs.map((job) => jobRow(job, job.id === shown?.id, chosen.length > 1));
  const queueable = idle.filter((ticket) => ticket.executable);
  const listed = new Set([...finished.map((job) => job.identifier), ...waiting.nodes.map((issue) => issue.key)]);
  const others = idle.filter((ticket) => !ticket.executable && !listed.has(ticket.issue.key));
  return h("div.job-lists.rows",
    group("Writes that kept failing", icon("warning", { tone: "bad" }), deadLetters.map(deadLetterRow),
      { action: deadLetters.length > 1 && retryAllButton() }),
    group("Running", jobIcon("RUNNING"), rows(running), { total: total("running"), none: "Nothing is running." }),
    group("Queued", jobIcon("PENDING"), rows(queued), { total: total("pending"), none: "The queue is empty." }),
    group("Waiting on a person", icon("person", { tone: "warn" }), waiting.nodes.map((issue) => card(issue, "waiting")),
      { total: waiting.totalCount }),
    group("Could be queued", icon("todo", { tone: "quiet" }), queueable.map(idleRow),
      { action: queueable.length > 1 && enqueueButton(agent) }),
    group("Finished", jobIcon("DONE"), rows(finished)),
    group("Assigned, and not ready", icon("backlog", { tone: "quiet" }), others.map(idleRow)));
}

/** A job that its ticket alone asked for has no cause worth showing. @param {Job} job */
export function jobCause({ cause }) {
  const shown = CAUSES[cause];
  return shown && [icon(shown[0], { tone: "quiet" }), shown[1]];
}

/** @param {Job} job */
export function jobStatus({ status, phase, result }) {
  return [jobIcon(result ?? status), result ? RESULTS[result] : humanize(phase === "FINISHED" ? status : phase)];
}

/**
 * @param {string} title @param {Child} mark @param {Child[]} rows
 * @param {{total?: number, none?: string, action?: Child}} [options] Without `none`, an empty group is left out.
 */
function group(title, mark, rows, { total, none, action } = {}) {
  const more = (total ?? 0) - rows.length;
  return (rows.length > 0 || none) && h("div.lane", { key: title, role: "group", "aria-label": title },
    h("div.lane-head", mark, h("h2", title), total !== undefined && h("span.count", formatNumber(total)), action),
    rows.length ? h("ul.cards", rows, more > 0 && h("li.more.quiet", `and ${formatNumber(more)} more`)) : h("p.pane-note", none));
}

/** @param {Job} job @param {boolean} shown @param {boolean} withAgent */
function jobRow(job, shown, withAgent) {
  const { id, identifier, title, attempts, detail } = job;
  const ticket = { key: identifier, title, erased: Boolean(job.issue?.erased) };
  const link = { id: `job-${id}`, href: urlWith({ job: id }), "aria-label": nameOf(ticket), "aria-current": shown };
  return h("li.card", { key: id, "data-key": identifier, "data-open": shown },
    h("span.card-key", priorityIcon(job.priority), h("span.clip", identifier)),
    h("a.card-title", link, titleOf(ticket), detail && h("span.aside", capitalize(detail))),
    h("span.badges",
      job.cause !== "TICKET" && h("span.chip", { title: "What this job follows up on" }, jobCause(job)),
      attempts > 1 && h("span.chip", `Attempt ${attempts} of ${job.maxAttempts}`),
      withAgent && h("span.chip", icon("agent"), job.agent),
      h("span.chip", jobStatus(job))),
    h("span.card-time", relativeTime(job.finishedAt ?? job.detectedAt)));
}

/** @param {IdleTicket} ticket */
function idleRow({ issue, agent, executable, why }) {
  return h("li.card", { key: `${agent} ${issue.id}`, "data-key": issue.key },
    h("span.card-key", priorityIcon(issue.priority), h("span.clip", issue.key)),
    itemLink("issue", issue.key, { class: "card-title", id: `idle-${agent}-${issue.id}` },
      titleOf(issue), h("span.aside", capitalize(why))),
    executable && enqueueButton(agent, issue.key));
}
