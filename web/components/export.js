// An export is a link to a CSV route. The page fetches it, since a browser would save a refusal as the file.

import { messageOf, requestFile } from "../api/client.js";
import { h, region } from "../lib/dom.js";
import { icon } from "./icons.js";
import { toast } from "./toast.js";

/** A browser may still be reading the file for this long after the click. */
const KEEP_FILE = 60_000;

/** @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Arguments */

/**
 * @param {string} what It completes "Export … as CSV".
 * @param {string} field It is the query's field.
 * @param {Arguments} [args] They are the field's arguments, with those of its `filter` given directly.
 */
export function exportLink(what, field, args = {}) {
  const query = new URLSearchParams(Object.entries(args).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, String(value)])));
  const href = `/export/${field}.csv${query.size ? `?${query}` : ""}`;
  const label = `Export ${what} as CSV`;
  /** @param {MouseEvent} event */
  function onclick(event) {
    event.preventDefault();
    save(href, fileName(what), /** @type {HTMLElement} */ (event.currentTarget));
  }
  return h("a.export.button.plain", { href, "aria-label": label, title: label, onclick }, icon("download"), h("span.export-format", "CSV"));
}

/** Returns the exports that the view offers now. */
export function offeredExports() {
  const links = /** @type {NodeListOf<HTMLElement>} */ (region("view").querySelectorAll("a.export"));
  return [...links].filter((link) => !link.closest(".period[aria-busy=true]")).map((link) => ({ title: link.title, run: () => link.click() }));
}

/** @param {string} href @param {string} name @param {HTMLElement} link */
async function save(href, name, link) {
  if (link.ariaBusy) return;
  link.ariaBusy = "true";
  try {
    const file = URL.createObjectURL(await requestFile(href));
    Object.assign(document.createElement("a"), { href: file, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(file), KEEP_FILE);
    toast(`Exported ${name}`);
  } catch (error) {
    toast(`Nothing was exported. ${messageOf(error)}`, { failed: true });
  }
  link.ariaBusy = null;
}

/** Returns a name such as `laneway-pull-requests-2027-01-31.csv`. @param {string} what */
function fileName(what) {
  const now = new Date();
  const today = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  return `laneway-${what.replace(/^(the|these) /, "").replace(/\W+/g, "-")}-${today}.csv`;
}
