// The graph shows the pipeline that runs, with its totals or with one run laid over it.

/** @import { Connection } from "../api/workspace.js" */
/** @import { Child } from "../lib/dom.js" */
/** @import { PageState, PipelineNode, Run, Step } from "./state.js" */
import { icon } from "../components/icons.js";
import { relativeTime } from "../components/time.js";
import { h } from "../lib/dom.js";
import { duration, formatNumber, humanize, plural, sum } from "../lib/format.js";
import { urlWith } from "../shell/router.js";
import { layOut, NODE } from "./layout.js";

/** The drawing shrinks to this scale before it scrolls. */
const MIN_SCALE = 0.54;

/**
 * A feed's `failing` counts its failures that still stand, however old their runs are.
 * @type {Record<string, {shape: string, status: (state: PageState) => Child, failing?: (state: PageState) => number}>}
 */
const FEEDS = {
  WEBHOOK: {
    shape: "bolt",
    status: ({ connections }) => connections.length && connections.every((each) => each.sweepOnly)
      ? "no secret set"
      : `${formatNumber(sum(connections, "pending"))} in the queue`,
  },
  SWEEP: {
    shape: "refresh",
    failing: ({ connections }) => connections.reduce((total, each) => total + failingScopes(each), 0),
    status: ({ connections }) => connections.some((each) => each.sweeping) ? "running now" : last(connections.map((each) => each.lastSweepAt)),
  },
  AUDIT: {
    shape: "list",
    // Only scopes know when they were audited, and one page of them cannot speak for the rest.
    status: ({ scopes }) => scopes.hasAllScopes ? last(scopes.rows?.map((scope) => scope.lastAuditAt) ?? []) : "see each scope",
  },
};

/** An error of the whole connection counts every scope, some of which may have their own too. @param {Connection} connection */
function failingScopes({ problems, enabledScopes }) {
  return Math.min(enabledScopes, sum(problems.filter((each) => each.severity === "ERROR" && each.retryable), "scopeCount"));
}

/** @param {PageState} state */
export function graph(state) {
  const { pipeline, steps, run } = state;
  const feeds = Object.keys(FEEDS);
  const names = new Set(pipeline.nodes.map((node) => node.name));
  const { slots, edges, width, height, transactionTop } = layOut([
    ...feeds.map((name) => ({ name, needs: [] })),
    ...pipeline.nodes.map((node) => (node.needs.some((need) => names.has(need)) ? node : { ...node, needs: feeds })),
  ]);

  /** @param {string} name */
  function place(name) {
    const { x, y } = slots.get(name) ?? { x: 0, y: 0 };
    const share = (/** @type {number} */ pixels) => `${(100 * pixels) / width}%`;
    return { left: share(x - NODE.width / 2), width: share(NODE.width), top: `${y}px`, height: `${NODE.height}px` };
  }
  const reached = (/** @type {string} */ name) => name === run?.feed || Boolean(steps?.has(name));

  const size = { height: `${height}px`, "max-width": `${width}px`, "min-width": `${width * MIN_SCALE}px` };
  return h("section.canvas", { "aria-label": `${pipeline.title}'s graph` },
    h("div.canvas-scroll", { key: pipeline.name, created: centre },
      h("div.graph", { style: size },
        transactionTop !== null && h("div.transaction", { style: { top: `${transactionTop}px` } }, "One transaction"),
        h("svg.edges", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", "aria-hidden": true },
          edges.map(({ from, to, path }) => h("path", { d: path, class: reached(from) && reached(to) && "taken" }))),
        feeds.map((name) => feed(name, state, place(name))),
        pipeline.nodes.map((each) => node(each, state, place(each.name))))),
    h("p.legend",
      h("span.inline", h("span.swatch.own"), `${pipeline.title}'s own`),
      h("span.inline", h("span.swatch"), "Shared"),
      h("span.legend-end", steps ? (run ? "Showing one run" : "Showing a dry run") : "Items in → out, and mean time, over the stored runs")));
}

/** @param {string} name @param {PageState} state @param {Record<string, string>} style */
function feed(name, state, style) {
  const { steps, run } = state;
  const { shape, status, failing } = FEEDS[name];
  const failures = (!steps && failing?.(state)) || 0;
  return h("div.node.feed", {
    style,
    class: failures > 0 && "failing",
    "data-status": steps && (name === run?.feed ? "ran" : "skipped"),
  },
    h("span.node-name", icon(shape), humanize(name)),
    h("span.node-figures",
      failures ? h("span.node-errors", `fails in ${plural(failures, "scope")}`) : h("span.clip", status(state))));
}

/** @param {PipelineNode} node @param {PageState} state @param {Record<string, string>} style */
function node({ name, shared, stats, description }, state, style) {
  const step = state.steps?.get(name);
  const status = state.steps && (step ? (step.error ? "failed" : "ran") : "skipped");
  const chosen = state.node?.name === name;
  return h("a.node", {
    key: name,
    href: urlWith({ node: chosen ? null : name }),
    class: !shared && "own",
    title: description,
    style,
    "data-node": name,
    "data-status": status,
    "aria-current": chosen,
  },
    h("span.node-name",
      h("span.clip", name),
      h("span.unseen", shared ? "shared" : "the provider's own"),
      status === "ran" && icon("check", { tone: "good", label: "Ran" }),
      status === "failed" && icon("cross", { tone: "bad", label: "Failed" }),
      !status && stats.errors > 0 && h("span.node-errors", plural(stats.errors, "error"))),
    h("span.node-figures",
      status === "skipped" ? (state.isOfOtherGraph ? "not recorded" : state.dryRun ? "not run" : "not reached")
      : step ? figures(step)
      : stats.runs ? figures({ ...stats, milliseconds: stats.meanMilliseconds })
      : "no runs yet"));
}

/** @param {Step | Pick<Run["steps"][number], "itemsIn" | "itemsOut" | "milliseconds">} step */
function figures(step) {
  return [
    "itemsIn" in step && h("span.clip", `${formatNumber(step.itemsIn)} → ${formatNumber(step.itemsOut)}`),
    h("span", duration(step.milliseconds)),
  ];
}

/** @param {(string | null)[]} times */
function last(times) {
  return relativeTime(times.filter(Boolean).sort().at(-1), "not yet run");
}

/** @param {Element} scroller */
function centre(scroller) {
  queueMicrotask(() => scroller.scrollTo({ left: (scroller.scrollWidth - scroller.clientWidth) / 2 }));
}
