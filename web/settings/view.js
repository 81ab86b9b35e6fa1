/** @import { Provider } from "#graphql" */
import { connections, mayEdit, workspace } from "../api/workspace.js";
import { ScopePages } from "../components/scope-pages.js";
import { draw, h } from "../lib/dom.js";
import { History } from "./history.js";
import { Notifications } from "./notifications/section.js";
import { People } from "./people.js";
import { RemovalDialog } from "./removal.js";
import { RulesEditor } from "./rules.js";
import { providerCard } from "./scopes.js";

/** @type {import("../shell/views.js").Open} */
export function open(root, signal) {
  const rules = new RulesEditor(redraw, signal);
  const removal = new RemovalDialog(redraw);
  const history = new History(redraw);
  const people = new People(redraw, () => history.refresh());
  const notifications = new Notifications(redraw, () => history.refresh());
  /** @type {Map<Provider, ScopePages>} */
  const lists = new Map();

  function refresh() {
    for (const provider of new Set([...lists.keys(), ...connections().map((each) => each.provider)])) {
      const list = lists.get(provider) ?? new ScopePages(provider, redraw);
      lists.set(provider, list);
      list.refresh();
    }
    if (workspace.value) rules.refresh();
    if (mayEdit()) for (const each of [notifications, people, history]) each.refresh();
    redraw();
  }

  function redraw() {
    if (signal.aborted || !workspace.value) return;
    const { setup } = workspace.value;
    draw(root,
      h("div.page",
        h("div.settings",
          h("h1", "Settings"),
          !mayEdit() && h("p.quiet", "You can read these. Changing them takes an admin."),
          h("section", { "aria-labelledby": "scopes" },
            h("h2", { id: "scopes" }, "Scopes"),
            h("p.quiet", "The teams, projects and repositories that are mirrored. Switching one off hides its cards and deletes nothing; removing it deletes its items."),
            setup.providers.map((provider) => providerCard(provider, lists.get(provider.provider), (scope) => removal.ask(scope)))),
          h("section", { "aria-labelledby": "rules" },
            h("h2", { id: "rules" }, "Status rules"),
            h("p.quiet", "A rule sends issues with a status name, a label or both to a lane. Yours come before the built-in ones, and the narrowest wins: one scope, then one provider, then any."),
            rules.render()),
          mayEdit() && [
            h("section", { key: "notifications", "aria-labelledby": "notifications" },
              h("h2", { id: "notifications" }, "Notifications"),
              h("p.quiet", "A rule tells Slack, or a webhook of yours, what happens to the items of a view. A burst of changes is one message."),
              notifications.render()),
            h("section", { key: "people", "aria-labelledby": "people" },
              h("h2", { id: "people", tabindex: -1 }, "People"),
              h("p.quiet", "Accounts that show one address are one person. Join the others here, or with an ", h("a", { href: "/teams?tab=rules" }, "alias"), "."),
              people.render()),
            h("section", { key: "history", "aria-labelledby": "history" },
              h("h2", { id: "history" }, "History"),
              history.render()),
          ],
          h("p.quiet", `Laneway ${setup.version}`))),
      removal.render());
  }

  workspace.watch(refresh, signal);
  refresh();
}
