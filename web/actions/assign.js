// An issue is assigned to a person, or given to an agent.

/** @import { Target } from "./target.js" */
import { request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { icon } from "../components/icons.js";
import { avatar } from "../components/indicators.js";
import { pick } from "../components/picker.js";
import { h } from "../lib/dom.js";
import { write } from "./writes.js";

const ASSIGNABLE = graphql(`query Assignable($ref: String!, $search: String!) {
  assignable(ref: $ref, search: $search) { people { name identity email isViewer } agents }
}`);
const ASSIGN = graphql(`mutation AssignIssue($ref: String!, $person: String) {
  issue: assignIssue(ref: $ref, person: $person) { id writes { id status actorKey } }
}`);
const GIVE = graphql(`mutation GiveToAgent($ref: String!, $agent: String!) {
  issue: giveToAgent(ref: $ref, agent: $agent) { id writes { id status actorKey } }
}`);

/** @param {Target} issue */
export async function chooseAssignee({ id, key }) {
  const person = await pick({ label: `Assign ${key}`, placeholder: "A name, an address or an account", search: (search) => candidates(id, search) });
  if (person !== undefined) await write(ASSIGN, { ref: id, person }, `${key}: Not assigned`);
}

/** @param {Target} issue */
export async function chooseAgent({ id, key }) {
  const agent = await pick({
    label: `Give ${key} to an agent`,
    search: async (text) => {
      const { agents } = (await request(ASSIGNABLE, { ref: id, search: "" })).assignable;
      if (!agents.length) throw new Error("No agent has an account at its tracker.");
      return agents.filter((name) => name.toLowerCase().includes(text.toLowerCase())).map((name) => ({ title: name, value: name, mark: icon("agent") }));
    },
  });
  if (agent) await write(GIVE, { ref: id, agent }, `${key}: Not given to ${agent}`);
}

/** @param {string} ref @param {string} search @returns {Promise<import("../components/picker.js").Option<string | null>[]>} */
async function candidates(ref, search) {
  const { people } = (await request(ASSIGNABLE, { ref, search })).assignable;
  const known = people.map(({ name, identity, email, isViewer }) => ({
    title: name,
    value: identity,
    mark: h("span.inline", { "aria-hidden": true }, avatar({ name })),
    hint: isViewer ? "You" : email ?? identity,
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
