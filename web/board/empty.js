// A view with no card says why, and what would fill it.

/** @import { ItemFilter } from "#graphql" */
/** @import { ProviderSetup } from "../api/workspace.js" */
/** @import { Child } from "../lib/dom.js" */
/** @import { Board } from "./boards.js" */
/** @import { SearchedItem } from "./filters/searched-item.js" */
/** @import { IssueCounts } from "./queries.js" */
import { command, connections, workspace } from "../api/workspace.js";
import { isSerious, problemLine, problemsOf } from "../components/problems.js";
import { h } from "../lib/dom.js";
import { plural, sum } from "../lib/format.js";
import { urlWith } from "../shell/router.js";
import { NO_FILTERS } from "./filters/facets.js";

/** @param {Board} board @param {ItemFilter} filter @param {IssueCounts | undefined} counts @param {SearchedItem | null} searched */
export function emptyView(board, filter, counts, searched) {
  if (!workspace.value) return null;
  const { providers } = workspace.value.setup;
  const connected = providers.filter((provider) => provider.connected);
  if (!sum(connections(), "enabledScopes")) return connected.length ? noScope(connected) : noProvider(providers);

  const waiting = board.lanes.includes("DONE") && counts ? counts.todo + counts.backlog : 0;
  const backlog = waiting > 0 &&
    h("a.button", { href: `/backlog${location.search}` }, `${plural(waiting, "issue")} in the backlog`);
  if (Object.keys(filter).length) {
    return notice("Nothing here matches.", searched && h("p.quiet", { role: "status" }, searched.describeLocation()), h("p.inline",
      searched?.link(),
      backlog,
      h("a.button", { href: urlWith(NO_FILTERS) }, "Clear the filters")));
  }
  if (connections().some((each) => each.lastSweepAt)) return notice(board.empty, backlog);

  const problems = problemsOf(connections()).filter(isSerious);
  if (!problems.length) return notice("Reading for the first time…", h("p.quiet", "Cards appear here as they arrive."));
  return notice("Nothing could be read yet.",
    problems.map(problemLine),
    h("p.quiet", h("code", command("doctor")), " checks every credential and scope."));
}

/** @param {ProviderSetup[]} providers */
function noProvider(providers) {
  return notice("Connect a provider",
    h("p.quiet", "Laneway has no credential yet. Set one, and start it again with what to mirror."),
    providers.map((provider) => setupExample(provider, ["Set ", h("code", provider.missing), ", then run:"])),
    h("p.quiet", "To look around first, run ", h("code", command("demo")), "."));
}

/** @param {ProviderSetup[]} providers */
function noScope(providers) {
  return notice("Choose what to mirror",
    h("p.quiet", "No scope is enabled. ", h("a", { href: "/settings" }, "Add one in Settings"), ", or name it at start."),
    providers.map((provider) => setupExample(provider, `Connected. To mirror a ${provider.scopeNoun}:`)));
}

/** @param {ProviderSetup} provider @param {Child} advice */
function setupExample({ title, scopeFlag, scopeExample }, advice) {
  return h("div.setup-example", h("h3", title), h("p.quiet", advice), h("pre", command(`serve ${scopeFlag} ${scopeExample}`)));
}

/** @param {string} title @param {Child[]} children */
function notice(title, ...children) {
  // It can be taller than the window, and a keyboard scrolls only what takes the focus.
  return h("div.empty", { tabindex: 0, role: "region", "aria-label": title }, h("div.empty-body", h("h2", title), children));
}
