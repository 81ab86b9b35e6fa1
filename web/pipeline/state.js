// The pipeline page's state is made from the server's data and the URL's choices.

/** @import { ResultOf } from "../api/graphql.js" */
/** @import { Connection } from "../api/workspace.js" */
/** @import { ScopePages } from "../components/scope-pages.js" */
import { request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { connections } from "../api/workspace.js";

const RUN = `fragment Run on Run {
  id provider feed repo startedAt items keys milliseconds error
  steps { node itemsIn itemsOut milliseconds error }
}`;

const PIPELINES = graphql(`query Pipelines($ref: String!, $traced: Boolean!) {
  pipelines {
    name provider title connected unknownStates { repo name type items }
    nodes {
      name description needs shared writes
      stats { runs itemsIn itemsOut meanMilliseconds errors lastError }
    }
  }
  touched: runs(ref: $ref, first: 1) @include(if: $traced) { provider }
}`);

const ACTIVITY = graphql(`query PipelineActivity($provider: Provider!, $ref: String) {
  runs(provider: $provider, ref: $ref) { ...Run }
  failures: runs(provider: $provider, ref: $ref, failed: true) { ...Run }
  deliveries(provider: $provider, ref: $ref, first: 20) { id at event result detail keys }
  setAside { token key provider error attempts retryAt }
} ${RUN}`);

export const DRY_RUN = graphql(`mutation DryRun($ref: String!) {
  dryRun(ref: $ref) { provider error absence steps { node milliseconds error input output } }
}`);

/**
 * @typedef {ResultOf<typeof PIPELINES>["pipelines"][number]} Pipeline
 * @typedef {Pipeline["nodes"][number]} PipelineNode
 * @typedef {import("#graphql").RunFragment} Run
 * @typedef {ResultOf<typeof DRY_RUN>["dryRun"]} DryRun
 * @typedef {(Run | DryRun)["steps"][number]} Step A run's step has counts, and a dry run's has the values themselves.
 * @typedef {ResultOf<typeof ACTIVITY>["deliveries"][number]} Delivery
 * @typedef {ResultOf<typeof ACTIVITY>["setAside"][number]} SetAside
 */

/**
 * @typedef {object} PipelineData
 * @property {Pipeline[]} pipelines
 * @property {Pipeline} pipeline
 * @property {string | null} ref This key is being traced.
 * @property {Run[]} runs
 * @property {Run[]} failures
 * @property {Delivery[]} deliveries
 * @property {SetAside[]} setAside
 *
 * @typedef {object} Choices
 * @property {Connection[]} connections
 * @property {ScopePages} scopes
 * @property {Run | undefined} run
 * @property {DryRun | undefined} dryRun
 * @property {Map<string, Step> | undefined} steps These are the steps of `run` or else `dryRun`, by node.
 * @property {boolean} isOfOtherGraph A release with other nodes stored `run`, so a step that it lacks may have been done.
 * @property {PipelineNode | undefined} node
 *
 * @typedef {PipelineData & Choices} PageState
 */

/**
 * Without a provider, it takes the one that last read `ref`, or else the first that is connected.
 * @param {string | undefined} provider @param {string | null} ref @returns {Promise<PipelineData>}
 */
export async function readPipelineData(provider, ref) {
  const { pipelines, touched } = await request(PIPELINES, { ref: ref ?? "", traced: Boolean(ref) });
  const wanted = provider ?? touched?.[0]?.provider;
  const pipeline = pipelines.find((each) => each.provider === wanted)
    ?? pipelines.find((each) => each.connected)
    ?? pipelines[0];
  return { pipelines, pipeline, ref, ...(await request(ACTIVITY, { provider: pipeline.provider, ref })) };
}

/**
 * @param {PipelineData} data @param {ScopePages} scopes @param {URLSearchParams} params
 * @param {PageState | undefined} before It keeps a chosen run that newer ones have pushed off the list.
 * @param {DryRun | undefined} dryRun @returns {PageState}
 */
export function pageStateOf(data, scopes, params, before, dryRun) {
  const { pipeline } = data;
  const run = [...data.runs, ...data.failures, before?.run].find((each) => each?.id === params.get("run"));
  const shownDryRun = !run && dryRun?.provider === pipeline.provider ? dryRun : undefined;
  const steps = (run ?? shownDryRun)?.steps;
  return {
    ...data,
    connections: connections(pipeline.provider),
    scopes,
    setAside: data.setAside.filter((item) => item.provider === pipeline.provider),
    run,
    dryRun: shownDryRun,
    steps: steps && new Map(steps.map((step) => [step.node, step])),
    isOfOtherGraph: Boolean(run?.steps.some((step, place) => step.node !== pipeline.nodes[place]?.name)),
    node: pipeline.nodes.find((node) => node.name === params.get("node")),
  };
}
