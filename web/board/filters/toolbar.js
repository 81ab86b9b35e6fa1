/** @import { Board } from "../boards.js" */
/** @import { IssueCounts } from "../queries.js" */
/** @import { FilterMenu } from "./filter-menu.js" */
/** @import { SavedViewsMenu } from "../saved-views.js" */
import { popover, select } from "../../components/controls.js";
import { icon } from "../../components/icons.js";
import { isSinceYesterday, sinceYesterdayButton } from "../../events/since-yesterday.js";
import { h } from "../../lib/dom.js";
import { formatNumber } from "../../lib/format.js";
import { navigate, route, urlWith } from "../../shell/router.js";
import { boardExport } from "../export.js";
import { FACETS, filterFrom, NO_FILTERS } from "./facets.js";
import { searchField } from "./search.js";

/** @type {(keyof IssueCounts)[]} */
const SHOWN_COUNTS = ["active", "queued", "blocked", "todo", "backlog", "done"];

/** @param {URLSearchParams} params */
export function swimlaneFacet(params) {
  return FACETS.find((facet) => facet.swimlanes && facet.param === params.get("group"));
}

/** @param {Board} board @param {FilterMenu[]} menus @param {SavedViewsMenu} savedViews @param {IssueCounts | undefined} counts */
export function toolbar(board, menus, savedViews, counts) {
  const { params } = route.value;
  /** @type {[string, string][]} */
  const groupings = FACETS.filter((facet) => facet.swimlanes).map(({ param }) => [param, `By ${param}`]);
  const grouped = swimlaneFacet(params)?.param ?? "";
  return h("div.toolbar",
    searchField(),
    h("div.filters",
      sinceYesterdayButton(),
      menus.filter((menu) => menu.isShown).map((menu) => menu.render()),
      moreFilters(menus.filter((menu) => !menu.isShown)),
      !isSinceYesterday() && h("span.grouping",
        select({ class: grouped ? "filter active" : "filter", "aria-label": "Swimlanes", value: grouped },
          [["", "No swimlanes"], ...groupings],
          (group) => navigate(urlWith({ group }))),
        icon("chevron")),
      savedViews.render(),
      !isSinceYesterday() && boardExport(board),
      Object.keys(filterFrom(params)).length > 0 && h("a.button.plain", { href: urlWith(NO_FILTERS) }, "Clear")),
    counts && h("ul.counts", { "aria-label": "Status counts" },
      SHOWN_COUNTS.map((name) => h("li", { "data-count": name }, h("strong", formatNumber(counts[name])), ` ${name}`))));
}

/** @param {FilterMenu[]} menus */
function moreFilters(menus) {
  /** @param {FilterMenu} menu */
  function reveal(menu) {
    document.getElementById("more-filters")?.hidePopover();
    menu.reveal();
  }
  return menus.length > 0 && [
    h("button.filter", { key: "more", popovertarget: "more-filters", "aria-label": "More filters" }, "More", icon("chevron")),
    popover({ id: "more-filters", label: "More filters" },
      h("div.menu", menus.map((menu) => h("button.option", { key: menu.facet.param, onclick: () => reveal(menu) }, menu.facet.title)))),
  ];
}
