/** @import { ItemFilter } from "#graphql" */
/** @import { Open } from "../shell/views.js" */
/** @import { Board } from "./boards.js" */
/** @import { Facet } from "./filters/facets.js" */
import { intendedMoves } from "../actions/writes.js";
import { socketState } from "../api/socket.js";
import { workspace } from "../api/workspace.js";
import { errorNote } from "../components/controls.js";
import { RecentEvents } from "../events/recent-events.js";
import { isSinceYesterday, sinceYesterday } from "../events/since-yesterday.js";
import { draw, h } from "../lib/dom.js";
import { AbortSequence, afterNextFrame } from "../lib/tasks.js";
import { route } from "../shell/router.js";
import { animateRedraw } from "./cards/animation.js";
import { allowDragging } from "./cards/drag.js";
import { keepFocusInView, markOpenCard } from "./cards/focus.js";
import { holdScroll } from "./cards/scroll-anchor.js";
import { emptyView } from "./empty.js";
import { FACETS, filterFrom } from "./filters/facets.js";
import { FilterMenu } from "./filters/filter-menu.js";
import { isKeyOrUrl } from "./filters/search.js";
import { SearchedItem } from "./filters/searched-item.js";
import { swimlaneFacet, toolbar } from "./filters/toolbar.js";
import { cutOffNotice, lanes, revealFirstCard, swimlanes } from "./lanes.js";
import { LiveLanes } from "./live-lanes.js";
import { OldBacklog } from "./old-backlog.js";
import { SavedViewsMenu } from "./saved-views.js";
import { Swimlanes } from "./swimlanes.js";

/** Changes that come within this many milliseconds of a redraw are drawn together. */
const REDRAW_COOLDOWN = 100;

/** @param {Board} board @returns {Open} */
export function openBoard(board) {
  return (root, signal) => new BoardView(board, root, signal).open();
}

class BoardView {
  /** The URL asks for this model. @type {LiveLanes | Swimlanes | undefined} */
  #wanted;
  /** This model stays on the screen until `#wanted` has loaded, so that nothing flashes. @type {LiveLanes | Swimlanes | undefined} */
  #shown;
  /** This is set if the search of `#wanted` is a key or a URL. @type {SearchedItem | null} */
  #searched = null;
  /** This is set while the URL asks for it in place of the lanes. @type {RecentEvents | null} */
  #recent = null;
  #choices = "";
  #generation = 0;
  #hasRevealedCard = false;

  /** @param {Board} board @param {HTMLElement} root @param {AbortSignal} signal */
  constructor(board, root, signal) {
    this.board = board;
    this.root = root;
    this.signal = signal;
    this.models = new AbortSequence(signal);
    this.menus = FACETS.map((facet) => new FilterMenu(facet, board, () => this.#redraw(), signal));
    this.savedViews = new SavedViewsMenu(() => this.#redraw());
    this.oldBacklog = board.lanes.includes("BACKLOG") ? new OldBacklog(() => this.#redraw(), signal) : null;
  }

  open() {
    route.watch(() => this.#navigated(), this.signal);
    workspace.watch(() => {
      for (const menu of this.menus) menu.refresh();
      // The viewer's accounts may be in the filter.
      this.#navigated();
    }, this.signal);
    intendedMoves.watch(() => this.#redraw(), this.signal);
    allowDragging(this.root, this.signal);
    socketState.watch(() => this.#redraw(), this.signal);
    this.#navigated();
  }

  #navigated() {
    const { params } = route.value;
    const [filter, facet] = [filterFrom(params), swimlaneFacet(params)];
    const choices = JSON.stringify([filter, facet?.param, isSinceYesterday()]);
    if (choices !== this.#choices) {
      this.#choices = choices;
      this.#follow(filter, facet);
      for (const menu of this.menus) menu.refresh();
    }
    this.#redraw();
  }

  /** @param {ItemFilter} filter @param {Facet | undefined} facet */
  #follow(filter, facet) {
    const [changed, signal] = [() => this.#changed(), this.models.next()];
    this.#wanted = facet ? new Swimlanes(this.board, filter, facet, changed) : new LiveLanes(this.board, filter, changed);
    this.#wanted.follow(signal);
    this.#recent = isSinceYesterday() ? new RecentEvents(filter, () => keepFocusInView(() => this.#redraw()), signal) : null;
    // Once the item is mirrored the search finds it alone, and no update takes the other cards away.
    const on = { changed: () => this.#redraw(), arrived: () => this.#follow(filter, facet) };
    this.#searched = filter.search && isKeyOrUrl(filter.search) ? new SearchedItem(filter.search, this.board, on, signal) : null;
  }

  #changed() {
    if (this.#wanted === this.#shown) {
      this.#searched?.read();
      return this.#showChanges();
    }
    if (this.#wanted?.loaded || this.#wanted?.error) {
      this.#shown = this.#wanted;
      this.#generation++;
      this.#hasRevealedCard = false;
    }
    this.#redraw();
  }

  #showChanges = afterNextFrame(() => {
    if (this.#recent || this.signal.aborted) this.#redraw();
    else animateRedraw(this.root, () => holdScroll(this.root, () => this.#redraw()));
  }, REDRAW_COOLDOWN);

  #redraw() {
    if (this.signal.aborted) return;
    const model = this.#shown;
    const searched = model === this.#wanted ? this.#searched : null;
    draw(this.root,
      h("h1.unseen", this.board.title),
      toolbar(this.board, this.menus, this.savedViews, model?.counts),
      this.#recent ? h("div.board", { key: "recent" }, sinceYesterday(this.#recent)) : [
        socketState.value !== "lost" && errorNote(model?.error),
        this.oldBacklog?.render(),
        model instanceof Swimlanes && cutOffNotice(model),
        Boolean(model?.total) && searched?.notMirroredNotice(),
        h("div.board", { key: this.#generation, "aria-busy": model !== this.#wanted }, model?.loaded && this.#cards(model, searched)),
      ]);
    this.#hasRevealedCard ||= revealFirstCard(this.root);
    markOpenCard();
  }

  /** @param {LiveLanes | Swimlanes} model @param {SearchedItem | null} searched */
  #cards(model, searched) {
    if (!model.total) return emptyView(this.board, model.filter, model.counts, searched);
    return model instanceof Swimlanes ? swimlanes(model) : lanes(model);
  }
}
