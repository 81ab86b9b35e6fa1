/** @import { Board } from "../boards.js" */
/** @import { Facet, Group, NamedValue } from "./facets.js" */
import { request } from "../../api/client.js";
import { retrying } from "../../api/follow.js";
import { providerTitle, workspace } from "../../api/workspace.js";
import { errorNote, popover } from "../../components/controls.js";
import { icon } from "../../components/icons.js";
import { h, valueOf } from "../../lib/dom.js";
import { formatNumber } from "../../lib/format.js";
import { coalesced } from "../../lib/tasks.js";
import { navigate, route, urlWith } from "../../shell/router.js";
import { chosen, filterFrom, GROUP_PAGE_SIZE, groupsOf, narrowed } from "./facets.js";

const COOLDOWN = 150;

/** The menu is one facet's button, and its list of values to tick. */
export class FilterMenu {
  /** @type {Group[] | undefined} */
  #groups;
  #isCutOff = false;
  /** These are less used values that are chosen, or contain the typed text. @type {Group[]} */
  #found = [];
  /** `#found` was searched for this text. */
  #searched = { text: "", isCutOff: false };
  /** @type {string | null} */
  #error = null;
  #typed = "";
  /** This includes the values that no card in this view has. @type {NamedValue[]} */
  #names = [];
  #isRevealed = false;

  /** @param {Facet} facet @param {Board} board @param {() => void} changed @param {AbortSignal} signal */
  constructor(facet, board, changed, signal) {
    this.facet = facet;
    this.board = board;
    this.changed = changed;
    this.signal = signal;
  }

  /** The URL holds values, and the button shows their names, which a rename or a merge changes. */
  refresh() {
    if (!this.facet.grouping || !this.#chosen.some((value) => value !== null)) return;
    // An open list would be reordered under the pointer.
    if (!document.getElementById(this.#id)?.matches(":popover-open")) this.#load();
  }

  get isShown() {
    return !this.facet.isUnderMore || this.#isRevealed || this.#chosen.length > 0;
  }

  /** Puts the menu in the toolbar, and opens it. */
  reveal() {
    this.#isRevealed = true;
    this.changed();
    const button = document.querySelector(`[popovertarget="${this.#id}"]`);
    if (!(button instanceof HTMLElement)) return;
    button.focus();
    button.scrollIntoView({ block: "nearest", inline: "nearest" });
    button.click();
  }

  get #id() {
    return `filter-${this.facet.param}`;
  }

  /** A filter ignores case, so each value is here once, and as the server spells it. */
  get #chosen() {
    const values = chosen(this.facet, route.value.params).map((value) => (value && this.facet.resolveId?.(value, this.#names)) ?? value);
    const spellings = [...values, ...this.#known.map(({ value }) => value)];
    const byLowerCase = new Map(spellings.map((value) => [value?.toLowerCase(), value]));
    return [...new Set(values.map((value) => byLowerCase.get(value?.toLowerCase()) ?? null))];
  }

  get #known() {
    return [...this.#relative, ...this.#names, ...(this.#groups ?? []), ...this.#found];
  }

  get #relative() {
    const { relative, isOfPeople } = this.facet;
    return relative && (!isOfPeople || workspace.value?.viewer.accounts.length) ? [relative] : [];
  }

  /** This is the view's filter without this facet. */
  get #otherFilters() {
    const params = new URLSearchParams(route.value.params);
    params.delete(this.facet.param);
    params.delete("no", this.facet.param);
    return filterFrom(params);
  }

  render() {
    const { param, title } = this.facet;
    const id = this.#id;
    const [first, ...others] = this.#chosen.map((value) => this.#titleOf(value));
    const oninput = (/** @type {Event} */ event) => {
      this.#typed = valueOf(event).trim();
      this.changed();
      this.#find();
    };
    return [
      h("button.filter", { key: param, popovertarget: id, class: first && "active" },
        title,
        first ? h("strong.clip", " ", first, others.length > 0 && ` +${others.length}`) : icon("chevron")),
      popover({ id, label: `Filter by ${param}`, opened: () => this.#load() },
        h("div.menu", { onkeydown: stepThrough },
          h("input", { "aria-label": `Find by ${param}`, placeholder: `${title}…`, autofocus: true, oninput }),
          errorNote(this.#error),
          this.#options(),
          (this.#typed ? this.#searched.isCutOff : this.#isCutOff) &&
            h("p.quiet", `These are the ${GROUP_PAGE_SIZE} most used. Type to find another.`))),
    ];
  }

  #options() {
    if (!this.#groups) return null;
    const counts = new Map([...this.#groups, ...this.#found].map(({ value, count }) => [value, count]));
    const ticked = this.#chosen;
    const values = [...new Set([...this.#relative.map(({ value }) => value), ...counts.keys(), ...ticked])]
      .filter((value) => this.#titleOf(value).toLowerCase().includes(this.#typed.toLowerCase()));
    const isSearching = this.#isCutOff && this.#searched.text !== this.#typed;
    if (!values.length) return h("p.quiet", isSearching ? "Searching…" : "None in this view");
    return values.map((value) =>
      h("label.option", { key: JSON.stringify(value) },
        h("input", { type: "checkbox", checked: ticked.includes(value), onchange: () => this.#toggle(value) }),
        h("span.clip", this.#titleOf(value)),
        // A chosen email or alias is no group's value, and yet may have cards.
        counts.has(value) && h("span.count", formatNumber(counts.get(value) ?? 0))));
  }

  /** @param {string | null} value */
  #titleOf(value) {
    if (value === null) return String(this.facet.none);
    if (this.facet.field === "providers") return providerTitle(value);
    const known = this.#known.find((each) => each.value === value);
    return known?.title ?? (!this.facet.names ? value : this.#groups ? "Unknown" : "…");
  }

  /** "Has none" and a named value exclude each other. @param {string | null} value */
  #toggle(value) {
    const { param } = this.facet;
    this.#isRevealed = true;
    const ticking = !this.#chosen.includes(value);
    const no = route.value.params.getAll("no").filter((each) => each !== param);
    const others = this.#chosen.filter((each) => each !== null).filter((each) => each !== value);
    if (value === null) navigate(urlWith({ [param]: null, no: ticking ? [...no, param] : no }));
    else navigate(urlWith({ [param]: ticking ? [...others, value] : others, no }));
  }

  #find = coalesced(() => this.#read(async () => {
    if (!this.#isCutOff) return;
    const { facet, board } = this;
    const [text, values] = [this.#typed, this.#chosen.filter((each) => each !== null)];
    const [searched, ticked] = await Promise.all([
      text ? groupsOf(facet, board, this.#otherFilters, { search: text }) : null,
      values.length ? groupsOf(facet, board, narrowed(this.#otherFilters, facet, values)) : null,
    ]);
    this.#found = [...(searched?.groups ?? []), ...(ticked?.groups ?? [])];
    this.#searched = { text, isCutOff: Boolean(searched?.isCutOff) };
  }), COOLDOWN);

  #load = coalesced(() => this.#read(async () => {
    if (this.facet.names) this.#names = (await request(this.facet.names)).names;
    const { groups, isCutOff } = await groupsOf(this.facet, this.board, this.#otherFilters);
    this.#groups = groups;
    this.#isCutOff = isCutOff;
    this.#find();
  }), 0);

  /** @param {() => Promise<void>} read */
  #read(read) {
    const show = (/** @type {string | null} */ error) => {
      this.#error = error;
      this.changed();
    };
    return retrying(() => read().then(() => show(null)), show, this.signal);
  }
}

/** @param {KeyboardEvent} event */
function stepThrough(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const fields = [.../** @type {Element} */ (event.currentTarget).querySelectorAll("input")];
  const at = fields.findIndex((field) => field === event.target);
  if (event.key === "Enter") fields[Math.max(at, 1)]?.click();
  if (!step) return;
  event.preventDefault();
  fields[at + step]?.focus();
}
