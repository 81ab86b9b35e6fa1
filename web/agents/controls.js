// These buttons run mutations. The view gets the result from its subscription, like any other change.

/** @import { Agent, JobDetails, WriteBack } from "./activity.js" */
import { messageOf, request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { mayEdit, mayWork, workspace } from "../api/workspace.js";
import { icon } from "../components/icons.js";
import { mutate, toast } from "../components/toast.js";
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { navigate, urlWith } from "../shell/router.js";

const PAUSE = graphql("mutation Pause($agent: String) { agents: pauseDispatch(agent: $agent) { name } }");
const RESUME = graphql("mutation Resume($agent: String) { agents: resumeDispatch(agent: $agent) { name } }");
const CANCEL = graphql("mutation Cancel($id: ID!) { cancelJob(id: $id) { id } }");
const REQUEUE = graphql("mutation Requeue($id: ID!) { requeueJob(id: $id) { id } }");
const RETRY = graphql("mutation RetryWrite($id: ID!) { retryWrite(id: $id) { id } }");
const RETRY_ALL = graphql("mutation RetryDeadLetters { retryDeadLetters { id } }");
const DISCARD = graphql("mutation DiscardWrite($id: ID!) { discardWrite(id: $id) { id } }");
const ENQUEUE = graphql(`mutation Enqueue($refs: [String!], $all: Boolean!, $agent: String) {
  enqueueJobs(refs: $refs, all: $all, agent: $agent) { identifier why job { id } }
}`);

/** @param {Agent} agent */
export function pauseButton({ name, paused }) {
  const [verb, shape, done] = paused ? ["Resume", "play", "takes jobs again"] : ["Pause", "pause", "takes no new job"];
  const onclick = () => mutate(paused ? RESUME : PAUSE, { agent: name }, `${name} ${done}`);
  return mayEdit() && h("button", { onclick, "aria-label": `${verb} ${name}` }, icon(shape), verb);
}

/** @param {JobDetails} job */
export function jobButtons({ id, identifier, status, phase, notBefore, requeueRefusal }) {
  if (!mayWork()) return null;
  async function cancel() {
    navigate(urlWith({ job: id }), { replace: true });
    await mutate(CANCEL, { id }, `Cancelled the job for ${identifier}`);
  }
  const requeue = () => request(REQUEUE, { id }).then(({ requeueJob }) => {
    toast(`Queued ${identifier}`);
    navigate(urlWith({ job: requeueJob.id }), { replace: true });
  }, showError);
  const open = status === "PENDING" || status === "RUNNING";
  // The keys hold the job's id, so that a press that began on one job cannot end on the next.
  return [
    !requeueRefusal && !open && h("button", { key: `requeue ${id}`, onclick: requeue }, icon("refresh"), "Requeue"),
    !requeueRefusal && phase === "WAITING" && notBefore && h("button", { key: `now ${id}`, onclick: requeue }, icon("play"), "Run now"),
    open && h("button", { key: `cancel ${id}`, onclick: cancel, disabled: phase === "STOPPING" }, "Cancel job"),
  ];
}

/** @param {WriteBack} write */
export function writeButtons({ id, identifier, status, retryRefusal }) {
  const retry = () => mutate(RETRY, { id }, `Sending the write to ${identifier} again`);
  const discard = () => mutate(DISCARD, { id }, `Discarded the write to ${identifier}`);
  return mayEdit() && [
    !retryRefusal && h("button.small", { key: `retry ${id}`, onclick: retry }, "Retry"),
    status === "DEAD_LETTER" && h("button.small", { key: `discard ${id}`, onclick: discard }, "Discard"),
  ];
}

export function retryAllButton() {
  const onclick = () => request(RETRY_ALL, {}).then(
    ({ retryDeadLetters }) => toast(`Sending ${plural(retryDeadLetters.length, "write")} again`), showError);
  return mayEdit() && h("button.small", { onclick }, "Retry all");
}

/** Without a key, the button queues every ticket that may run. @param {string | null} agent @param {string} [key] */
export function enqueueButton(agent, key) {
  const onclick = () => request(ENQUEUE, { agent, refs: key ? [key] : undefined, all: !key }).then(({ enqueueJobs: results }) => {
    const queued = results.filter((result) => result.job);
    if (queued.length || !results.length) toast(`Queued ${key ?? plural(queued.length, "ticket")}`);
    else toast(`${results[0].identifier}: ${results[0].why}`, { failed: true });
  }, showError);
  return workspace.value && workspace.value.setup.role !== "READ" &&
    h("button.small", { onclick, "aria-label": `Queue ${key ?? "all"}` }, key ? "Queue" : "Queue all");
}

/** @param {unknown} error */
function showError(error) {
  toast(messageOf(error), { failed: true });
}
