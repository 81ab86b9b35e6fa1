// A report is a page of tabs that each load their own figures, with a sheet for what is behind them.

/** @import { DataRange } from "../api/data-range.js" */
/** @import { Child } from "../lib/dom.js" */
/** @import { Store } from "../lib/store.js" */
/** @import { KnownTeam } from "../teams/names.js" */
/** @import { List, ListedItem } from "./item-list.js" */
import { messageOf } from "../api/client.js";
import { readRange } from "../api/data-range.js";
import { workspace } from "../api/workspace.js";
import { errorNote } from "../components/controls.js";
import { draw, h } from "../lib/dom.js";
import { poll } from "../lib/tasks.js";
import { route } from "../shell/router.js";
import { edits } from "./edit.js";
import { highlighted } from "./highlight.js";
import { ItemList } from "./item-list.js";
import { days, since } from "./period.js";
import { hasGrown } from "./range-notices.js";
import { closeSheet, sheetIdentity } from "./sheet.js";

const REFRESH = 15_000;

/**
 * @template Data
 * @typedef {object} Loaded
 * @property {Data & {names: KnownTeam[], range?: DataRange}} data Only a tab with a period has a range.
 * @property {() => Child} render
 * @property {() => Child} [sheet] This returns the tab's own sheet, if the URL asks for it.
 */

/**
 * @template Data
 * @typedef {{name: string, load: () => Promise<Loaded<Data>>}} Tab
 */

/**
 * @template Data, Item
 * @typedef {object} Report
 * @property {Tab<Data>[]} tabs
 * @property {string[]} params A change of one of these parameters asks for other data.
 * @property {(tab: Tab<Data>, data: Data | undefined) => Child} head The data may be another tab's.
 * @property {(params: URLSearchParams) => List<Item> | undefined} listFor
 * @property {Pick<Store<unknown>, "watch">[]} stores The page is drawn again when one of these changes.
 */

/**
 * @template Data @template {ListedItem} Item
 * @param {Report<Data, Item>} report @param {HTMLElement} root @param {AbortSignal} signal
 */
export function openReport(report, root, signal) {
  const { view } = route.value;
  const chosenTab = () => report.tabs.find((tab) => tab.name === route.value.params.get("tab")) ?? report.tabs[0];
  const queryKey = () => ["tab", ...report.params].map((name) => route.value.params.get(name)).join();
  /** This is the last data that was loaded, with its tab. @type {Loaded<Data> & {tab: Tab<Data>} | undefined} */
  let shown;
  /** @type {string | null} */
  let error = null;
  /** @type {ItemList<Item> | undefined} */
  let items;
  let lastRequest = 0;
  let before = { query: queryKey(), list: "", sheet: "" };
  /** This element had the focus when the sheet opened. @type {Element | null} */
  let opener = null;

  async function read() {
    const [requestId, tab] = [++lastRequest, chosenTab()];
    items?.checkRange();
    try {
      const loaded = await tab.load();
      if (requestId !== lastRequest) return;
      [shown, error] = [{ ...loaded, tab }, null];
    } catch (cause) {
      if (requestId === lastRequest) error = messageOf(cause);
    }
    redraw();
  }

  /** While older work is on its way, the range is cheap to ask for often, and the figures are not. */
  async function awaitOlderWork() {
    const range = shown?.data.range;
    if (!range?.fetching && !range?.fetchingBacklog) return;
    const now = await readRange(since()).catch(() => range);
    if (!signal.aborted && hasGrown(range, now)) read();
  }

  function routeChanged() {
    if (route.value.view !== view) return;
    const { params } = route.value;
    const now = { query: queryKey(), list: `${sheetIdentity()} ${days()}`, sheet: sheetIdentity() };
    if (now.sheet && now.sheet !== before.sheet && !document.activeElement?.closest(".sheet")) opener = document.activeElement;
    if (now.list !== before.list) {
      const list = report.listFor(params);
      items = list && new ItemList(list, redraw);
    }
    if (now.query !== before.query) read();
    const closed = before.sheet && !now.sheet && document.activeElement?.closest(".sheet");
    before = now;
    redraw();
    if (closed && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  }

  function redraw() {
    if (signal.aborted || !workspace.value) return;
    const loaded = shown?.tab === chosenTab() ? shown : undefined;
    const [oldSheet, within] = [root.querySelector(".sheet"), document.activeElement?.closest("#view [tabindex='-1']")];
    draw(root,
      h("div.report-frame",
        h("div.page", { tabindex: -1 },
          h("div.report",
            h("div.report-head", h("h1", view.title), report.head(chosenTab(), shown?.data)),
            errorNote(error),
            loaded ? loaded.render() : !error && h("p.quiet", "Loading…"))),
        loaded && (items?.render(loaded.data.names) ?? loaded.sheet?.())));

    const sheet = root.querySelector(".sheet");
    // A control that went away, as with the row that it removed, leaves the focus in its section.
    const successor = sheet && sheet !== oldSheet && !route.value.item ? sheet : document.activeElement === document.body && within;
    if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
  }

  // This runs after the shell's handler, which closes a panel or leaves a field first.
  addEventListener("keydown", (event) => {
    const free = !event.defaultPrevented && !document.querySelector("dialog[open], :popover-open");
    if (event.key === "Escape" && free && sheetIdentity()) closeSheet();
  }, { signal });
  highlighted.set("");
  for (const store of [workspace, highlighted, ...report.stores]) store.watch(redraw, signal);
  workspace.watch(awaitOlderWork, signal);
  route.watch(routeChanged, signal);
  edits.watch(read, signal);
  routeChanged();
  poll(read, REFRESH, signal);
}
