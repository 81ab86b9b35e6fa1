/** @import { Group } from "../api/schema.js" */
/** @import { Board } from "./boards.js" */
/** @import { Facet } from "./facets.js" */
import { messageOf, request } from "../api/client.js";
import { providerTitle } from "../api/workspace.js";
import { h, valueOf } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { coalesced } from "../lib/tasks.js";
import { errorNote, popover } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { go, route, urlWith } from "../shell/router.js";
import { chosen, filterFrom, groupsOf, MOST_GROUPS } from "./facets.js";

const REST = 150;

/** One facet's button, and its list of values to tick. */
export class FilterMenu {
  /** @type {Group[] | undefined} */
  #groups;
  /** Less used values that hold the typed text. @type {Group[]} */
  #found = [];
  /** @type {string | null} */
  #error = null;
  #typed = "";
  /** Of the values that no card in this view has, too. @type {Pick<Group, "value" | "title">[]} */
  #names = [];

  /** @param {Facet} facet @param {Board} board @param {() => void} changed */
  constructor(facet, board, changed) {
    this.facet = facet;
    this.board = board;
    this.changed = changed;
    // The URL holds values; the button shows their names.
    if (this.#chosen.length) this.#load();
  }

  get #chosen() {
    const values = chosen(this.facet, route.value.params);
    return [...new Set(values.map((value) => (value && this.facet.meant?.(value, this.#names)) ?? value))];
  }

  get #isCutOff() {
    return (this.#groups?.length ?? 0) >= MOST_GROUPS;
  }

  /** What the other facets and the search narrow the view to. */
  get #otherFilters() {
    const params = new URLSearchParams(route.value.params);
    params.delete(this.facet.param);
    params.delete("no", this.facet.param);
    return filterFrom(params);
  }

  tags() {
    const { param, title } = this.facet;
    const id = `filter-${param}`;
    const [first, ...others] = this.#chosen.map((value) => this.#titleOf(value));
    const oninput = (/** @type {Event} */ event) => {
      this.#typed = valueOf(event);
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
          this.#isCutOff && !this.#typed && h("p.quiet", `These are the ${MOST_GROUPS} most used.`, this.facet.find && " Type to find another."))),
    ];
  }

  #options() {
    if (!this.#groups) return null;
    const counts = new Map([...this.#groups, ...this.#found].map(({ value, count }) => [value, count]));
    const values = [...new Set([...counts.keys(), ...this.#chosen])]
      .filter((value) => this.#titleOf(value).toLowerCase().includes(this.#typed.trim().toLowerCase()));
    if (!values.length) return h("p.quiet", "None in this view");
    return values.map((value) =>
      h("label.option", { key: JSON.stringify(value) },
        h("input", { type: "checkbox", checked: this.#chosen.includes(value), onchange: () => this.#toggle(value) }),
        h("span.clip", this.#titleOf(value)),
        h("span.count", count(counts.get(value) ?? 0))));
  }

  /** @param {string | null} value */
  #titleOf(value) {
    if (value === null) return String(this.facet.none);
    if (this.facet.field === "providers") return providerTitle(value);
    const known = [...(this.#groups ?? []), ...this.#names].find((each) => each.value === value);
    return known?.title ?? (!this.facet.names ? value : this.#groups ? "Unknown" : "…");
  }

  /** "Has none" and a named value exclude each other. @param {string | null} value */
  #toggle(value) {
    const { param } = this.facet;
    const ticking = !this.#chosen.includes(value);
    const no = route.value.params.getAll("no").filter((each) => each !== param);
    const others = this.#chosen.filter((each) => each !== null).filter((each) => each !== value);
    if (value === null) go(urlWith({ [param]: null, no: ticking ? [...no, param] : no }));
    else go(urlWith({ [param]: ticking ? [...others, value] : others, no }));
  }

  #find = coalesced(async () => {
    const { find, field } = this.facet;
    if (!find || !this.#isCutOff) return;
    try {
      const typed = this.#typed.trim();
      const values = [...(typed ? await find(typed) : []), ...this.#chosen.filter((each) => each !== null)];
      this.#found = values.length ? await groupsOf(this.facet, this.board, { ...this.#otherFilters, [field]: values }) : [];
      this.#error = null;
    } catch (error) {
      this.#error = messageOf(error);
    }
    this.changed();
  }, REST);

  async #load() {
    try {
      if (this.facet.names) this.#names = (await request(this.facet.names)).names;
      this.#groups = await groupsOf(this.facet, this.board, this.#otherFilters);
      this.#error = null;
      this.#find();
    } catch (error) {
      this.#error = messageOf(error);
    }
    this.changed();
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
