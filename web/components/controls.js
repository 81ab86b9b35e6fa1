/** @import { Child, Props } from "../lib/dom.js" */
import { h, valueOf } from "../lib/dom.js";
import { icon } from "./icons.js";

const MARGIN = 8;

/** @param {string} name @param {string} label @param {Props} props */
export function iconButton(name, label, props) {
  return h("button.plain", { type: "button", "aria-label": label, title: label, ...props }, icon(name));
}

/**
 * A provider's URL is a link only if it is a web address.
 * @param {string} url @param {Child[]} children
 */
export function externalLink(url, ...children) {
  if (!/^https?:\/\//i.test(url)) return null;
  return h("a.button", { href: url, target: "_blank", rel: "noopener noreferrer" }, children);
}

/**
 * @param {Props} props @param {[value: string, title: string][]} options
 * @param {(value: string) => void} choose
 */
export function select(props, options, choose) {
  const onchange = (/** @type {Event} */ event) => choose(valueOf(event));
  return h("select", { ...props, onchange }, options.map(([value, title]) => h("option", { value }, title)));
}

/**
 * The popover opens under the button whose `popovertarget` is `id`.
 * @param {{id: string, label: string, opened?: () => void}} options @param {Child[]} children
 */
export function popover({ id, label, opened }, ...children) {
  /** @param {ToggleEvent} event */
  function onbeforetoggle({ newState, target }) {
    const button = document.querySelector(`[popovertarget="${id}"]`);
    if (newState !== "open" || !button || !(target instanceof HTMLElement)) return;
    const { left, bottom } = button.getBoundingClientRect();
    target.style.top = `${bottom + MARGIN / 2}px`;
    target.style.left = `clamp(${MARGIN}px, ${left}px, 100vw - var(--width) - ${MARGIN}px)`;
    opened?.();
  }
  const props = { id, key: id, popover: true, role: "dialog", "aria-label": label, onbeforetoggle };
  return h("div.popover", props, children);
}

/** @param {string} label @param {Child[]} headings @param {Child[]} rows */
export function table(label, headings, rows) {
  return h("div.table", { role: "group", "aria-label": label, tabindex: 0 },
    h("table",
      h("thead", h("tr", headings.map((heading) => h("th", { scope: "col" }, heading)))),
      h("tbody", rows)));
}

/** Rows without a value are left out. @param {[name: string, value: Child][]} rows */
export function definitionList(rows) {
  const given = rows.filter(([, value]) => (Array.isArray(value) ? value.length : value || value === 0));
  return h("dl.facts", given.map(([name, value]) => h("div", h("dt", name), h("dd", value))));
}

/** @param {string | null | undefined} message */
export function errorNote(message) {
  return message ? h("p.error-note", { role: "alert" }, icon("warning"), h("span", message)) : null;
}

/** A notice is a line above a view. @param {string} kind @param {Child} mark @param {Child} text @param {Child} action */
export function notice(kind, mark, text, action) {
  return h("div.notice", { key: kind, class: kind, role: "status" }, h("p.problem", mark, h("span", text)), action);
}

/** The server's advice marks commands with backticks. @param {string} text */
export function withCode(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", part) : part));
}
