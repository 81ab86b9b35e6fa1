// This section shows admins the notification rules, and what each has sent.

/** @import { ResultOf } from "../../api/graphql.js" */
/** @import { KnownTeam } from "../../teams/names.js" */
/** @import { Destination, Rule } from "./queries.js" */
import { request } from "../../api/client.js";
import { errorNote } from "../../components/controls.js";
import { icon } from "../../components/icons.js";
import { severityIcon } from "../../components/indicators.js";
import { relativeTime } from "../../components/time.js";
import { mutate } from "../../components/toast.js";
import { h } from "../../lib/dom.js";
import { formatNumber } from "../../lib/format.js";
import { coalesced, sleep } from "../../lib/tasks.js";
import { Latest } from "../latest.js";
import { EVENTS, NOTICES } from "./kinds.js";
import { PAUSE, READ, RESEND, storedFilter, TEAMS, TEST } from "./queries.js";
import { describe, pathOf } from "./rule-filter.js";
import { FIRST_FIELD, RuleForm } from "./rule-form.js";
import { sentList } from "./sent.js";

const ADD_BUTTON = "add-notification-rule";
/** What has just been queued is looked for again after these pauses, in milliseconds. */
const PAUSES = [0, 400, 800, 1600];

export class Notifications {
  /** @type {Latest<ResultOf<typeof READ>>} */
  #stored;
  /** @type {Latest<KnownTeam[]>} */
  #teams;
  /** @type {RuleForm | undefined} */
  #form;
  #redraw;
  #edited;

  /** @param {() => void} redraw @param {() => void} edited */
  constructor(redraw, edited) {
    this.#stored = new Latest(redraw);
    this.#teams = new Latest(redraw);
    this.#redraw = redraw;
    this.#edited = edited;
  }

  refresh = coalesced(async () => {
    await this.#stored.take(request(READ));
    if (this.#stored.value?.rules.some((rule) => storedFilter(rule).teams)) await this.#readTeams();
  }, 0);

  render() {
    const { value, error } = this.#stored;
    if (!value) return errorNote(error);
    const { rules, destinations } = value;
    const form = this.#form;
    const teams = this.#teams.value ?? [];
    return [
      errorNote(error),
      rules.map((rule) => (form && form.id === rule.id ? form.render(destinations, teams) : this.#rule(rule, destinations, teams))),
      // A rule that someone else has deleted keeps its form, which says so when it is saved.
      form && !rules.some(({ id }) => id === form.id) && form.render(destinations, teams),
      destinations.length
        ? !form && h("div", h("button", { id: ADD_BUTTON, onclick: () => this.#open(undefined, destinations) }, icon("plus"), "Add a notification rule"))
        : h("p.box.box-note", "This server has nowhere to send them. Set ", h("code", "LANEWAY_NOTIFY_SLACK_URL"), " to a Slack incoming webhook, or ",
          h("code", "LANEWAY_NOTIFY_WEBHOOK_URL"), " and ", h("code", "LANEWAY_NOTIFY_WEBHOOK_SECRET"), ", and restart it."),
    ];
  }

  /** @param {Rule} rule @param {Destination[]} destinations @param {KnownTeam[]} teams */
  #rule(rule, destinations, teams) {
    const { id, name, paused } = rule;
    const filter = storedFilter(rule);
    const isSendable = destinations.some((each) => each.name === rule.destination);
    const toggle = () => mutate(PAUSE, { id, paused: !paused }, paused ? `${name} goes on from now` : `${name} is paused`).then(() => this.#changed());
    // A double click sends one.
    const test = (/** @type {MouseEvent} */ { detail }) => detail < 2 && mutate(TEST, { id }, "A test is queued").then(() => this.#changed());
    const resend = (/** @type {string} */ id) => mutate(RESEND, { id }, "It is queued again").then(() => this.#changed());
    const path = pathOf(filter);
    return h("div.box.notification-rule", { key: id, role: "group", "aria-label": name },
      h("div.box-row.box-head",
        h("div.grow",
          h("h3", h("bdi", name), h("span.quiet", ` to ${rule.destination}`), paused && h("span.chip", "Paused")),
          h("p.quiet", topics(rule)),
          h("p.quiet", path ? h("a", { href: path }, describe(filter, teams)) : describe(filter, teams))),
        h("div.inline",
          h("button", { disabled: !isSendable, onclick: test }, "Send a test"),
          h("button", { onclick: toggle }, paused ? "Resume" : "Pause"),
          h("button", { id: `edit-${id}`, disabled: Boolean(this.#form), onclick: () => this.#open(rule, destinations) }, "Edit"))),
      !isSendable && h("p.problem.box-note", severityIcon("ERROR"), h("span", `This server has no destination called ${rule.destination}, so it sends nothing for this rule.`)),
      sentList(rule.notifications, resend));
  }

  /** @param {Rule | undefined} rule @param {Destination[]} destinations */
  #open(rule, destinations) {
    this.#form = new RuleForm(rule, destinations, this.#redraw, async (isDeleted) => {
      await this.#stored.take(request(READ));
      this.#form = undefined;
      this.#redraw();
      // A deleted rule may still be drawn, if a later read has overtaken this one.
      document.getElementById(rule && !isDeleted ? `edit-${rule.id}` : ADD_BUTTON)?.focus();
      this.#edited();
    });
    this.#readTeams();
    this.#redraw();
    document.getElementById(FIRST_FIELD)?.focus();
  }

  #readTeams() {
    return this.#teams.take(request(TEAMS).then((data) => data.teams));
  }

  async #changed() {
    this.#edited();
    for (const pause of PAUSES) {
      await sleep(pause);
      await this.refresh();
    }
  }
}

/** @param {Rule} rule */
function topics({ events, reviewWaitHours, failingScopes, digest, digestDueAt, paused }) {
  const parts = [
    ...events.map((kind) => EVENTS[kind]),
    reviewWaitHours && `A review has waited for ${formatNumber(reviewWaitHours)} h`,
    failingScopes && NOTICES.SCOPE_FAILING,
    digest && `A digest ${digest.weekdaysOnly ? "on weekdays" : "daily"} at ${digest.at} ${digest.timeZone}`,
  ];
  return [parts.filter(Boolean).join(" · "), digest && !paused && [", next ", relativeTime(digestDueAt)]];
}
