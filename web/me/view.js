// My work is what waits for one person, and then their issues and pull requests at every provider.

/** @import { AttentionReason } from "#graphql" */
/** @import { Item } from "../api/fragments.js" */
/** @import { ResultOf } from "../api/graphql.js" */
/** @import { Child } from "../lib/dom.js" */
import { intendedMoves, withIntendedMove } from "../actions/writes.js";
import { request } from "../api/client.js";
import { retrying, watchSnapshots } from "../api/follow.js";
import { ISSUE_CARD, PULL_CARD } from "../api/fragments.js";
import { graphql } from "../api/graphql.js";
import { socketState } from "../api/socket.js";
import { command, workspace } from "../api/workspace.js";
import { card } from "../board/cards/card.js";
import { markOpenCard } from "../board/cards/focus.js";
import { errorNote, withCode } from "../components/controls.js";
import { exportLink } from "../components/export.js";
import { icon } from "../components/icons.js";
import { laneIcon } from "../components/indicators.js";
import { elapsed } from "../components/time.js";
import { draw, h } from "../lib/dom.js";
import { formatNumber, humanize } from "../lib/format.js";
import { AbortSequence, coalesced } from "../lib/tasks.js";
import { route } from "../shell/router.js";

const DAY = graphql("subscription Day($person: String) { update: day(person: $person) { accounts } }");
// An issue's `state` and a pull request's are of two types, so each kind needs an alias of its own.
const WORK = graphql(`query MyWork($person: String, $accounts: [String!]!) {
  attention(person: $person) { reason since issue: item { __typename ...IssueCard } pull: item { __typename ...PullCard } }
  started: issues(filter: {assignees: $accounts}, states: [QUEUED, BLOCKED, IN_PROGRESS, IN_REVIEW], first: 100) { totalCount nodes { ...IssueCard } }
  planned: issues(filter: {assignees: $accounts}, states: [TODO, BACKLOG], first: 50) { totalCount nodes { ...IssueCard } }
  pulls: pullRequests(filter: {authors: $accounts}, lanes: [IN_PROGRESS, IN_REVIEW, READY], first: 100) { totalCount nodes { ...PullCard } }
} ${ISSUE_CARD} ${PULL_CARD}`);

/** @type {Record<AttentionReason, [shape: string, tone: string, text: string]>} */
const REASONS = {
  REVIEW_REQUESTED: ["mostly", "info", "Review requested"],
  CHECKS_FAILED: ["cross", "bad", "Checks failed"],
  CHANGES_REQUESTED: ["comment", "bad", "Changes requested"],
  CONFLICT: ["warning", "bad", "In conflict"],
  READY_TO_MERGE: ["merged", "good", "Ready to merge"],
  AGENT_WAITING: ["agent", "warn", "Agent is waiting"],
  BLOCKED: ["blocked", "bad", "Blocked"],
  OVERDUE: ["calendar", "bad", "Overdue"],
};
const OPEN_STATES = ["QUEUED", "BLOCKED", "IN_PROGRESS", "IN_REVIEW", "TODO", "BACKLOG"];
const OPEN_PULL_LANES = ["IN_PROGRESS", "IN_REVIEW", "READY"];
const LANE_ORDER = ["READY", "IN_REVIEW", "IN_PROGRESS", "BLOCKED", "QUEUED", "TODO", "BACKLOG"];

/** @typedef {ResultOf<typeof WORK>} Work */

/** @param {HTMLElement} root @param {AbortSignal} signal */
export function open(root, signal) {
  const subscriptions = new AbortSequence(signal);
  /** @type {{person: string | null, accounts?: string[], work?: Work, error?: string} | undefined} */
  let day;

  function redraw() {
    if (signal.aborted || !day) return;
    const { person, accounts, work, error } = day;
    draw(root,
      h("h1", { class: person ? "me-title" : "unseen" }, person ? `The work of ${person}` : "My work"),
      socketState.value !== "lost" && errorNote(error),
      h("div.board.me", { "aria-busy": !accounts }, accounts?.length === 0 ? noAccounts() : work && sections(work, person, accounts ?? [])));
    markOpenCard();
  }

  function navigated() {
    const person = route.value.params.get("person")?.trim() || null;
    if (day?.person !== person) follow(day = { person }, subscriptions.next());
    redraw();
  }

  /** @param {NonNullable<typeof day>} shown @param {AbortSignal} following */
  function follow(shown, following) {
    /** @param {string} [reason] */
    function show(reason) {
      shown.error = reason;
      redraw();
    }
    const read = coalesced(() => retrying(async () => {
      const { person, accounts = [] } = shown;
      // A filter with no accounts would hold everyone's items.
      shown.work = accounts.length ? await request(WORK, { person, accounts }) : undefined;
      show();
    }, show, following), 250);
    /** @param {{accounts: string[]}} update */
    function apply({ accounts }) {
      shown.accounts = accounts;
      read();
    }
    watchSnapshots({ query: DAY, variables: { person: shown.person }, apply, failed: show }, following);
  }

  route.watch(navigated, signal);
  for (const store of [workspace, socketState, intendedMoves]) store.watch(redraw, signal);
  navigated();
}

/** @param {Work} work @param {string | null} person @param {string[]} accounts */
function sections({ attention, started, planned, pulls }, person, accounts) {
  const waiting = waitingRows(attention);
  const [whom, whose] = person ? ["them", "Their"] : ["you", "Your"];
  const nodes = [...started.nodes, ...planned.nodes];
  return h("div.lanes.rows",
    section(`Waiting for ${whom}`, waiting.length, waiting, `Nothing is waiting for ${whom}.`,
      exportLink("what is waiting", "attention", { person })),
    section(`${whose} issues`, started.totalCount + planned.totalCount, byLane(nodes, "issues"), "No open issue is assigned.",
      exportLink("the issues", "issues", { assignees: accounts, states: OPEN_STATES })),
    section(`${whose} pull requests`, pulls.totalCount, byLane(pulls.nodes, "pulls"), "No pull request is open.",
      exportLink("the pull requests", "pullRequests", { authors: accounts, lanes: OPEN_PULL_LANES })));
}

/** @param {string} title @param {number} count @param {Child[]} rows @param {string} empty @param {Child} csv */
function section(title, count, rows, empty, csv) {
  return h("section.me-section", { key: title, "aria-label": title },
    h("div.lane-head", h("h2", title), h("span.count", formatNumber(count)), count > 0 && csv),
    rows.length ? h("ul.cards", rows) : h("p.quiet", empty),
    count > rows.length && h("p.quiet", `${formatNumber(count - rows.length)} more were updated earlier. A filter on the board finds them.`));
}

/** An item has one row, where its oldest reason puts it. @param {Work["attention"]} attention */
function waitingRows(attention) {
  const itemOf = (/** @type {Work["attention"][number]} */ { issue, pull }) => /** @type {Item} */ (issue.__typename === "Issue" ? issue : pull);
  return [...Map.groupBy(attention, (each) => itemOf(each).id).values()].map((reasons) => {
    const [{ reason, since }] = reasons;
    const lead = h("span.reasons", reasons.map((each) => {
      const [shape, tone, text] = REASONS[each.reason];
      return h("span.inline", icon(shape, { tone }), text);
    }));
    const time = since ? elapsed(since, `${REASONS[reason][2]} since`) : h("span", { title: "It is not known since when" }, "–");
    return card(withIntendedMove(itemOf(reasons[0])), "waiting", { lead, time });
  });
}

/** @param {Item[]} items @param {string} list */
function byLane(items, list) {
  const laneOf = (/** @type {Item} */ item) => String(item.__typename === "Issue" ? item.state : item.lane);
  return items
    .toSorted((a, b) => LANE_ORDER.indexOf(laneOf(a)) - LANE_ORDER.indexOf(laneOf(b)) || Number(a.sortKey < b.sortKey) - Number(a.sortKey > b.sortKey))
    .map((item) => card(withIntendedMove(item), list, { lead: h("span.reasons.quiet", h("span.inline", laneIcon(laneOf(item)), humanize(laneOf(item)))) }));
}

function noAccounts() {
  const advice = workspace.value?.viewer.isPerson
    ? "Laneway knows none of your accounts at the providers yet. An admin can join them under Settings, People."
    : `This token is nobody's. Sign in as yourself, or use a token that is yours: \`${command("token create NAME --role member --person ADDRESS")}\``;
  return h("div.empty", h("div.empty-body", h("h2", "Whose work?"), h("p.quiet", withCode(advice))));
}
