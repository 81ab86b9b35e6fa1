// A saved view is a page's URL under a name: the viewer's own, or shared with everyone.

/** @import { ResultOf } from "../api/graphql.js" */
import { messageOf, request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { mayEdit, mayWork } from "../api/workspace.js";
import { errorNote, iconButton, popover } from "../components/controls.js";
import { icon } from "../components/icons.js";
import { mutate } from "../components/toast.js";
import { h, submitHandler } from "../lib/dom.js";
import { itemUrl } from "../shell/router.js";

const SAVED_VIEWS = graphql("query SavedViews { savedViews { id name path shared ownerName isOwn } }");
const SAVE = graphql("mutation SaveView($name: String!, $path: String!, $shared: Boolean!) { saveView(name: $name, path: $path, shared: $shared) { name } }");
const DELETE = graphql("mutation DeleteView($id: ID!) { deleteView(id: $id) { name } }");
export const SAVED_VIEWS_ID = "saved-views";

/** @typedef {ResultOf<typeof SAVED_VIEWS>["savedViews"][number]} SavedView */

export async function readSavedViews() {
  return (await request(SAVED_VIEWS)).savedViews;
}

/** @param {SavedView} view */
export function sharing({ shared, isOwn, ownerName }) {
  return shared && (isOwn ? "Shared" : ownerName);
}

export class SavedViewsMenu {
  /** @type {SavedView[] | undefined} */
  #views;
  /** @type {string | null} */
  #error = null;

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  render() {
    return [
      h("button.filter", { key: SAVED_VIEWS_ID, popovertarget: SAVED_VIEWS_ID, "aria-label": "Saved views", title: "Saved views" }, icon("bookmark")),
      popover({ id: SAVED_VIEWS_ID, label: "Saved views", opened: () => this.#load() },
        h("div.menu",
          errorNote(this.#error),
          this.#views?.length === 0 && h("p.quiet", "No view is saved yet."),
          this.#views?.map((view) => this.#row(view)),
          mayWork() && this.#form())),
    ];
  }

  /** @param {SavedView} view */
  #row(view) {
    const remove = () => mutate(DELETE, { id: view.id }, `Deleted the view ${view.name}`).then(() => this.#load());
    return h("div.saved-view", { key: view.id },
      h("a.option", { href: view.path, onclick: close }, h("span.clip", { dir: "auto" }, view.name), h("span.count.clip", sharing(view))),
      ((view.isOwn && mayWork()) || mayEdit()) && iconButton("cross", `Delete the view ${view.name}`, { onclick: remove }));
  }

  #form() {
    const onsubmit = submitHandler(async ({ name, shared }, form) => {
      const variables = { name, path: itemUrl(null), shared: Boolean(shared) };
      if (!(await mutate(SAVE, variables, ({ saveView }) => `Saved the view ${saveView.name}`))) return;
      form.reset();
      close();
    });
    return h("form.save-view", { onsubmit },
      h("input", { name: "name", required: true, maxlength: 80, placeholder: "Name this view", "aria-label": "Name this view", autocomplete: "off" }),
      h("button", "Save"),
      h("label.inline", h("input", { type: "checkbox", name: "shared" }), "Share it with everyone"));
  }

  async #load() {
    try {
      [this.#views, this.#error] = [await readSavedViews(), null];
    } catch (error) {
      this.#error = messageOf(error);
    }
    this.changed();
  }
}

function close() {
  document.getElementById(SAVED_VIEWS_ID)?.hidePopover();
}
