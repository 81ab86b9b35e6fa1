// The pane beside the graph shows a node, a run, a dry run, or the pipeline as a whole.

/** @import { Child } from "../lib/dom.js" */
/** @import { DryRun, PageState, PipelineNode, Run, Step } from "./state.js" */
import { definitionList, errorNote } from "../components/controls.js";
import { icon } from "../components/icons.js";
import { itemLink, traceUrl } from "../components/item-link.js";
import { problemLine, problemsOf } from "../components/problems.js";
import { relativeTime } from "../components/time.js";
import { h } from "../lib/dom.js";
import { duration, formatNumber, humanize, plural } from "../lib/format.js";
import { route, urlWith } from "../shell/router.js";
import { outcomeIcon } from "./runs.js";
import { valueTree } from "./value-tree.js";

/** @param {PageState} state */
export function inspector(state) {
  const { node, run, dryRun, pipeline, ref } = state;
  const whole = run ? `${humanize(run.feed)} run` : dryRun ? `Dry run of ${ref}` : `${pipeline.title} pipeline`;
  const back = node ? urlWith({ node: null }) : run && urlWith({ run: null });
  const body = node ? ofNode(node, state) : run ? ofRun(run) : dryRun ? ofDryRun(state) : overview(state);
  return h("section.inspector", { "aria-label": "Details" },
    h("div.pane-head",
      h("h2.clip", node ? [h("a.quiet", { href: back }, whole), h("span.quiet", " / "), node.name] : whole),
      back && h("a.button.plain", { href: back, "aria-label": "Close the details" }, icon("cross"))),
    h("div.pane-body.padded", { key: `${run?.id} ${node?.name}`, tabindex: 0, created: node && reveal }, body));
}

/** On a narrow screen the details are below the whole graph. @param {Element} details */
function reveal(details) {
  queueMicrotask(() => details.parentElement?.scrollIntoView({ block: "nearest" }));
}

/** @param {PageState} state */
function overview({ pipeline, ref, connections }) {
  const steps = pipeline.nodes.map(({ name, stats }) =>
    ({ node: name, milliseconds: stats.meanMilliseconds, error: null }));
  return [
    route.value.params.has("run") && errorNote("That run is not among the recent ones."),
    !pipeline.connected && h("p", `${pipeline.title} is not connected. `, h("a", { href: "/settings" }, "See what it needs"), "."),
    problemsOf(connections).map(problemLine),
    ref && h("p", itemLink("issue", ref, {}, `Why is ${ref} where it is?`)),
    h("p.quiet", "Every feed runs this one graph. Choose a run or a node, or trace a key to see what goes into each node and what comes out."),
    pipeline.nodes.some((node) => node.stats.runs) && [h("h3", "Mean time"), waterfall(steps)],
    pipeline.unknownStates.length > 0 && [
      h("h3", "States of unknown type"),
      pipeline.unknownStates.map(({ repo, name, type, items }) =>
        h("p", h("strong", name), ` in ${repo} has the type `, h("code", type), ` (${plural(items, "item")}).`)),
      h("p.quiet", "They move no card. ", h("a", { href: "/settings" }, "Add a status rule"), " to give each a lane."),
    ],
  ];
}

/** @param {Run} run */
function ofRun(run) {
  return [
    errorNote(run.error),
    definitionList([
      ["Result", h("span.inline", outcomeIcon(run), run.error ? "Failed" : "Committed")],
      ["Scope", run.repo],
      ["Started", relativeTime(run.startedAt)],
      ["Took", duration(run.milliseconds)],
    ]),
    h("h3", "Steps"),
    waterfall(run.steps),
    run.keys.length > 0 && [
      h("h3", plural(run.items, "item")),
      h("p.keys",
        run.keys.map((key) => h("a.chip", { href: traceUrl(key), title: `Trace ${key}` }, key)),
        run.items > run.keys.length && h("span.quiet", `and ${formatNumber(run.items - run.keys.length)} more`)),
    ],
  ];
}

/** @param {PageState} state */
function ofDryRun({ dryRun, ref }) {
  return [
    errorNote(dryRun?.error),
    dryRun?.absence && h("p.problem", icon("warning", { tone: "warn" }), h("span", dryRun.absence)),
    h("p.quiet", dryRun && outcomeOf(dryRun), " Choose a step to see its values."),
    h("h3", "Steps"),
    waterfall(dryRun?.steps ?? []),
    ref && h("p", itemLink("issue", ref, {}, `Why is ${ref} where it is?`)),
  ];
}

/** @param {DryRun} dryRun */
function outcomeOf({ absence, error, steps }) {
  if (absence) return "So there was nothing to run.";
  const failed = steps.find((step) => step.error);
  if (failed) return `It got no further than ${failed.node}, and nothing was stored.`;
  return error ? "The run failed, and nothing was stored." : "It was read just now, run through every node before acknowledge, and rolled back.";
}

/** @param {PipelineNode} node @param {PageState} state */
function ofNode({ name, description, shared, writes, needs, stats }, { pipeline, pipelines, steps, isOfOtherGraph, dryRun }) {
  const step = steps?.get(name);
  const names = pipeline.nodes.map((each) => each.name);
  const users = pipelines.filter(({ nodes }) => nodes.some((each) => each.name === name));
  const next = pipeline.nodes.filter((each) => each.needs.includes(name)).map((each) => each.name);
  return [
    errorNote(step?.error),
    h("p", description),
    definitionList([
      ["Kind", `${shared ? "Shared" : `${pipeline.title}'s own`}${writes ? ", in the transaction" : ""}`],
      ["Used by", shared && users.map((each) => each.title).join(", ")],
      ["Takes from", needs.filter((need) => names.includes(need)).map(nodeLink)],
      ["Gives to", next.map(nodeLink)],
    ]),
    steps && (step ? ofStep(step) : h("p.quiet", isOfOtherGraph ? "This run has no record of it." : dryRun ? "The dry run ended before it." : "This run stopped before it.")),
    h("h3", "Over the stored runs"),
    definitionList([
      ["Runs", formatNumber(stats.runs)],
      ["Items", `${formatNumber(stats.itemsIn)} in, ${formatNumber(stats.itemsOut)} out`],
      ["Mean time", stats.runs > 0 && duration(stats.meanMilliseconds)],
      ["Errors", stats.errors ? h("a", { href: urlWith({ failed: "1" }) }, formatNumber(stats.errors)) : 0],
      ["Last error", stats.lastError !== step?.error && stats.lastError],
    ]),
  ];
}

/** @param {Step} step @returns {Child} */
function ofStep(step) {
  if ("output" in step) return [valueTree("Output", step.output), valueTree("Input", step.input)];
  const { itemsIn, itemsOut, milliseconds } = step;
  return [
    h("h3", "In this run"),
    definitionList([["Items", `${formatNumber(itemsIn)} in, ${formatNumber(itemsOut)} out`], ["Took", duration(milliseconds)]]),
  ];
}

/** @param {string} name */
function nodeLink(name) {
  return h("a.chip", { href: urlWith({ node: name }) }, name);
}

/** @param {Pick<Step, "node" | "milliseconds" | "error">[]} steps */
function waterfall(steps) {
  const total = steps.reduce((sum, step) => sum + step.milliseconds, 0) || 1;
  let elapsed = 0;
  return h("ol.waterfall", steps.map(({ node, milliseconds, error }) => {
    const style = { "--start": elapsed / total, "--share": milliseconds / total };
    elapsed += milliseconds;
    return h("li",
      h("a", { href: urlWith({ node }), class: error && "failed" },
        h("span.inline", h("span.clip", node), error && icon("cross", { tone: "bad", label: "Failed" })),
        h("span.track", h("span", { style })),
        h("span.quiet", duration(milliseconds))));
  }));
}
