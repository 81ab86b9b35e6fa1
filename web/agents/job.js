// The pane shows one job: its attempts with their output, and what was written back to the ticket.

/** @import { AttemptOutcome } from "#graphql" */
/** @import { Attempt, JobDetails } from "./activity.js" */
import { mayWork, providerTitle } from "../api/workspace.js";
import { definitionList, errorNote, externalLink } from "../components/controls.js";
import { icon } from "../components/icons.js";
import { pullIcon } from "../components/indicators.js";
import { itemLink } from "../components/item-link.js";
import { relativeTime } from "../components/time.js";
import { h } from "../lib/dom.js";
import { capitalize, shortDuration } from "../lib/format.js";
import { urlWith } from "../shell/router.js";
import { jobButtons } from "./controls.js";
import { jobCause, jobStatus } from "./lists.js";
import { describeSpending, usageRows } from "./spending.js";
import { writeBackList } from "./write-backs.js";

/** @type {Record<AttemptOutcome | "SILENT", [shape: string, tone: string, text: string]>} */
const OUTCOMES = {
  REVIEW: ["mostly", "good", "Ready for review"],
  DONE: ["check", "quiet", "Reported done"],
  SILENT: ["question", "warn", "Reported nothing"],
  BLOCKED: ["blocked", "bad", "Blocked"],
  FAILED: ["cross", "bad", "Failed"],
  EXPIRED: ["cross", "bad", "Its runner went silent"],
  RELEASED: ["refresh", "quiet", "Released"],
  STOPPED: ["cancelled", "quiet", "Stopped"],
};
const TERMINAL_CODES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))/g;
/** This matches text that a progress bar wrote over. */
const OVERWRITTEN = /(?<![^\r\n])[^\r\n]*\r(?=[^\n])/g;

/** @param {JobDetails | null | undefined} job @param {boolean} chosen The URL names the job. */
export function jobPane(job, chosen) {
  return h("section.job", { "aria-label": "Job", class: chosen && "chosen" },
    h("div.pane-head",
      h("h2.clip", job?.identifier ?? "Job"),
      job && [jobButtons(job), externalLink(job.url, providerTitle(job.provider), icon("external"))],
      chosen && h("a.button.plain", { href: urlWith({ job: null }), "aria-label": "Close the job" }, icon("cross"))),
    job
      ? h("div.pane-body.padded", { key: job.id }, details(job))
      : h("p.pane-note", chosen ? "There is no such job." : "Assign a ticket to an agent and label it waiting:agent, or move it to In Progress. Its attempts and their output appear here."));
}

/** @param {JobDetails} job */
function details(job) {
  const waits = job.phase === "WAITING" && job.notBefore;
  const { requeueRefusal: refusal, pullRequest: pull } = job;
  const spent = describeSpending(job.ticketSpending);
  const stuck = waits || job.status === "BLOCKED" || job.status === "CANCELLED";
  return [
    itemLink("issue", job.identifier, { class: "job-title", dir: "auto" }, job.title),
    definitionList([
      ["Status", h("span.inline", jobStatus(job))],
      ["Why", job.detail && h("span.lines", capitalize(job.detail))],
      ["Next try", waits && relativeTime(waits)],
      ["Cannot rerun", stuck && mayWork() && refusal && capitalize(refusal)],
      ["Follows up on", job.cause !== "TICKET" && h("span.inline", jobCause(job))],
      ["Pull request", pull && itemLink("pull", pull.key, { class: "inline" }, pullIcon(pull), pull.key)],
      ["Agent", job.agent],
      ["Project", job.projectName],
      ["Attempts", `${job.attempts} of ${job.maxAttempts}`],
      ["Ticket's cost", spent && h("span", { "data-tone": job.ticketSpending.state !== "WITHIN" && "warn" }, spent)],
      ["Queued", relativeTime(job.detectedAt)],
    ]),
    errorNote(job.feedbackError && `Feedback on its pull request cannot be read: ${job.feedbackError}`),
    job.history.toReversed().map(attempt),
    writeBackList(job),
  ];
}

/** The newest attempt is open. @param {Attempt} attempt @param {number} index */
function attempt({ id, number, runner, directory, claimedAt, startedAt, endedAt, outcome, summary, error, exitCode, usage, output, outputHidden }, index) {
  const ending = outcome === "REVIEW" && !summary?.trim() ? "SILENT" : outcome;
  const [shape, tone, text] = ending ? OUTCOMES[ending] : ["half", "warn", startedAt ? "Working" : "Preparing"];
  const tail = output.replace(TERMINAL_CODES, "").replace(OVERWRITTEN, "").trimEnd();
  const seconds = startedAt && endedAt && (Date.parse(endedAt) - Date.parse(startedAt)) / 1000;
  return h("details.attempt", { key: id, open: index === 0 },
    h("summary",
      icon("chevron", { tone: "quiet" }),
      h("strong", `Attempt ${number}`),
      h("span.inline.clip", icon(shape, { tone }), text),
      h("span.quiet", relativeTime(claimedAt))),
    h("div.attempt-body",
      tone === "bad" ? errorNote(error) : error && h("p.quiet", capitalize(error)),
      summary && h("p.lines", { dir: "auto" }, summary),
      definitionList([
        ["Runner", runner],
        ["Directory", directory && h("code", directory)],
        ["Took", typeof seconds === "number" && shortDuration(seconds)],
        ...usageRows(usage),
        ["Exit code", exitCode],
      ]),
      outputHidden && h("p.quiet", "The output is hidden from this role. It takes an agent or admin token to read it."),
      tail && h("div.output", { tabindex: 0, role: "group", "aria-label": `Output of attempt ${number}` }, h("pre", tail))));
}
