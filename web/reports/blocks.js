// These are the boxes and headings that a report is made of.

/** @import { Child, Props } from "../lib/dom.js" */
import { h } from "../lib/dom.js";

/** @param {string} title @param {Child} about @param {Child[]} children */
export function block(title, about, ...children) {
  return h("section.block", { key: title, "aria-label": title, tabindex: -1 },
    h("div", h("h2", title), about && h("p.quiet", about)),
    children);
}

/** A section is a block with controls beside its heading. @param {string} title @param {Child} controls @param {Child[]} children */
export function section(title, controls, ...children) {
  return h("section.block", { key: title, "aria-label": title, tabindex: -1 },
    h("div.section-head", h("h2", title), controls),
    children);
}

/** @param {Child[]} children */
export function emptyNote(...children) {
  return h("p.nothing.quiet", children);
}

/** Shows the first rows, and the rest on request. @param {Child[]} rows @param {number} limit */
export function collapseAfter(rows, limit) {
  if (rows.length <= limit + 1) return rows;
  return [rows.slice(0, limit), h("details.rest", h("summary", `${rows.length - limit} more`), rows.slice(limit))];
}

/** @param {string} title @param {Child} about @param {Child} action */
export function chartHeader(title, about, action) {
  return h("header", h("div", h("h3", title), h("p.quiet", about)), action);
}

/**
 * A meter is a name, a bar and a figure. Without `href` there is nothing to open.
 * @param {{key: string, title?: Child, fraction: number, figure: Child, href: string | false, fill?: string | false, props?: Props}} meter
 */
export function meter({ key, title = key, fraction, figure, href, fill, props }) {
  return h(href ? "a.meter" : "div.meter.quiet", { key, href, ...props },
    h("span.clip", title),
    h("span.meter-track", fraction > 0 && h("span.fill", { class: fill, style: { width: `${100 * fraction}%` } })),
    h("span.count", " ", figure));
}
