// One item, beside the view: live, and with a URL of its own.

/** @import { ItemAddress } from "../shell/router.js" */
/** @import { Details } from "./details.js" */
import { follow, retrying } from "../api/follow.js";
import { graphql } from "../api/graphql.js";
import { mayEdit, providerTitle, workspace } from "../api/workspace.js";
import { cardFor } from "../board/focus.js";
import { draw, h, region } from "../lib/dom.js";
import { coalesced, pause, poll } from "../lib/tasks.js";
import { errorNote, externalLink, iconButton } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { kindOf, traceUrl } from "../parts/item-link.js";
import { perform } from "../parts/toast.js";
import { go, itemUrl, route } from "../shell/router.js";
import { CHANGES, readDetails } from "./details.js";
import { explanation, SECTIONS } from "./sections.js";

const RESYNC = graphql("mutation Resync($ref: String!) { resync(ref: $ref) }");
/** A read that changes nothing wakes no one, but it does change the explanation. */
const READ_TIME = 1500;
/** The log does not tell of the queue, the deliveries or the scopes, which the panel shows too. */
const REREAD = 15_000;

/**
 * One stay of an item in the panel. It outlasts a change of the item's key, which is a new address.
 * @typedef {{number: number, opener: Element | null, details?: Details}} Visit
 */

let visits = 0;
/** Set while the address follows the item to its current key. @type {Visit | undefined} */
let continued;

/** @param {ItemAddress} address @param {AbortSignal} signal */
export function open(address, signal) {
  const root = region("panel");
  const isContinued = continued?.details?.item?.key === address.ref;
  const visit = (isContinued && continued) || { number: ++visits, opener: document.activeElement };
  continued = undefined;
  let { details } = visit;
  /** @type {string | null} */
  let error = null;

  async function read() {
    details = await readDetails(address);
    error = null;
    const { item, board } = details;
    if (item && !signal.aborted && (kindOf(item) !== address.kind || item.key !== address.ref)) {
      continued = { ...visit, details };
      go(itemUrl({ kind: kindOf(item), ref: item.key }), { replace: true });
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
    if (!(await perform(RESYNC, { ref: address.ref }, `Queued a read of ${address.ref}`))) return;
    await pause(READ_TIME, signal);
    refresh();
  }

  function redraw() {
    if (signal.aborted) return;
    const item = details?.item;
    document.title = `${address.ref} ${item?.title ?? ""} · Laneway`;
    const hadFocus = root.contains(document.activeElement);
    draw(root,
      h("section.panel", { role: "dialog", "aria-label": address.ref, tabindex: -1 },
        h("div.panel-bar",
          h("strong.clip", address.ref),
          item && externalLink(item.url, providerTitle(item.provider), icon("external")),
          mayEdit() && h("button", { onclick: readAgain }, icon("refresh"), h("span.label", "Read again")),
          h("a.button", { href: traceUrl(address.ref) }, icon("flow"), h("span.label", "Trace")),
          iconButton("cross", "Close", { onclick: () => go(itemUrl(null)) })),
        h("div.panel-body", { key: visit.number },
          errorNote(error),
          !details && !error && h("p.quiet", { role: "status" }, "Loading…"),
          details && (item
            ? SECTIONS.map((section) => section({ item, findings: details?.explain ?? [], refresh }))
            : [h("h2.panel-title", "Not mirrored"), explanation({ findings: details.explain })]))));
    // What had the focus may be gone, as an Unlink button is once it has worked.
    if (hadFocus && !root.contains(document.activeElement)) frame().focus({ preventScroll: true });
  }

  const frame = () => /** @type {HTMLElement} */ (root.firstElementChild);

  redraw();
  if (!isContinued) {
    frame().scrollTop = 0;
    frame().focus({ preventScroll: true });
  }
  workspace.watch(redraw, signal);
  pause(REREAD, signal).then(() => poll(refresh, REREAD, signal));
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
    if (hadFocus) (cardFor(address.ref) ?? (visit.opener instanceof HTMLElement ? visit.opener : null))?.focus();
  });
}
