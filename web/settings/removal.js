// Removing a scope: at once if that deletes nothing else, and otherwise after a confirmation.

/** @import { Scope, ScopeRemoval } from "../api/schema.js" */
import { messageOf, request } from "../api/client.js";
import { refreshWorkspace } from "../api/workspace.js";
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { errorNote } from "../parts/controls.js";
import { perform, toast } from "../parts/toast.js";

const PREVIEW = `query ScopeRemoval($id: ID!) {
  scopeRemoval(id: $id) { scopesUnder items localMoves links jobs openJobs }
}`;
const REMOVE = "mutation RemoveScope($id: ID!, $withItems: Boolean!) { removeScope(id: $id, withItems: $withItems) }";

export class RemovalDialog {
  /** @type {{scope: Scope, counts: ScopeRemoval, error?: string, removing?: boolean} | undefined} */
  #asking;

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  /** @param {Scope} scope */
  async ask(scope) {
    try {
      /** @type {{scopeRemoval: ScopeRemoval}} */
      const { scopeRemoval: counts } = await request(PREVIEW, { id: scope.id });
      if (counts.items || counts.scopesUnder) {
        this.#asking = { scope, counts };
        this.changed();
        dialog()?.showModal();
      } else {
        await perform(REMOVE, { id: scope.id, withItems: false }, `Removed ${scope.repo}`);
      }
    } catch (error) {
      toast(messageOf(error), { failed: true });
    }
    await refreshWorkspace();
  }

  tags() {
    if (!this.#asking) return null;
    const { scope: { repo }, counts, error, removing } = this.#asking;
    const { scopesUnder, items, openJobs } = counts;
    const onclose = () => {
      this.#asking = undefined;
      this.changed();
    };
    return h("dialog.removal", { id: "removal", "aria-labelledby": "removal-title", onclose },
      h("h2", { id: "removal-title" }, `Remove ${repo}?`),
      h("p",
        `This deletes ${plural(items, "item")} from Laneway, archived ones included`,
        scopesUnder > 0 && `, and the ${plural(scopesUnder, "scope")} that only ${repo} stands for`,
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
    const asking = this.#asking;
    if (!asking) return;
    asking.removing = true;
    this.changed();
    try {
      await request(REMOVE, { id: asking.scope.id, withItems });
      toast(`Removed ${asking.scope.repo}`);
      if (this.#asking === asking) dialog()?.close();
    } catch (error) {
      asking.error = messageOf(error);
      if (this.#asking !== asking) toast(asking.error, { failed: true });
    }
    asking.removing = false;
    this.changed();
    await refreshWorkspace();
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
