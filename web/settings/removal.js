// A scope is removed at once if that deletes nothing else, and otherwise after a confirmation.

/** @import { ResultOf, VariablesOf } from "../api/graphql.js" */
/** @import { Scope } from "../components/scope-pages.js" */
import { messageOf, request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { refreshWorkspace } from "../api/workspace.js";
import { errorNote } from "../components/controls.js";
import { toast } from "../components/toast.js";
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { stillMirrored } from "./scope-switch.js";

const PREVIEW = graphql(`query ScopeRemoval($id: ID!) {
  scopeRemoval(id: $id) { enabled scopesUnder items localMoves links jobs openJobs }
}`);
const REMOVE = graphql(`mutation RemoveScope($id: ID!, $withItems: Boolean!, $atMost: ScopeLosses) {
  removeScope(id: $id, withItems: $withItems, atMost: $atMost)
}`);

/** @typedef {ResultOf<typeof PREVIEW>["scopeRemoval"]} ScopeRemoval */

export class RemovalDialog {
  /** @type {{scope: Scope, counts: ScopeRemoval, error?: string, removing?: boolean} | undefined} */
  #pending;

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  /** @param {Scope} scope */
  async ask(scope) {
    try {
      const counts = await removeIfEmpty(scope);
      if (counts) {
        this.#pending = { scope, counts };
        this.changed();
        dialog()?.showModal();
      }
    } catch (error) {
      toast(messageOf(error), { failed: true });
    }
    await refreshWorkspace();
  }

  render() {
    if (!this.#pending) return null;
    const { scope: { repo }, counts, error, removing } = this.#pending;
    const { enabled, scopesUnder, items, openJobs } = counts;
    const onclose = () => {
      this.#pending = undefined;
      this.changed();
    };
    return h("dialog.removal", { id: "removal", "aria-labelledby": "removal-title", onclose },
      h("h2", { id: "removal-title" }, `Remove ${repo}?`),
      h("p",
        `This deletes ${plural(items, "item")} from Laneway, archived ones included`,
        scopesUnder > 0 && `, and the ${plural(scopesUnder, "scope")} that only ${repo} stands for`,
        enabled && ". Items that arrive before you confirm go too",
        ". Nothing changes at the provider."),
      losses(counts),
      h("p.quiet", "It stays removed until you add it here again, even if a flag or a wildcard names it."),
      openJobs > 0 && h("p.error-note", { role: "alert" }, h("span",
        `It cannot be removed while it has ${plural(openJobs, "open job")}. Cancel each under `,
        h("a", { href: "/agents" }, "Agents"), ", or let it finish.")),
      errorNote(error),
      h("div.removal-actions",
        h("button", { autofocus: true, disabled: removing, onclick: () => dialog()?.close() }, "Cancel"),
        scopesUnder > 0 && h("button", { disabled: removing, onclick: () => this.#remove(false) }, "Remove only the wildcard"),
        h("button.danger", { disabled: removing || openJobs > 0, onclick: () => this.#remove(true) },
          removing ? "Removing…" : `Remove with ${plural(items, "item")}`)));
  }

  /** @param {boolean} withItems */
  async #remove(withItems) {
    const pending = this.#pending;
    if (!pending) return;
    pending.removing = true;
    this.changed();
    const { scope, counts: { localMoves, links, jobs } } = pending;
    try {
      await remove(scope, { withItems, atMost: { localMoves, links, jobs } });
      if (this.#pending === pending) dialog()?.close();
    } catch (error) {
      pending.counts = await countsOf(scope).catch(() => pending.counts);
      // An open job has a note of its own.
      pending.error = pending.counts.openJobs ? undefined : messageOf(error);
      if (this.#pending !== pending) toast(messageOf(error), { failed: true });
    }
    pending.removing = false;
    this.changed();
    // The pressed button lost the focus while it was disabled.
    if (this.#pending === pending) dialog()?.querySelector("button")?.focus();
    await refreshWorkspace();
  }
}

/** @param {Scope} scope */
async function countsOf({ id }) {
  return (await request(PREVIEW, { id })).scopeRemoval;
}

/** @param {Scope} scope @param {Omit<VariablesOf<typeof REMOVE>, "id">} how */
async function remove(scope, how) {
  await request(REMOVE, { id: scope.id, ...how });
  toast(scope.alsoMirroredBy.length ? `Removed ${scope.repo} from ${scope.connection}. ${stillMirrored(scope)}` : `Removed ${scope.repo}`);
}

/** Returns the counts if there is something to confirm. @param {Scope} scope */
async function removeIfEmpty(scope) {
  const counts = await countsOf(scope);
  if (counts.items || counts.scopesUnder) return counts;
  try {
    await remove(scope, { withItems: false });
    return null;
  } catch (error) {
    // Its first items may have arrived since they were counted.
    const again = await countsOf(scope);
    if (again.items) return again;
    throw error;
  }
}

function dialog() {
  return /** @type {HTMLDialogElement | null} */ (document.getElementById("removal"));
}

/** @param {ScopeRemoval} counts */
function losses({ localMoves, links, jobs }) {
  const lost = [
    localMoves > 0 && `${plural(localMoves, "local move")}, to another lane or to the archive`,
    links > 0 && `${plural(links, "link")} made by hand`,
    jobs > 0 && `${plural(jobs, "job")}, with every attempt and its output`,
  ].filter(Boolean);
  if (!lost.length) return h("p", "They have no local move, link made by hand or job.");
  return [h("p", "No sweep can restore:"), h("ul", lost.map((text) => h("li", text)))];
}
