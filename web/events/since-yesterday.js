// "Since yesterday" takes the place of a view's lanes, and lists what happened under the same filter.

/** @import { RecentEvent, RecentEvents } from "./recent-events.js" */
import { errorNote, notice } from "../components/controls.js";
import { exportLink } from "../components/export.js";
import { icon } from "../components/icons.js";
import { avatars, itemIcon } from "../components/indicators.js";
import { itemLink, kindOf, nameOf, shortKey, titleOf } from "../components/item-link.js";
import { showMoreHandler } from "../components/show-more.js";
import { dayAndTime } from "../components/time.js";
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { navigate, route, urlWith } from "../shell/router.js";
import { eventLine, isUndated } from "./event-line.js";

const fullDay = new Intl.DateTimeFormat(undefined, { weekday: "long", month: "long", day: "numeric" });

export function isSinceYesterday() {
  const { view, params } = route.value;
  return Boolean(view.filtered) && params.get("since") === "yesterday";
}

/** From a page that has no lanes, it opens over the board. */
export function toggleSinceYesterday() {
  const since = isSinceYesterday() ? null : "yesterday";
  navigate(route.value.view.filtered ? urlWith({ since }) : "/?since=yesterday");
}

export function sinceYesterdayButton() {
  const isOn = isSinceYesterday();
  return h("button.filter", { key: "since", class: isOn && "active", "aria-pressed": isOn, onclick: toggleSinceYesterday },
    "Since yesterday");
}

/** @param {RecentEvents} recent */
export function sinceYesterday(recent) {
  const { since, watchedSince, hasMore } = recent;
  const events = recent.events.filter((event) => !isUndated(event));
  const groups = [...Map.groupBy(events, ({ item }) => item.id).values()];
  const summary = `${hasMore ? "The latest " : ""}${plural(events.length, "event")} on ${plural(groups.length, "item")}`;
  const isFiltered = Object.keys(recent.filter).length > 0;
  const showEarlier = showMoreHandler(".since-yesterday", ".card-title", () => recent.showMore());
  return h("section.since-yesterday.rows", { "aria-label": "Since yesterday" },
    h("div.since-head",
      h("h2", "Since the start of ", h("time", { datetime: since.toISOString() }, fullDay.format(since))),
      h("span.quiet", { role: "status" }, recent.loaded ? groups.length > 0 && summary : !recent.error && "Loading…"),
      exportLink("these events", "events", { ...recent.filter, since: since.toISOString() })),
    errorNote(recent.error),
    watchedSince && new Date(watchedSince) > since && notice("partial", icon("info", { tone: "warn" }),
      ["Laneway has followed some scopes only since ", dayAndTime(watchedSince), ". Earlier events may be missing, such as checks."], null),
    recent.loaded && !groups.length && !hasMore
      && h("p.since-none.quiet", isFiltered ? "No event since then is of an item that these filters match." : "There has been no event since then."),
    h("ul.cards",
      groups.map(group),
      hasMore && h("li.more", h("button.plain", { onclick: showEarlier }, "Show earlier events"))));
}

/** Items come by their latest event, and each one's events in the order in which they happened. @param {RecentEvent[]} events */
function group(events) {
  const [{ item }] = events;
  const link = { class: "card-title", id: `since-${item.id}`, "aria-label": nameOf(item) };
  return h("li.card", { key: item.id, "data-key": item.key },
    h("span.card-key",
      itemIcon(item),
      h("span.clip", { title: item.key }, shortKey(item.key))),
    itemLink(kindOf(item), item.key, link, titleOf(item)),
    avatars(item),
    h("ol.events", events.toReversed().map((event) => eventLine(event))));
}
