// A board has one set of lanes, or a set for each swimlane.

/** @import { Item } from "../api/fragments.js" */
/** @import { Lane } from "./lane.js" */
/** @import { LiveLanes } from "./live-lanes.js" */
/** @import { Row, Swimlanes } from "./swimlanes.js" */
import { pendingLane, withIntendedMove } from "../actions/writes.js";
import { providerTitle } from "../api/workspace.js";
import { errorNote, notice } from "../components/controls.js";
import { icon } from "../components/icons.js";
import { avatar, laneIcon } from "../components/indicators.js";
import { h } from "../lib/dom.js";
import { formatNumber, humanize } from "../lib/format.js";
import { card } from "./cards/card.js";

/** @typedef {Pick<Lane, "name" | "count" | "cursor" | "cards" | "chunks">} ShownLane */

/** @type {{"--cards": number}[]} */
const chunkStyles = [];
/** @type {Map<Element, IntersectionObserver>} */
const observers = new Map();

/** @param {LiveLanes} live */
export function lanes(live) {
  return h("div.lanes", { class: live.board.layout }, placed(live).map((each) => lane(live, each)));
}

/** @param {Swimlanes} model */
export function swimlanes(model) {
  return h("div.swimlanes", { class: model.board.layout }, model.rows.map((row) => swimlane(model, row)));
}

/** @param {Swimlanes} model */
export function cutOffNotice(model) {
  return model.isCutOff && notice("cut-off", icon("info", { tone: "info" }),
    `Only the ${formatNumber(model.rows.length)} largest swimlanes are shown. A filter finds any other.`,
    model.canShowMore && h("button", { onclick: () => model.showMore() }, "Show more swimlanes"));
}

/**
 * A phone shows one column at a time, and the first may be empty. Returns false while no card is drawn.
 * @param {Element} root
 */
export function revealFirstCard(root) {
  const lane = root.querySelector(".card")?.closest(".lane");
  const scroller = root.querySelector(".board > *");
  if (!lane || !scroller) return false;
  const { left, right } = lane.getBoundingClientRect();
  if (right > innerWidth) scroller.scrollLeft += left - (scroller.querySelector(".lane")?.getBoundingClientRect().left ?? 0);
  return true;
}

/** @param {Swimlanes} model @param {Row} row */
function swimlane(model, row) {
  const { group, live } = row;
  const created = (/** @type {Element} */ element) =>
    watchVisibility(element, ".swimlanes", (visible) => model.setVisible(row, visible));
  return h("details.swimlane", { key: row.key, open: true, created },
    h("summary",
      h("span.inline",
        icon("chevron"),
        group.value !== null && model.facet.isOfPeople && avatar({ name: group.title }),
        h("h2", group.title),
        model.facet.field === "repos" && group.provider && h("span.quiet", providerTitle(group.provider)),
        h("span.count", formatNumber(group.count)))),
    errorNote(live.error),
    h("div.lanes", { class: model.board.layout, "aria-busy": !live.loaded },
      placed(live).map((each) => lane(live, each, row))));
}

/**
 * A card with a pending move is drawn in the lane that it is going to, if the view has that lane.
 * @param {LiveLanes} live @returns {ShownLane[]}
 */
function placed(live) {
  const lanes = live.lanes.map(({ name, count, cursor, chunks }) => ({ name, count, cursor, chunks, cards: /** @type {Item[]} */ ([]) }));
  /** @type {[ShownLane, Item][]} */
  const moving = [];
  live.lanes.forEach(({ cards }, index) => {
    for (const item of cards.map(withIntendedMove)) {
      const to = item.__typename === "Issue" && pendingLane(item);
      const target = to && lanes.find((each) => each.name === to && each !== lanes[index]);
      if (target) moving.push([target, item]);
      else lanes[index].cards.push(item);
      if (target) lanes[index].count--;
    }
  });
  for (const [target, item] of moving) {
    // The move will be its newest update, so it goes first among the cards of its priority.
    const priority = (/** @type {Item} */ card) => (target.name === "DONE" ? "" : card.sortKey[0]);
    const at = target.cards.findIndex((card) => priority(card) <= priority(item));
    target.cards.splice(at < 0 ? target.cards.length : at, 0, item);
    target.count++;
  }
  return lanes;
}

/** @param {LiveLanes} live @param {ShownLane} lane @param {Row} [row] */
function lane(live, lane, row) {
  const title = humanize(lane.name);
  const rowId = encodeURIComponent(row?.key ?? "");
  const more = () => live.loadMore(lane.name);
  // In a swimlane, loading by scroll would keep the reader from ever reaching the next row.
  const created = (/** @type {Element} */ element) =>
    row || watchVisibility(element, ".columns .cards, .lanes.rows", (visible) => visible && more());
  return h("div.lane", { key: lane.name, "data-lane": lane.name, role: "group", "aria-label": title },
    h("div.lane-head",
      laneIcon(lane.name),
      h(row ? "h3" : "h2", title),
      live.loaded && h("span.count", formatNumber(lane.count))),
    h("div.cards", { role: "list" },
      lane.chunks.split(lane.cards).map(({ key, cards }) =>
        h("ul.chunk", { key, role: "none", style: chunkStyle(cards.length) }, cards.map((item) => card(item, rowId)))),
      lane.cursor && h("div.more", { key: lane.cursor, role: "listitem", created },
        h("button.plain", { onclick: more }, `${formatNumber(Math.max(1, lane.count - lane.cards.length))} more`))));
}

/** The same object is returned for the same size, so that `draw` leaves the style alone. @param {number} size */
function chunkStyle(size) {
  return chunkStyles[size] ??= { "--cards": size };
}

/**
 * @param {Element} element It is not yet in the document.
 * @param {string} scroller This selects the ancestor that scrolls it.
 * @param {(visible: boolean) => void} report It is called a little before the element comes into sight.
 */
function watchVisibility(element, scroller, report) {
  queueMicrotask(() => {
    // Until it is disconnected, an observer keeps its callback, and with that every card of an old drawing.
    for (const [watched, observer] of observers) {
      if (watched.isConnected) continue;
      observer.disconnect();
      observers.delete(watched);
    }
    const options = { root: element.closest(scroller), rootMargin: "500px" };
    const observer = new IntersectionObserver((entries) => report(entries[entries.length - 1].isIntersecting), options);
    observer.observe(element);
    observers.set(element, observer);
  });
}
