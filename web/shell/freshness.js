// Whether what is on the screen can be trusted: the header's button and its popover.

/** @import { Connection } from "../api/workspace.js" */
import { connection } from "../api/socket.js";
import { connections, connectionTitle, unreadable, workspace } from "../api/workspace.js";
import { h } from "../lib/dom.js";
import { count, plural, sum } from "../lib/format.js";
import { popover } from "../parts/controls.js";
import { isGrave, problemLine, problemsOf } from "../parts/problems.js";
import { when } from "../parts/time.js";

export function freshness() {
  const { tone, text, headline } = verdict();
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

/** The first that applies. "Live" comes last, since it claims that none of the others does. */
function verdict() {
  /** @param {string} tone @param {string} text @param {string} headline */
  const say = (tone, text, headline) => ({ tone, text, headline });
  if (connection.value === "lost") return say("bad", "Reconnecting", "Not connected to Laneway");
  if (connection.value === "connecting") return say("quiet", "Connecting", "Not connected to Laneway");
  if (unreadable.value) return say("bad", "Not updating", "Laneway cannot read the board");
  if (!workspace.value) return say("quiet", "Connecting", "Waiting for Laneway's first answer");

  const all = connections();
  const grave = problemsOf(all).filter(isGrave);
  if (grave.length) return say(grave[0].severity === "ERROR" ? "bad" : "warn", plural(grave.length, "problem"), "Cards may be behind");
  const [enabled, starting] = [sum(all, "enabledScopes"), sum(all, "startingScopes")];
  if (starting) return say("info", `Syncing · ${count(enabled - starting)} of ${count(enabled)} read`, "Some scopes have not been read in full yet");
  if (all.some((each) => each.sweepOnly)) return say("info", "Live · no webhooks", "Some changes appear only at the next sweep");
  return say("good", "Live", "Changes appear as Laneway reads them");
}

/** @param {Connection} status */
function connectionLine(status) {
  const { provider, name, enabledScopes, startingScopes, sweeping, sweepOnly, lastSweepAt, lastDeliveryAt } = status;
  return h("li", { key: `${provider} ${name}` },
    h("div.spread",
      h("strong.clip", connectionTitle(status)),
      h("span.quiet", startingScopes > 0 && `${count(enabledScopes - startingScopes)} of `, plural(enabledScopes, "scope"), startingScopes > 0 && " read")),
    h("p.quiet",
      sweepOnly ? "No webhook secret" : lastDeliveryAt ? ["Last webhook ", when(lastDeliveryAt)] : "No webhook yet",
      sweeping ? " · sweeping now" : lastSweepAt && [" · swept ", when(lastSweepAt)]));
}
