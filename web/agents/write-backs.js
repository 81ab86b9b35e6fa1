// The list shows what a job wrote to its ticket, and what it could not. Only what Linear accepted is ticked.

/** @import { WriteBackStatus, WriteKind } from "#graphql" */
/** @import { Child } from "../lib/dom.js" */
/** @import { Write, WriteBack } from "./activity.js" */
import { icon } from "../components/icons.js";
import { relativeTime } from "../components/time.js";
import { h } from "../lib/dom.js";

/** @type {Record<WriteBackStatus, [shape: string, tone: string, label: string]>} */
const STATUSES = {
  PENDING: ["queued", "info", "Not sent yet"],
  SENT: ["check", "good", "Sent"],
  DROPPED: ["cancelled", "quiet", "Dropped"],
  REFUSED: ["cross", "bad", "Refused"],
};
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
/** @type {Record<Exclude<WriteKind, "COMMENT">, string>} */
const VERBS = { STATUS: "Moved to", LABEL_ADDED: "Added the label", LABEL_REMOVED: "Removed the label" };

/** @param {WriteBack[]} writeBacks */
export function writeBackList(writeBacks) {
  const rows = writeBacks.flatMap(({ kind, status, text, error, createdAt, written }) => [
    ...written.map((write) => row("SENT", describeWrite(write), createdAt)),
    ...(status === "SENT" ? [] : [row(status, kind === "MOVE" ? MOVE_TEXTS[text] : text, createdAt, error)]),
  ]);
  return rows.length > 0 && [h("h3", "Written to Linear"), h("ol.write-backs", { "aria-label": "Written to Linear" }, rows)];
}

/** @param {Write} write */
function describeWrite({ kind, text }) {
  if (kind === "COMMENT") return text;
  return text ? [`${VERBS[kind]} `, h("strong", text)] : "Changed the status";
}

/** @param {WriteBackStatus} status @param {Child} what @param {string} at @param {string | null} [error] */
function row(status, what, at, error) {
  const [shape, tone, label] = STATUSES[status];
  return h("li",
    icon(shape, { tone, label }),
    h("div",
      h("p.lines", { dir: "auto" }, what),
      status !== "SENT" && h("p", { "data-tone": tone }, label, error && `: ${error}`)),
    h("span.quiet", relativeTime(at)));
}
