// This section shows admins whose accounts are whose, the matches on offer, and who has signed in.

/** @import { ResultOf } from "../api/graphql.js" */
/** @import { Child } from "../lib/dom.js" */
import { request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { providerTitle } from "../api/workspace.js";
import { errorNote, iconButton } from "../components/controls.js";
import { icon } from "../components/icons.js";
import { relativeTime } from "../components/time.js";
import { mutate } from "../components/toast.js";
import { h } from "../lib/dom.js";
import { formatNumber, humanize, plural } from "../lib/format.js";
import { coalesced } from "../lib/tasks.js";
import { Latest } from "./latest.js";
import { searchField } from "./search-field.js";

const PEOPLE = graphql(`query People($search: String, $first: Int!) {
  peopleDirectory(search: $search, first: $first) {
    peopleCount matchCount
    people { name identity accounts { identity name email provider } aliases { alias canonical } }
    matches {
      person { name identity accounts { identity name email provider } }
      other { name identity accounts { identity name email provider } }
    }
  }
  signIns { id identity name email signedInAt sessions role }
}`);
const JOIN = graphql("mutation JoinAccounts($account: String!, $to: String!) { joinAccounts(account: $account, to: $to) }");
const PART = graphql("mutation PartAccounts($alias: String!) { setAlias(alias: $alias) { alias } }");
const END_SESSIONS = graphql("mutation EndSessions($signIn: ID!) { endSessions(signIn: $signIn) { id } }");

const FEW = 8;
const MOST = 250;
// Working out everyone's accounts is too much to ask at each of the workspace's polls.
const STALE_AFTER = 30_000;

/**
 * @typedef {ResultOf<typeof PEOPLE>} Answer
 * @typedef {Answer["peopleDirectory"]["people"][number]} Person
 * @typedef {Answer["peopleDirectory"]["matches"][number]} Match
 * @typedef {Person["accounts"][number]} Account
 */

export class People {
  /** @type {Latest<Answer>} */
  #answer;
  #edited;
  #search = "";
  #first = FEW;
  #readAt = -Infinity;
  #read = coalesced(() => this.#answer.take(request(PEOPLE, { search: this.#search, first: this.#first })), 150);

  /** @param {() => void} redraw @param {() => void} edited */
  constructor(redraw, edited) {
    this.#answer = new Latest(redraw);
    this.#edited = edited;
  }

  refresh() {
    if (!this.#answer.error && performance.now() - this.#readAt < STALE_AFTER) return;
    this.#readAt = performance.now();
    this.#read();
  }

  render() {
    const { value, error } = this.#answer;
    const find = (/** @type {string} */ text) => {
      this.#search = text;
      this.#read();
    };
    return [
      searchField("Find a person", "A name or an account", find),
      errorNote(error),
      value && [this.#matches(value.peopleDirectory), this.#people(value.peopleDirectory), this.#signIns(value.signIns)],
    ];
  }

  /** @param {Answer["peopleDirectory"]} directory */
  #matches({ matches, matchCount }) {
    return matchCount > 0 && this.#list("Offered matches", matchCount, matches.map((match) => this.#match(match)),
      "These names agree. Anyone can choose a name, so check before you join: a person acts with all their accounts.");
  }

  /** @param {Match} match */
  #match({ person, other }) {
    const what = `${accountTitle(other.accounts[0])} to ${person.name}`;
    const onclick = () => this.#edit(mutate(JOIN, { account: other.identity, to: person.identity }, `Joined ${what}`));
    return h("li.box-row", { key: `${person.identity} ${other.identity}` },
      h("div.grow.match", named(person), named(other)),
      h("button", { onclick, "aria-label": `Join ${what}` }, "Join"));
  }

  /** @param {Answer["peopleDirectory"]} directory */
  #people({ people, peopleCount }) {
    const none = this.#search.trim() ? "Nobody matches." : "People appear here once an item or a team names them.";
    return this.#list("Everyone", peopleCount, people.map((person) => this.#person(person)), !peopleCount && none);
  }

  /** @param {Person} person */
  #person(person) {
    /** @param {string} identity */
    const title = (identity) => {
      const account = person.accounts.find((each) => each.identity === identity);
      return account ? accountTitle(account) : identity;
    };
    return h("li.box-row", { key: person.identity },
      h("div.grow",
        named(person),
        person.aliases.map(({ alias, canonical }) =>
          h("div.alias.quiet", { key: alias },
            h("span", `${title(alias)} is joined to ${title(canonical)}`),
            iconButton("cross", `Separate ${title(alias)} from ${person.name}`, {
              onclick: () => this.#edit(mutate(PART, { alias }, `Separated ${title(alias)} from ${person.name}`)),
            })))));
  }

  /** @param {Answer["signIns"]} signIns */
  #signIns(signIns) {
    const search = this.#search.trim().toLowerCase();
    const found = signIns.filter(({ name, email, identity }) => `${name} ${email ?? ""} ${identity}`.toLowerCase().includes(search));
    return found.length > 0 && this.#list("Sign-ins", found.length, found.slice(0, this.#first).map((each) => this.#signIn(each)), null);
  }

  /** @param {Answer["signIns"][number]} signIn */
  #signIn({ id, identity, name, email, signedInAt, sessions, role }) {
    const onclick = () => this.#edit(mutate(END_SESSIONS, { signIn: id }, `Ended the sessions of ${name}`));
    return h("li.box-row", { key: id },
      h("div.grow",
        h("div.wrapping", h("strong", h("bdi", name)), h("span", email ?? "No verified address"), role && h("span.chip", humanize(role))),
        h("p.quiet", sessions ? plural(sessions, "session") : "No session", " · signed in ", relativeTime(signedInAt)),
        h("p.quiet.identity", identity)),
      sessions > 0 && h("button", { onclick, "aria-label": `End sessions of ${email ?? name}` }, "End sessions"));
  }

  /** @param {string} title @param {number} count @param {Child[]} rows @param {Child} note */
  #list(title, count, rows, note) {
    const showMore = () => {
      this.#first = MOST;
      this.#read();
    };
    return h("div.box.directory", { key: title, role: "group", "aria-label": title },
      h("div.box-row", h("h3", title), h("span.count", formatNumber(count))),
      note && h("p.box-note", note),
      rows.length > 0 && h("ul", rows),
      count > rows.length && h("div.box-note",
        this.#first < MOST ? h("button.small", { onclick: showMore }, icon("chevron"), "Show more") : "Search to find the others."));
  }

  /** @param {Promise<boolean>} mutation */
  async #edit(mutation) {
    // The button is about to go, and the focus would go to the top of the page with it.
    document.getElementById("people")?.focus({ preventScroll: true });
    await mutation;
    this.#edited();
    this.#read();
  }
}

/** @param {Match["person"]} person */
function named({ name, accounts }) {
  return h("div.wrapping",
    h("strong", h("bdi", name)),
    accounts.map((account) => h("span.chip", { key: account.identity, title: account.identity }, h("span.clip", accountTitle(account)))));
}

/** An id says nothing to a reader, so such an account goes by its address or its name. @param {Account} account */
function accountTitle({ identity, name, email, provider }) {
  if (identity.startsWith("signin:")) return `Sign-in: ${email ?? `${name}, no verified address`}`;
  if (!provider) return identity;
  const login = identity.slice(identity.indexOf(":") + 1);
  const isId = /^accountid:|^[0-9a-f]{8}-[0-9a-f-]{27}$/.test(login);
  return `${providerTitle(provider)}: ${isId ? (email ?? name) : login}`;
}
