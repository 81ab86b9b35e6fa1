// A ticket's job shows on its card and in its panel.

/** @import { JobResult, JobStatus } from "#graphql" */
/** @import { Item } from "../api/fragments.js" */
import { jobIcon } from "../components/indicators.js";
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";

/** @type {Record<JobStatus | JobResult, string>} */
const STATUS_TEXTS = {
  PENDING: "queued",
  RUNNING: "working",
  DONE: "finished",
  COMPLETED: "done",
  REPORTED_DONE: "reported done",
  READY_FOR_REVIEW: "asked for review",
  NOTHING_REPORTED: "reported nothing",
  BLOCKED: "blocked",
  CANCELLED: "cancelled",
};

/** @param {Item} item */
export function jobBadge(item) {
  const job = item.__typename === "Issue" && item.job;
  return job && h("span.chip.job-badge", { "data-status": job.status },
    jobIcon(job.result ?? job.status), h("span.clip", `${job.agent} ${STATUS_TEXTS[job.result ?? job.status]}`));
}

/** @param {Item} item */
export function jobProperty(item) {
  const job = item.__typename === "Issue" && item.job;
  return job && [
    jobBadge(item),
    h("a", { href: `/agents?job=${encodeURIComponent(job.id)}` }, job.attempts ? plural(job.attempts, "attempt") : "Details"),
  ];
}
