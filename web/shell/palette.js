// The palette finds items, views and actions by what is typed.

/** @import { Option } from "../components/picker.js" */
import { CARD_ACTIONS } from "../actions/card-actions.js";
import { chosenIssue } from "../actions/target.js";
import { request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { mayWork } from "../api/workspace.js";
import { isKeyOrUrl } from "../board/filters/search.js";
import { readSavedViews, SAVED_VIEWS_ID, sharing } from "../board/saved-views.js";
import { offeredExports } from "../components/export.js";
import { icon } from "../components/icons.js";
import { ISSUE_STATES, laneIcon, pullIcon } from "../components/indicators.js";
import { pick } from "../components/picker.js";
import { isSinceYesterday, toggleSinceYesterday } from "../events/since-yesterday.js";
import { h, region } from "../lib/dom.js";
import { showHelp } from "./help.js";
import { itemUrl, navigate, route, viewUrl } from "./router.js";
import { switchTheme } from "./theme.js";
import { VIEWS } from "./views.js";

const ITEMS = graphql(`query PaletteItems($filter: ItemFilter!, $states: [IssueState!]) {
  issues(filter: $filter, states: $states, first: 8) { nodes { key title erased state } }
  pullRequests(filter: $filter, first: 5) { nodes { key title erased state draft } }
}`);

/** @typedef {Option<() => unknown>} Command */

export async function showPalette() {
  const savedViews = readSavedViews().catch(() => []);
  const run = await pick({
    label: "Find an item, a view or an action",
    placeholder: "Words, a key or a URL",
    options: [...cardCommands(), ...pageCommands()],
    search: async (text) => [
      ...(await savedViews).filter(({ name }) => name.toLowerCase().includes(text.toLowerCase())).map((view) => (
        { title: view.name, mark: icon("bookmark"), hint: sharing(view) || "Your view", value: () => navigate(view.path) })),
      ...(text ? await items(text) : []),
    ],
  });
  run?.();
}

/** @returns {Command[]} */
function cardCommands() {
  const issue = chosenIssue();
  return issue ? CARD_ACTIONS.map(({ title, key, icon: shape, run }) => (
    { title: `${title}…`, mark: icon(shape), hint: [issue.key, " ", h("kbd", key)], value: () => run(issue) })) : [];
}

/** @returns {Command[]} */
function pageCommands() {
  const save = { title: "Save this view…", mark: icon("bookmark"), value: startSavingView };
  return [
    ...VIEWS.map((view) => (
      { title: `Go to ${view.title}`, mark: icon("arrow"), hint: [h("kbd", "g"), " ", h("kbd", view.key)], value: () => navigate(viewUrl(view)) })),
    {
      title: isSinceYesterday() ? "Show the lanes again" : "Show what happened since yesterday",
      mark: icon("calendar"), hint: h("kbd", "y"), value: toggleSinceYesterday,
    },
    ...(mayWork() && route.value.view.filtered ? [save] : []),
    ...offeredExports().map(({ title, run }) => ({ title, mark: icon("download"), value: run })),
    { title: "Switch the theme between light and dark", mark: icon("theme"), value: switchTheme },
    { title: "Keyboard shortcuts", mark: icon("question"), hint: h("kbd", "?"), value: showHelp },
  ];
}

function startSavingView() {
  navigate(itemUrl(null));
  const menu = document.getElementById(SAVED_VIEWS_ID);
  menu?.showPopover();
  region("view").querySelector(".save-view")?.querySelector("input")?.focus();
}

/** @param {string} search @returns {Promise<Command[]>} */
async function items(search) {
  // A key finds its item in the archive too.
  const { issues, pullRequests } = await request(ITEMS, { filter: { search }, states: isKeyOrUrl(search) ? ISSUE_STATES : null });
  /** @param {"issue" | "pull"} kind @param {{key: string, title: string, erased: boolean}} item */
  const command = (kind, { key, title, erased }) => ({ title, hint: !erased && key, value: () => navigate(itemUrl({ kind, ref: key })) });
  return [
    ...issues.nodes.map((issue) => ({ ...command("issue", issue), mark: laneIcon(issue.state) })),
    ...pullRequests.nodes.map((pull) => ({ ...command("pull", pull), mark: pullIcon(pull) })),
  ];
}
