// The panel shows one item beside the view. It is live, and has a URL of its own.

/** @import { ItemAddress } from "../shell/router.js" */
/** @import { Details } from "./details.js" */
import { targetProps } from "../actions/target.js";
import { intendedMoves, withIntendedMove } from "../actions/writes.js";
import { CHANGES } from "../api/changes.js";
import { follow, retrying } from "../api/follow.js";
import { graphql } from "../api/graphql.js";
import { mayWork, providerTitle, workspace } from "../api/workspace.js";
import { cardFor } from "../board/cards/focus.js";
import { errorNote, externalLink, iconButton } from "../components/controls.js";
import { icon } from "../components/icons.js";
import { kindOf, nameOf, traceUrl } from "../components/item-link.js";
import { mutate } from "../components/toast.js";
import { draw, h, region } from "../lib/dom.js";
import { coalesced, poll, sleep } from "../lib/tasks.js";
import { itemUrl, navigate, route } from "../shell/router.js";
import { Comments } from "./comments.js";
import { readDetails } from "./details.js";
import { explanationSection, SECTIONS } from "./sections.js";

const RESYNC = graphql("mutation Resync($ref: String!) { resync(ref: $ref) }");
/** A read that changes nothing sends no update, but it does change the explanation. */
const RESYNC_DELAY = 1500;
/** The log does not tell of the queue, the deliveries or the scopes, which the panel shows too. */
const REFRESH_INTERVAL = 15_000;

/**
 * This lasts while one item is in the panel, even through a change of the item's key, which is a new address.
 * @typedef {{number: number, opener: Element | null, details?: Details}} OpenItem
 */

let openCount = 0;
/** This is set while the address follows the item to its current key. @type {OpenItem | undefined} */
let continued;

/** @param {ItemAddress} address @param {AbortSignal} signal */
export function open(address, signal) {
  const root = region("panel");
  const isContinued = continued?.details?.item?.key === address.ref;
  const opened = (isContinued && continued) || { number: ++openCount, opener: document.activeElement };
  continued = undefined;
  let { details } = opened;
  /** @type {string | null} */
  let error = null;

  const comments = new Comments(redraw, signal);

  async function read() {
    details = await readDetails(address);
    error = null;
    const { item, board } = details;
    if (item && !signal.aborted && (kindOf(item) !== address.kind || item.key !== address.ref)) {
      continued = { ...opened, details };
      navigate(itemUrl({ kind: kindOf(item), ref: item.key }), { replace: true });
    }
    redraw();
    return board.revision;
  }

  /** @param {string} reason */
  function failed(reason) {
    error = reason;
    redraw();
  }

  const refresh = coalesced(() => retrying(read, failed, signal), 250);

  async function readAgain() {
    if (!(await mutate(RESYNC, { ref: address.ref }, `Queued a read of ${address.ref}`))) return;
    await sleep(RESYNC_DELAY, signal);
    refresh();
  }

  function redraw() {
    if (signal.aborted) return;
    const item = details?.item && withIntendedMove(details.item);
    const hasAgents = Boolean(details && "agents" in details && details.agents.length);
    document.title = `${item ? nameOf(item) : address.ref} · Laneway`;
    const hadFocus = root.contains(document.activeElement);
    draw(root,
      h("section.panel", { role: "dialog", "aria-label": address.ref, tabindex: -1, ...(item?.__typename === "Issue" && targetProps(item)) },
        h("div.panel-bar",
          h("strong.clip", address.ref),
          item && externalLink(item.url, providerTitle(item.provider), icon("external")),
          mayWork() && h("button", { onclick: readAgain }, icon("refresh"), h("span.label", "Read again")),
          h("a.button", { href: traceUrl(address.ref) }, icon("flow"), h("span.label", "Trace")),
          iconButton("cross", "Close", { onclick: () => navigate(itemUrl(null)) })),
        h("div.panel-body", { key: opened.number },
          errorNote(error),
          !details && !error && h("p.quiet", { role: "status" }, "Loading…"),
          details && (item
            ? SECTIONS.map((section) => section({ item, explanations: details?.explain ?? [], timeline: details?.timeline, hasAgents, comments, refresh }))
            : [h("h2.panel-title", "Not mirrored"), explanationSection({ explanations: details.explain })]))));
    // What had the focus may be gone, as an Unlink button is once it has worked.
    if (hadFocus && !root.contains(document.activeElement)) frame().focus({ preventScroll: true });
  }

  const frame = () => /** @type {HTMLElement} */ (root.firstElementChild);

  redraw();
  if (!isContinued) {
    frame().scrollTop = 0;
    frame().focus({ preventScroll: true });
  }
  for (const store of [workspace, intendedMoves]) store.watch(redraw, signal);
  sleep(REFRESH_INTERVAL, signal).then(() => poll(refresh, REFRESH_INTERVAL, signal));
  follow({
    snapshot: read,
    query: CHANGES,
    variables: {},
    apply: ({ ids }) => {
      if (!details?.item || ids.includes(details.item.id)) refresh();
    },
    failed,
  }, signal);

  signal.addEventListener("abort", () => {
    // The next item takes the frame over, so that it does not slide in again.
    if (route.value.item) return;
    const hadFocus = root.contains(document.activeElement);
    draw(root);
    if (hadFocus) (cardFor(address.ref) ?? (opened.opener instanceof HTMLElement ? opened.opener : null))?.focus();
  });
}
