// A button below a list adds rows above itself, where the next Tab would pass them by.

/**
 * Returns a click handler that runs `show` and then moves the focus to the first row that it added.
 * @param {string} frame This selects the button's ancestor that holds the rows.
 * @param {string} links This selects the rows' links.
 * @param {() => unknown} show It settles once the rows are drawn.
 */
export function showMoreHandler(frame, links, show) {
  return async (/** @type {Event} */ event) => {
    const button = /** @type {HTMLElement} */ (event.currentTarget);
    const list = /** @type {Element} */ (button.closest(frame));
    const rows = () => /** @type {HTMLElement[]} */ ([...list.querySelectorAll(links)]);
    const before = new Set(rows());
    await show();
    // A button that went away has left the focus around the list. Anywhere else, the reader moved it.
    if (document.activeElement !== button && !document.activeElement?.contains(list)) return;
    const after = rows();
    const firstNew = after[after.findLastIndex((row) => before.has(row)) + 1];
    const next = firstNew ?? (button.isConnected ? button : after.at(-1));
    next?.focus({ preventScroll: true });
    (next?.closest("li") ?? next)?.scrollIntoView({ block: "nearest" });
  };
}
