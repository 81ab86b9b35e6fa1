// The tables under the graph list scopes, items set aside and deliveries.

/** @import { Scope } from "../components/scope-pages.js" */
/** @import { Child } from "../lib/dom.js" */
/** @import { Delivery, PageState, SetAside } from "./state.js" */
import { graphql } from "../api/graphql.js";
import { hasSeveralConnections, mayEdit } from "../api/workspace.js";
import { errorNote, table } from "../components/controls.js";
import { icon } from "../components/icons.js";
import { traceUrl } from "../components/item-link.js";
import { ownProblemLine } from "../components/problems.js";
import { relativeTime } from "../components/time.js";
import { mutate } from "../components/toast.js";
import { h } from "../lib/dom.js";
import { formatNumber, humanize } from "../lib/format.js";

const SWEEP = graphql(`mutation Sweep($provider: Provider, $repo: String, $full: Boolean!) {
  sweep(provider: $provider, repo: $repo, full: $full) { id }
}`);
const RETRY = graphql("mutation Retry($token: String) { retrySetAside(token: $token) }");
const ACTIONS = h("span.unseen", "Actions");
const SCOPE_COLUMNS = ["Scope", "Items", "Watermark", "Last sweep", "Next sweep", "Last audit", "Queue", "Budget", ACTIONS];

/** @param {PageState} state @param {() => void} refresh */
export function tables({ scopes, setAside, deliveries, ref }, refresh) {
  const retryAll = () => mutate(RETRY, {}, "Trying them all again").then(refresh);
  return h("div.pipeline-tables",
    part("Scopes", null, scopes.controls("Search the scopes"), errorNote(scopes.error), scopeTable(scopes, refresh)),
    part("Set aside", setAside.length > 1 && mayEdit() && h("button", { onclick: retryAll }, "Retry all"),
      setAside.length
        ? table("Set aside", ["Item", "Error", "Attempts", "Next try", ACTIONS], setAside.map((item) => setAsideRow(item, refresh)))
        : h("p.quiet", "Nothing. An item that cannot be translated or stored waits here, and is tried again.")),
    part(ref ? `Deliveries for ${ref}` : "Recent deliveries", null,
      deliveries.length
        ? table("Deliveries", ["Received", "Event", "Result", "Items", "Detail"], deliveries.map(deliveryRow))
        : h("p.quiet", "No webhook has arrived.")));
}

/** @param {string} title @param {Child} action @param {Child[]} children */
function part(title, action, ...children) {
  return h("section", { "aria-label": title }, h("div.spread", h("h2", title), action), children);
}

/** @param {PageState["scopes"]} scopes @param {() => void} refresh */
function scopeTable({ rows, noMatch }, refresh) {
  if (!rows) return null;
  if (!rows.length) return h("p.quiet", noMatch ?? ["None yet. ", h("a", { href: "/settings" }, "Add one in Settings"), "."]);
  return table("Scopes", SCOPE_COLUMNS, rows.map((scope) => [
    scopeRow(scope, refresh),
    scope.problems.length > 0 &&
      h("tr.own-problems", { key: `${scope.id} problems` }, h("td", { colspan: SCOPE_COLUMNS.length }, scope.problems.map(ownProblemLine))),
  ]));
}

/** @param {Scope} scope @param {() => void} refresh */
function scopeRow(scope, refresh) {
  const { provider, repo, enabled } = scope;
  /** @param {boolean} full */
  const sweep = (full) => mutate(SWEEP, { provider, repo, full }, `${full ? "Auditing" : "Sweeping"} ${repo}`).then(refresh);
  return h("tr", { key: scope.id },
    h("th", { scope: "row" }, repo, hasSeveralConnections(provider) && h("span.quiet", ` ${scope.connection}`)),
    h("td", formatNumber(enabled ? scope.items : scope.items + scope.archivedItems)),
    h("td", relativeTime(scope.watermark, "none")),
    h("td", scope.lastError
      ? h("span.inline", { title: scope.lastError }, icon("cross", { tone: "bad" }), "Failed")
      : relativeTime(scope.lastSweepAt)),
    h("td", !enabled ? h("span.quiet", "switched off") : scope.sweeping ? "running now" : relativeTime(scope.nextSweepAt, "due")),
    h("td", relativeTime(scope.lastAuditAt)),
    h("td", formatNumber(scope.pending)),
    h("td", budget(scope)),
    h("td.actions", enabled && mayEdit() && [
      h("button", { onclick: () => sweep(false), "aria-label": `Sweep ${repo}`, title: "Read what changed since the watermark" }, "Sweep"),
      h("button", { onclick: () => sweep(true), "aria-label": `Audit ${repo}`, title: "Sweep, and read every card again" }, "Audit"),
    ]));
}

/** @param {Scope} scope */
function budget({ budget, rateLimitedUntil }) {
  if (rateLimitedUntil) return h("span.inline", icon("warning", { tone: "warn" }), "Gate opens", relativeTime(rateLimitedUntil));
  if (!budget) return h("span.quiet", "not stated");
  return h("span.inline",
    h("span.track.gauge", h("span", { style: { "--start": 0, "--share": budget.remaining / (budget.limit || 1) } })),
    `${formatNumber(budget.remaining)} of ${formatNumber(budget.limit)}`);
}

/** @param {SetAside} item @param {() => void} refresh */
function setAsideRow({ token, key, error, attempts, retryAt }, refresh) {
  const retry = () => mutate(RETRY, { token }, `Trying ${key ?? "it"} again`).then(refresh);
  return h("tr", { key: token },
    h("th", { scope: "row" }, key ? h("a", { href: traceUrl(key) }, key) : token),
    h("td.prose", error),
    h("td", formatNumber(attempts)),
    h("td", relativeTime(retryAt)),
    h("td.actions", mayEdit() && h("button", { onclick: retry, "aria-label": `Retry ${key ?? token}` }, "Retry")));
}

/** @param {Delivery} delivery */
function deliveryRow({ id, at, event, result, detail, keys }) {
  const mark = result === "QUEUED" ? icon("check", { tone: "good" })
    : result === "IGNORED" ? icon("none", { tone: "quiet" })
    : icon("cross", { tone: "bad" });
  return h("tr", { key: id },
    h("td", relativeTime(at)),
    h("td", event),
    h("td", h("span.inline", mark, result === "QUEUED" ? "Accepted" : humanize(result))),
    h("td", h("span.keys", keys.map((key) => h("a", { href: traceUrl(key) }, key)))),
    h("td.prose.quiet", detail));
}
