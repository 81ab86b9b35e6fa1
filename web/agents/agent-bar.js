// The bar says whether each agent can work, and what to run if it cannot.

/** @import { Agent } from "./activity.js" */
import { command } from "../api/workspace.js";
import { icon } from "../components/icons.js";
import { relativeTime, timeOfDay } from "../components/time.js";
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { urlWith } from "../shell/router.js";
import { pauseButton } from "./controls.js";
import { describeSpending } from "./spending.js";

/** @param {Agent[]} agents @param {string | null} chosen */
export function agentBar(agents, chosen) {
  const shown = agents.filter(({ name }) => !chosen || name.toLowerCase() === chosen.toLowerCase());
  return [
    h("div.toolbar",
      (agents.length > 1 || chosen) && h("nav.tabs", { "aria-label": "Agents" },
        [null, ...agents.map(({ name }) => name)].map((name) =>
          h("a", { href: urlWith({ agent: name, job: null }), "aria-current": name?.toLowerCase() === chosen?.toLowerCase() },
            name ?? "All"))),
      shown.map((agent) =>
        h("div.agent", { key: agent.name },
          icon("agent"),
          h("strong", { title: agent.accounts.join(", ") }, agent.name),
          agentStatus(agent),
          agent.dailySpending.costUsd !== null && h("span.quiet", `${describeSpending({ ...agent.dailySpending, unpricedRuns: 0 })} in 24 h`),
          pauseButton(agent)))),
    shown.map(notices),
  ];
}

export function noAgentView() {
  return h("div.empty", h("div.empty-body",
    h("h2", "Hand tickets to an agent"),
    h("p.quiet", "Assign a ticket to an agent in your tracker. A runner starts your command on it, and Laneway reports back on the ticket."),
    h("div.setup-example", h("h3", "Name the agent and each of its accounts"), h("pre", command("serve --agent Ryo=ryo@example.com --agent Ryo=github:ryo"))),
    h("div.setup-example", h("h3", "Start a runner"), h("pre", runCommand("Ryo")))));
}

/** @param {Agent} agent */
function agentStatus(agent) {
  /** @param {string} tone @param {import("../lib/dom.js").Child[]} text */
  const line = (tone, ...text) => h("span.inline.quiet", h("span.dot", { "data-tone": tone }), h("span", text));
  if (agent.paused) return line("warn", "Paused");
  if (agent.dailySpending.state === "SPENT") return line("warn", "Paused by its budget");
  if (!agent.runners.length) return line("quiet", "No runner", agent.lastSeenAt && [", last seen ", relativeTime(agent.lastSeenAt)]);
  if (agent.runners.every((runner) => runner.pausedUntil)) return line("warn", agent.runners.length > 1 ? "Runners paused" : "Runner paused");
  return line("good", agent.running ? "Working" : "Ready");
}

/** @param {Agent} agent */
function notices({ name, pending, runners, dailySpending: day }) {
  /** @param {import("../lib/dom.js").Child[]} text */
  const notice = (...text) => h("p.problem.runner-notice", icon("warning", { tone: "warn" }), h("span", text));
  return [
    pending > 0 && !runners.length && notice(`${name} has jobs and no runner. Start one: `, h("code", runCommand(name))),
    day.state !== "WITHIN" && notice(`In the last 24 hours ${name} has cost ${describeSpending(day)}. `,
      day.state === "SPENT" ? "It takes no job until older runs drop out, or you raise " : "It pauses at ", h("code", "agent_daily_budget"), "."),
    day.state === "WITHIN" && day.budgetUsd !== null && day.unpricedRuns > 0 &&
      notice(`${name}'s budget leaves out ${plural(day.unpricedRuns, "run")} of unknown cost.`),
    runners.map((runner) => runner.pausedUntil &&
      notice(`${name}'s runner `, h("code", runner.name), " is paused until ", timeOfDay(runner.pausedUntil), ". ", runner.pauseReason)),
  ];
}

/** @param {string} name */
function runCommand(name) {
  const word = /^[\w.-]+$/.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`;
  return command(`agent run --server ${location.origin} --name ${word} --workspace DIR -- COMMAND`);
}
