// Under the header, for what cannot wait for a click.

/** @import { Provider } from "#graphql" */
/** @import { PlacedProblem } from "../parts/problems.js" */
import { graphql } from "../api/graphql.js";
import { connection } from "../api/socket.js";
import { connections, mayEdit, providerTitle, refreshWorkspace, unreadable } from "../api/workspace.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { icon } from "../parts/icons.js";
import { isGrave, problemLine, problemsOf } from "../parts/problems.js";
import { perform } from "../parts/toast.js";

const TRY_NOW = graphql("mutation TryNow($provider: Provider!) { sweep(provider: $provider) { enabled } }");

export function banner() {
  const trouble = outage();
  return h("div.banner", { role: "status" },
    trouble ? h("p.problem", icon("warning", { tone: "warn" }), h("span", trouble)) : problems());
}

function outage() {
  if (connection.value === "lost") return [h("strong", "Connection lost. "), "Reconnecting; the board will catch up by itself."];
  if (connection.value !== "live" || !unreadable.value) return null;
  return [h("strong", "Not updating: "), unreadable.value.replace(/\.?$/, ". "), "Trying again; the board will catch up by itself."];
}

/** Notes alone raise no banner, but they are listed in one that is there. */
function problems() {
  const [gravest, ...others] = problemsOf(connections());
  return gravest && isGrave(gravest) && [
    row(gravest),
    others.length > 0 && h("details",
      h("summary", `${count(others.length)} more`),
      h("div.other-problems", { role: "group", "aria-label": "Other problems", tabindex: 0 }, others.map(row))),
  ];
}

/** @param {PlacedProblem} problem */
function row(problem) {
  const { provider } = problem.connection;
  return h("div.banner-row",
    problemLine(problem),
    h("div.banner-actions",
      problem.retryable && mayEdit() && h("button.small", { onclick: () => tryNow(provider) }, "Try now"),
      h("a", { href: `/pipeline?provider=${provider.toLowerCase()}` }, "Details")));
}

/** The mutation only makes the work due, so its answer says nothing of how that goes. @param {Provider} provider */
async function tryNow(provider) {
  await perform(TRY_NOW, { provider }, `Asked for another try at ${providerTitle(provider)}. The problem stays listed until one works.`);
  await refreshWorkspace();
}
