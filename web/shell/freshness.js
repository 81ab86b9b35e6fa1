// The header's button and its popover say whether what is on the screen can be trusted.

/** @import { Connection } from "../api/workspace.js" */
import { socketState } from "../api/socket.js";
import { connections, connectionTitle, workspace, workspaceError } from "../api/workspace.js";
import { popover } from "../components/controls.js";
import { isSerious, problemLine, problemsOf } from "../components/problems.js";
import { relativeTime } from "../components/time.js";
import { h } from "../lib/dom.js";
import { formatNumber, plural, sum } from "../lib/format.js";

export function freshness() {
  const { tone, text, headline } = currentStatus();
  const all = connections();
  return [
    h("button.plain.freshness", { popovertarget: "freshness" }, h("span.dot", { "data-tone": tone }), text),
    popover({ id: "freshness", label: "Freshness" },
      h("div.freshness-body", { tabindex: 0 },
        h("h2", headline),
        all.length > 0 && h("ul.connection-list", all.map(connectionLine)),
        workspace.value && !sum(all, "enabledScopes") && h("p.quiet", "No scope is enabled, so nothing is mirrored."),
        problemsOf(all).map(problemLine))),
  ];
}

/** Returns the first status that applies. "Live" comes last, since it claims that none of the others does. */
function currentStatus() {
  /** @param {string} tone @param {string} text @param {string} headline */
  const say = (tone, text, headline) => ({ tone, text, headline });
  if (socketState.value === "lost") return say("bad", "Reconnecting", "Not connected to Laneway");
  if (socketState.value === "connecting") return say("quiet", "Connecting", "Not connected to Laneway");
  if (workspaceError.value) return say("bad", "Not updating", "Laneway cannot read the board");
  if (!workspace.value) return say("quiet", "Connecting", "Waiting for Laneway's first answer");

  const all = connections();
  const serious = problemsOf(all).filter(isSerious);
  if (serious.length) return say(serious[0].severity === "ERROR" ? "bad" : "warn", plural(serious.length, "problem"), "Cards may be behind");
  const [enabled, starting] = [sum(all, "enabledScopes"), sum(all, "startingScopes")];
  if (starting) return say("info", `Syncing · ${formatNumber(enabled - starting)} of ${formatNumber(enabled)} read`, "Some scopes have not been read in full yet");
  if (all.some((each) => each.sweepOnly)) return say("info", "Live · no webhooks", "Some changes appear only at the next sweep");
  return say("good", "Live", "Changes appear as Laneway reads them");
}

/** @param {Connection} status */
function connectionLine(status) {
  const { provider, name, enabledScopes, startingScopes, sweeping, sweepOnly, lastSweepAt, lastDeliveryAt } = status;
  return h("li", { key: `${provider} ${name}` },
    h("div.spread",
      h("strong.clip", connectionTitle(status)),
      h("span.quiet", startingScopes > 0 && `${formatNumber(enabledScopes - startingScopes)} of `, plural(enabledScopes, "scope"), startingScopes > 0 && " read")),
    h("p.quiet",
      sweepOnly ? "No webhook secret" : lastDeliveryAt ? ["Last webhook ", relativeTime(lastDeliveryAt)] : "No webhook yet",
      sweeping ? " · sweeping now" : lastSweepAt && [" · swept ", relativeTime(lastSweepAt)]));
}
