// These lists show what was written to tickets, and what could not be. Only what the tracker accepted is ticked.

/** @import { WriteBackKind, WriteBackStatus, WriteKind } from "#graphql" */
/** @import { Child } from "../lib/dom.js" */
/** @import { JobDetails, Write, WriteBack } from "./activity.js" */
import { providerTitle } from "../api/workspace.js";
import { icon } from "../components/icons.js";
import { WRITE_STATUSES } from "../components/indicators.js";
import { itemLink } from "../components/item-link.js";
import { relativeTime } from "../components/time.js";
import { h } from "../lib/dom.js";
import { capitalize, humanize } from "../lib/format.js";
import { writeButtons } from "./controls.js";

/**
 * Which status or label a move writes is decided only when it is sent.
 * @type {Record<string, string>}
 */
const MOVE_TEXTS = {
  in_progress: "Mark the ticket as started",
  blocked: "Mark the ticket as blocked",
  review: "Hand the ticket back",
  done: "Hand the ticket back",
};
/** @type {Record<WriteBackKind, (write: WriteBack) => string>} */
const WISHES = {
  COMMENT: ({ text }) => text,
  MOVE: ({ text, jobId }) => jobId ? MOVE_TEXTS[text] : `Move to ${humanize(text)}`,
  ADD_LABEL: ({ text }) => `Add the label ${text}`,
  REMOVE_LABEL: ({ text }) => `Remove the label ${text}`,
  ASSIGN: ({ text }) => `Assign to ${text || "nobody"}`,
  HAND_OVER: ({ text }) => `Give the ticket to ${text}`,
  OPEN_PULL_REQUEST: ({ text }) => `Open a pull request from ${text}`,
};
/** @type {Record<Exclude<WriteKind, "COMMENT">, string>} */
const VERBS = {
  STATUS: "Moved to",
  LABEL_ADDED: "Added the label",
  LABEL_REMOVED: "Removed the label",
  ASSIGNEE: "Assigned to",
  PULL_REQUEST: "Opened the pull request",
};

const LONGEST_ROW = 200;

/** @param {JobDetails} job */
export function writeBackList({ provider, writeBacks }) {
  const rows = writeBacks.flatMap((write) => [
    ...write.written.map((taken) => row(write, "SENT", describeWrite(taken))),
    ...(write.status === "SENT" ? [] : [row(write, write.status, WISHES[write.kind](write))]),
  ]);
  const opensPull = writeBacks.some(({ kind }) => kind === "OPEN_PULL_REQUEST");
  const title = `Written to ${providerTitle(provider)}${opensPull ? " and the repository" : ""}`;
  return rows.length > 0 && [h("h3", title), h("ol.write-backs", { "aria-label": title }, rows)];
}

/** @param {WriteBack} write */
export function deadLetterRow(write) {
  const { id, identifier, actor, kind, error, createdAt } = write;
  const wish = WISHES[kind](write);
  return h("li.card", { key: id, "data-key": identifier },
    h("span.card-key", h("span.clip", identifier)),
    itemLink("issue", identifier, { class: "card-title", id: `write-${id}` },
      h("span.clip", { dir: "auto" }, kind !== "COMMENT" && `${actor}: `, wish.length > LONGEST_ROW ? `${wish.slice(0, LONGEST_ROW)}…` : wish),
      h("span.aside", capitalize(error ?? ""))),
    h("span.card-time", relativeTime(createdAt)),
    writeButtons(write));
}

/** @param {Write} write */
function describeWrite({ kind, text }) {
  if (kind === "COMMENT") return text;
  if (!text && kind === "STATUS") return "Changed the status";
  return [`${VERBS[kind]} `, h("strong", text ?? "nobody")];
}

/** @param {WriteBack} write @param {WriteBackStatus} status @param {Child} what */
function row(write, status, what) {
  const [shape, tone, label] = WRITE_STATUSES[status];
  return h("li",
    icon(shape, { tone, label }),
    h("div",
      h("p.lines", { dir: "auto" }, what),
      status !== "SENT" && [h("p", { "data-tone": tone }, label, write.error && `: ${write.error}`), writeButtons(write)]),
    h("span.quiet", relativeTime(write.createdAt)));
}
