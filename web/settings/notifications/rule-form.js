// This form adds or edits one notification rule. Nothing changes on the server until Save.

/** @import { EventKind, ItemFilter, NotificationRuleInput } from "#graphql" */
/** @import { SavedView } from "../../board/saved-views.js" */
/** @import { Child } from "../../lib/dom.js" */
/** @import { KnownTeam } from "../../teams/names.js" */
/** @import { Destination, Rule } from "./queries.js" */
import { messageOf, request } from "../../api/client.js";
import { readSavedViews } from "../../board/saved-views.js";
import { errorNote, select } from "../../components/controls.js";
import { mutate, toast } from "../../components/toast.js";
import { h, submitHandler, valueOf } from "../../lib/dom.js";
import { EVENTS } from "./kinds.js";
import { DELETE, SAVE, storedFilter } from "./queries.js";
import { describe, filterOf, pathOf } from "./rule-filter.js";

export const FIRST_FIELD = "notification-name";
const NO_VIEW = "Write a saved view's name, or paste the address of a filtered board.";
const USUAL_WAIT = 24;
const OTHER_EVENTS = /** @type {EventKind[]} */ (Object.keys(EVENTS).filter((kind) => kind !== "AGENT_BLOCKED"));

export class RuleForm {
  /** @type {SavedView[]} */
  #views = [];
  #error = "";
  #saving = false;
  #isDeleteAsked = false;
  #before;
  #draft;
  #changed;
  #closed;

  /** @param {Rule | undefined} rule @param {Destination[]} destinations @param {() => void} changed @param {(isDeleted?: boolean) => void} closed */
  constructor(rule, destinations, changed, closed) {
    this.id = rule?.id;
    this.#before = rule;
    this.#changed = changed;
    this.#closed = closed;
    this.#draft = {
      name: rule?.name ?? "",
      destination: rule?.destination ?? destinations[0].name,
      view: pathOf(storedFilter(rule)),
      events: new Set(rule?.events ?? /** @type {EventKind[]} */ (["AGENT_BLOCKED"])),
      reviews: !rule || rule.reviewWaitHours !== null,
      hours: String(rule?.reviewWaitHours ?? USUAL_WAIT),
      scopes: rule?.failingScopes ?? true,
      digest: !rule || Boolean(rule.digest),
      at: rule?.digest?.at ?? "09:00",
      timeZone: rule?.digest?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
      weekdaysOnly: rule?.digest?.weekdaysOnly ?? false,
    };
    readSavedViews().then((views) => (this.#views = views), (error) => (this.#error = messageOf(error))).then(changed);
  }

  /** A filter from the API may have more than an address can hold, so it stays until the field is edited. */
  get #filter() {
    const before = storedFilter(this.#before);
    return this.#draft.view === pathOf(before) ? before : filterOf(this.#draft.view, this.#views);
  }

  /** @param {Destination[]} destinations @param {KnownTeam[]} teams */
  render(destinations, teams) {
    const rule = this.#before;
    const draft = this.#draft;
    const filter = this.#filter;
    const names = [...new Set([...destinations.map(({ name }) => name), draft.destination])];
    const others = OTHER_EVENTS.filter((kind) => draft.events.has(kind)).length;
    const onsubmit = submitHandler(() => this.#save());
    return h("form.box.notification-form", { key: `form-${this.id}`, "aria-label": this.id ? "Edit the rule" : "New rule", onsubmit },
      h("div.box-row.rule",
        h("label", "Name", this.#field("name", { id: FIRST_FIELD, required: true, maxlength: 80 })),
        h("label", "Send to", select({ value: draft.destination }, names.map((name) => [name, name]), (name) => this.#edit({ destination: name }))),
        h("label.wide", "Only the items of this view",
          this.#field("view", { list: "notification-views", placeholder: "A saved view, or a board's address", "aria-describedby": "notification-filter" })),
        h("datalist", { id: "notification-views" }, this.#views.map(({ name }) => h("option", { value: name }))),
        h("p.quiet.wide", { id: "notification-filter" }, filter ? describe(filter, teams) : NO_VIEW)),
      h("fieldset.topics", { "aria-label": "Tell of" },
        h("div", this.#event("AGENT_BLOCKED")),
        h("div", this.#tick("reviews", "A review has waited for"),
          this.#field("hours", { type: "number", step: "any", required: true, disabled: !draft.reviews, "aria-label": "Hours" }), "hours"),
        h("div", this.#tick("scopes", "A scope is failing")),
        h("div", this.#tick("digest", "A daily digest at"),
          this.#field("at", { type: "time", required: true, disabled: !draft.digest, "aria-label": "Time of day" }),
          this.#field("timeZone", { required: true, disabled: !draft.digest, "aria-label": "Time zone" }),
          this.#tick("weekdaysOnly", "Weekdays only", !draft.digest)),
        h("details",
          h("summary", "Other events", others > 0 && ` (${others})`),
          h("div.other-events", OTHER_EVENTS.map((kind) => this.#event(kind))))),
      errorNote(this.#error),
      h("div.box-row",
        rule && h("button", { key: "delete", type: "button", class: this.#isDeleteAsked && "danger", onclick: (/** @type {MouseEvent} */ { detail }) => detail < 2 && this.#delete(rule) },
          this.#isDeleteAsked ? "Delete it, with what it has not sent" : "Delete"),
        h("button.plain.cancel", { type: "button", onclick: () => this.#closed() }, "Cancel"),
        h("button.primary", { "aria-disabled": this.#saving }, this.#saving ? "Saving…" : "Save")));
  }

  /** @param {"name" | "view" | "hours" | "at" | "timeZone"} name @param {Record<string, unknown>} props */
  #field(name, props) {
    const oninput = (/** @type {Event} */ event) => this.#edit({ [name]: valueOf(event) });
    return h("input", { value: this.#draft[name], autocomplete: "off", oninput, ...props });
  }

  /** @param {"reviews" | "scopes" | "digest" | "weekdaysOnly"} name @param {string} label */
  #tick(name, label, disabled = false) {
    return checkbox(label, this.#draft[name], () => this.#edit({ [name]: !this.#draft[name] }), disabled);
  }

  /** @param {EventKind} kind */
  #event(kind) {
    const { events } = this.#draft;
    return checkbox(EVENTS[kind], events.has(kind), () => {
      if (!events.delete(kind)) events.add(kind);
      this.#changed();
    });
  }

  /** @param {Record<string, string | boolean>} change */
  #edit(change) {
    Object.assign(this.#draft, change);
    this.#changed();
  }

  async #save() {
    const filter = this.#filter;
    if (this.#saving) return;
    this.#saving = Boolean(filter);
    this.#error = filter ? "" : NO_VIEW;
    this.#changed();
    if (!filter) return;
    this.#error = await request(SAVE, { id: this.id, rule: this.#input(filter), version: this.#before?.version }).then(() => "", messageOf);
    this.#saving = false;
    if (this.#error) return this.#changed();
    toast("Rule saved");
    this.#closed();
  }

  /** @param {ItemFilter} filter @returns {NotificationRuleInput} */
  #input(filter) {
    const { name, destination, events, reviews, hours, scopes, digest, at, timeZone, weekdaysOnly } = this.#draft;
    return {
      name, destination, filter,
      paused: this.#before?.paused ?? false,
      events: [...events],
      reviewWaitHours: reviews ? Number(hours) : null,
      failingScopes: scopes,
      digest: digest ? { at, timeZone, weekdaysOnly } : null,
    };
  }

  /** @param {Rule} rule */
  async #delete({ id, name }) {
    if (!this.#isDeleteAsked) {
      this.#isDeleteAsked = true;
      this.#changed();
    } else if (await mutate(DELETE, { id }, `Deleted the rule ${name}`)) this.#closed(true);
  }
}

/** @param {Child} label @param {boolean} checked @param {() => void} onchange */
function checkbox(label, checked, onchange, disabled = false) {
  return h("label.inline", h("input", { type: "checkbox", checked, disabled, onchange }), label);
}
