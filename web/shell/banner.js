// The banner under the header shows problems that cannot wait for a click.

/** @import { Provider } from "#graphql" */
/** @import { ConnectionProblem } from "../components/problems.js" */
import { graphql } from "../api/graphql.js";
import { socketState } from "../api/socket.js";
import { connections, mayEdit, providerTitle, refreshWorkspace, workspaceError } from "../api/workspace.js";
import { icon } from "../components/icons.js";
import { isSerious, problemLine, problemsOf } from "../components/problems.js";
import { mutate } from "../components/toast.js";
import { h } from "../lib/dom.js";
import { formatNumber } from "../lib/format.js";

const TRY_NOW = graphql("mutation TryNow($provider: Provider!) { sweep(provider: $provider) { enabled } }");

export function banner() {
  const trouble = outage();
  return h("div.banner", { role: "status" },
    trouble ? h("p.problem", icon("warning", { tone: "warn" }), h("span", trouble)) : problems());
}

function outage() {
  if (socketState.value === "lost") return [h("strong", "Connection lost. "), "Reconnecting; the board will catch up by itself."];
  if (socketState.value !== "live" || !workspaceError.value) return null;
  return [h("strong", "Not updating: "), workspaceError.value.replace(/\.?$/, ". "), "Trying again; the board will catch up by itself."];
}

/** Notes alone raise no banner, but they are listed in one that is there. */
function problems() {
  const [mostSevere, ...others] = problemsOf(connections());
  return mostSevere && isSerious(mostSevere) && [
    row(mostSevere),
    others.length > 0 && h("details",
      h("summary", `${formatNumber(others.length)} more`),
      h("div.other-problems", { role: "group", "aria-label": "Other problems", tabindex: 0 }, others.map(row))),
  ];
}

/** @param {ConnectionProblem} problem */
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
  await mutate(TRY_NOW, { provider }, `Asked for another try at ${providerTitle(provider)}. The problem stays listed until one works.`);
  await refreshWorkspace();
}
