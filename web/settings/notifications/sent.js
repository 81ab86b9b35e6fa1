// These rows say what became of a rule's last notifications.

/** @import { Notification } from "./queries.js" */
import { icon } from "../../components/icons.js";
import { WRITE_STATUSES } from "../../components/indicators.js";
import { relativeTime } from "../../components/time.js";
import { h } from "../../lib/dom.js";
import { capitalize, formatNumber, plural } from "../../lib/format.js";
import { NOTICES } from "./kinds.js";

const SHOWN = 3;
const RESENDABLE = ["REFUSED", "DEAD_LETTER", "UNKNOWN"];

/** @param {Notification[]} notifications @param {(id: string) => void} resend */
export function sentList(notifications, resend) {
  if (!notifications.length) return h("p.box-note", "Nothing has been sent yet.");
  const list = (/** @type {Notification[]} */ some) => h("ol.sent", some.map((each) => row(each, resend)));
  const older = notifications.slice(SHOWN);
  const failed = older.filter(({ status }) => RESENDABLE.includes(status)).length;
  return h("div",
    list(notifications.slice(0, SHOWN)),
    older.length > 0 && h("details", h("summary.box-note", `${older.length} older`, failed > 0 && `, ${failed} of them not known to have arrived`), list(older)));
}

/** @param {Notification} notification @param {(id: string) => void} resend */
function row({ id, type, status, error, failures, createdAt, dueAt, counts }, resend) {
  const [shape, tone, label] = WRITE_STATUSES[status];
  const told = counts.map(({ kind, count }) => (count > 1 ? `${NOTICES[kind]} (${formatNumber(count)})` : NOTICES[kind])).join(" · ");
  const isRetried = status === "PENDING" && failures > 0;
  return h("li.box-row", { key: id },
    h("span.inline.outcome", icon(shape, { tone: isRetried ? "warn" : tone }), type === "TEST" && status === "DEAD_LETTER" ? "Failed" : label),
    h("div.grow",
      h("p", type === "TEST" ? "A test" : [type === "DIGEST" && "Digest: ", told]),
      error && status !== "SENT" && h("p.quiet", `${capitalize(error)}.`,
        isRetried && [` It has failed ${plural(failures, "time")}; the next try is `, relativeTime(dueAt), "."])),
    RESENDABLE.includes(status) && type !== "TEST" && h("button.small", { onclick: () => resend(id) }, "Send again"),
    h("span.quiet", relativeTime(createdAt)));
}
