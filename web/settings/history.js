// This section shows admins who changed what.

/** @import { ResultOf } from "../api/graphql.js" */
import { request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { errorNote } from "../components/controls.js";
import { icon } from "../components/icons.js";
import { relativeTime } from "../components/time.js";
import { h } from "../lib/dom.js";
import { capitalize, plural } from "../lib/format.js";
import { coalesced } from "../lib/tasks.js";
import { Latest } from "./latest.js";
import { searchField } from "./search-field.js";

const HISTORY = graphql(`query History($after: String, $search: String) {
  history(first: 15, after: $after, search: $search) {
    keptDays
    pageInfo { hasNextPage endCursor }
    nodes { id at action subject outcome reason author { key name account } arguments { name value } }
  }
}`);

/** These say how an author came in, by the start of their key. @type {Record<string, string>} */
const WAYS = { cli: "command line", local: "no token", token: "token", person: "token" };

/** @typedef {ResultOf<typeof HISTORY>["history"]} Page */

export class History {
  /** @type {Latest<Page>} */
  #page;
  #search = "";
  /** These are the cursors of the pages before this one. @type {string[]} */
  #cursors = [];
  #read = coalesced(() => this.#page.take(request(HISTORY, { after: this.#cursors.at(-1), search: this.#search }).then((data) => data.history)), 150);

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.#page = new Latest(redraw);
  }

  /** Only the newest page changes, and a search may read the whole history. */
  refresh() {
    if (this.#page.error || !(this.#cursors.length || this.#search.trim())) this.#read();
  }

  render() {
    const { value: page, error } = this.#page;
    const find = (/** @type {string} */ text) => {
      this.#search = text;
      this.#turnTo([]);
    };
    const next = page?.pageInfo.hasNextPage && page.pageInfo.endCursor;
    return [
      h("p.quiet", "Who changed what, newest first.", page && ` An entry is kept for ${plural(page.keptDays, "day")}.`),
      h("div.scope-pages",
        searchField("Search the history", "A person, item or change", find),
        h("span.count"),
        this.#pageButton("Newer", this.#cursors.length ? this.#cursors.slice(0, -1) : null),
        this.#pageButton("Older", next ? [...this.#cursors, next] : null)),
      errorNote(error),
      page && (page.nodes.length
        ? h("ol.box.change-history", page.nodes.map(entry))
        : h("p.box.box-note", this.#search.trim() ? "No entry matches." : "Nothing has been changed yet.")),
    ];
  }

  /** @param {string} title @param {string[] | null} cursors */
  #pageButton(title, cursors) {
    return h("button", { "aria-disabled": !cursors, onclick: () => cursors && this.#turnTo(cursors) }, title);
  }

  /** @param {string[]} cursors */
  #turnTo(cursors) {
    this.#cursors = cursors;
    this.#read();
  }
}

/** @param {Page["nodes"][number]} entry */
function entry({ id, at, action, subject, outcome, reason, author, arguments: given }) {
  const who = [author.account, WAYS[author.key.split(":")[0]]].filter(Boolean).join(", ");
  // The subject is the name that people know for the item that `ref` gives by its id.
  const details = given.filter(({ name, value }) => !(subject && (name === "ref" || value === subject)));
  return h("li.box-row", { key: id },
    h("div.grow",
      h("div.wrapping",
        h("strong", capitalize(words(action))),
        subject && h("bdi", subject),
        outcome === "REFUSED" && h("span.inline", icon("cross", { tone: "bad" }), "Refused"),
        outcome === "UNKNOWN" && h("span.inline", icon("question", { tone: "warn" }), "Outcome unknown")),
      h("p", h("bdi", author.name), who && h("span.quiet", ` (${who})`)),
      details.length > 0 && h("p.quiet", details.map(({ name, value }) => `${words(name)}: ${value}`).join(" · ")),
      reason && h("p.quiet", reason)),
    h("span.quiet", relativeTime(at)));
}

/** @param {string} name It is in camel case. */
function words(name) {
  return name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}
