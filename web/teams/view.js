/** @import { Loaded } from "./tabs.js" */
import { messageOf } from "../api/client.js";
import { readRange } from "../api/data-range.js";
import { workspace } from "../api/workspace.js";
import { errorNote } from "../components/controls.js";
import { draw, h } from "../lib/dom.js";
import { capitalize, formatNumber } from "../lib/format.js";
import { poll } from "../lib/tasks.js";
import { route } from "../shell/router.js";
import { openedRecords } from "./catalog/records.js";
import { edits } from "./edit.js";
import { highlighted } from "./overview/exchange.js";
import { FIGURES, ItemList } from "./overview/item-list.js";
import { days, since } from "./overview/period.js";
import { hasGrown } from "./overview/range-notices.js";
import { closeSheet, sheetIdentity } from "./sheet.js";
import { TABS } from "./tabs.js";

const REFRESH = 15_000;

/** @type {import("../shell/views.js").Open} */
export function open(root, signal) {
  /** This is the last data that was loaded, with its tab. @type {Loaded & {tab: typeof TABS[0]} | undefined} */
  let shown;
  /** @type {string | null} */
  let error = null;
  /** @type {ItemList | undefined} */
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
    if (route.value.view.name !== "teams") return;
    const { params } = route.value;
    const now = { query: queryKey(), list: `${sheetIdentity()} ${days()}`, sheet: sheetIdentity() };
    if (now.sheet && now.sheet !== before.sheet && !document.activeElement?.closest(".sheet")) opener = document.activeElement;
    if (now.list !== before.list) {
      const figure = FIGURES.get(params.get("items") ?? "");
      items = figure && new ItemList(figure, params, redraw);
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
    const team = route.value.params.get("team");
    const [oldSheet, within] = [root.querySelector(".sheet"), document.activeElement?.closest("#view [tabindex='-1']")];
    draw(root,
      h("div.teams-frame",
        h("div.page", { tabindex: -1 },
          h("div.teams",
            h("div.teams-head", h("h1", "Teams"), tabs(shown?.data.pending.length ?? 0)),
            errorNote(error),
            loaded ? loaded.render() : !error && h("p.quiet", "Loading…"))),
        loaded && (items?.render(loaded.data.names) ?? (team && loaded.teamSheet?.(team)))));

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
  for (const store of [workspace, highlighted, openedRecords]) store.watch(redraw, signal);
  workspace.watch(awaitOlderWork, signal);
  route.watch(routeChanged, signal);
  edits.watch(read, signal);
  routeChanged();
  poll(read, REFRESH, signal);
}

function chosenTab() {
  return TABS.find((tab) => tab.name === route.value.params.get("tab")) ?? TABS[0];
}

/** The key changes when the URL asks for other data. */
function queryKey() {
  return ["tab", "days", "status"].map((name) => route.value.params.get(name)).join();
}

/** @param {number} pending */
function tabs(pending) {
  return h("nav.tabs", { "aria-label": "Teams" }, TABS.map((tab) =>
    h("a", { href: tab === TABS[0] ? "/teams" : `/teams?tab=${tab.name}`, "aria-current": tab === chosenTab() },
      capitalize(tab.name),
      tab.name === "changes" && pending > 0 && h("span.pending", formatNumber(pending), h("span.unseen", " pending")))));
}
