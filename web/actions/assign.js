// An issue is assigned to a person, or given to an agent.

import { messageOf, request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { providerTitle } from "../api/workspace.js";
import { icon } from "../components/icons.js";
import { avatar } from "../components/indicators.js";
import { pick } from "../components/picker.js";
import { toast } from "../components/toast.js";
import { h } from "../lib/dom.js";
import { writableIssue } from "./target.js";
import { write } from "./writes.js";

const ASSIGNABLE = graphql(`query Assignable($ref: String!, $search: String!) {
  assignable(ref: $ref, search: $search) { people { name identity isViewer } agents }
}`);
const ASSIGN = graphql(`mutation AssignIssue($ref: String!, $person: String) {
  issue: assignIssue(ref: $ref, person: $person) { id writes { id status actorKey } }
}`);
const GIVE = graphql(`mutation GiveToAgent($ref: String!, $agent: String!) {
  issue: giveToAgent(ref: $ref, agent: $agent) { id writes { id status actorKey } }
}`);

/** @param {string} ref */
export async function chooseAssignee(ref) {
  const issue = await writableIssue(ref);
  if (!issue) return;
  const person = await pick({
    label: `Assign ${issue.key} in ${providerTitle(issue.provider)}`,
    placeholder: "A name, an address or an account",
    search: (search) => candidates(issue.id, search),
  });
  if (person !== undefined) await write(ASSIGN, { ref: issue.id, person });
}

/** @param {string} ref */
export async function chooseAgent(ref) {
  const issue = await writableIssue(ref);
  if (!issue) return;
  const agents = await request(ASSIGNABLE, { ref: issue.id, search: "" }).then(({ assignable }) => assignable.agents, messageOf);
  if (typeof agents === "string") return toast(agents, { failed: true });
  if (!agents.length) return toast(`No agent has an account in ${providerTitle(issue.provider)}.`, { failed: true });
  const agent = await pick({
    label: `Give ${issue.key} to an agent`,
    options: agents.map((name) => ({ title: name, value: name, mark: icon("agent") })),
  });
  if (agent) await write(GIVE, { ref: issue.id, agent });
}

/** @param {string} ref @param {string} search @returns {Promise<import("../components/picker.js").Option<string | null>[]>} */
async function candidates(ref, search) {
  const { people } = (await request(ASSIGNABLE, { ref, search })).assignable;
  const known = people.map(({ name, identity, isViewer }) => ({
    title: name,
    value: identity,
    mark: h("span.inline", { "aria-hidden": true }, avatar({ name })),
    hint: isViewer ? "You" : /^(github|gitlab|gitea):/.test(identity) && identity.replace(/^\w+:/, "@"),
  }));
  const nobody = ["nobody", "unassigned"].some((word) => word.startsWith(search.toLowerCase()));
  // Laneway knows only the accounts that it has seen on items and in teams.
  const typed = !known.length && /[:@]/.test(search);
  return [
    ...known,
    ...(typed ? [{ title: search, value: search, mark: icon("person"), hint: "As typed" }] : []),
    ...(nobody ? [{ title: "Nobody", value: null, mark: icon("cross") }] : []),
  ];
}
