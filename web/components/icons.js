import { h } from "../lib/dom.js";

const RING = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2z";
const BRANCH = "M4 5.5v5M4 2.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3zM4 10.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3z";
const TIP = "M12 10.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3z";
const BARS = ["M2 9h3v4H2z", "M6.5 6h3v7h-3z", "M11 3h3v10h-3z"];

/** Shapes are drawn on a 16 by 16 grid. @type {Record<string, {line?: string, dashed?: string, solid?: string, faint?: string}>} */
const SHAPES = {
  backlog: { dashed: RING },
  todo: { line: RING },
  queued: { line: `${RING}M8 5v3l2 1.5` },
  blocked: { line: `${RING}M5.5 8h5` },
  half: { line: RING, solid: "M8 4.5a3.5 3.5 0 0 1 0 7z" },
  mostly: { line: RING, solid: "M8 4.5A3.5 3.5 0 1 1 4.5 8H8z" },
  done: { line: `${RING}M5.5 8.2l1.8 1.8 3.2-3.6` },
  cancelled: { line: `${RING}M6 6l4 4M10 6l-4 4` },
  archive: { line: "M2 3h12v3H2zM3 6v7h10V6M6.5 9h3" },
  urgent: { line: "M4.5 2.5h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2zM8 5v3.5M8 11v.01" },
  high: { solid: BARS.join("") },
  medium: { solid: BARS[0] + BARS[1], faint: BARS[2] },
  low: { solid: BARS[0], faint: BARS[1] + BARS[2] },
  none: { line: "M2.5 8h1.5M7.25 8h1.5M12 8h1.5" },
  pull: { line: `${BRANCH}${TIP}M12 10.5V6a2 2 0 0 0-2-2H8.5` },
  draft: { line: `${BRANCH}${TIP}M12 7.5v.01M12 4v.01` },
  merged: { line: `${BRANCH}M4 5.5c1 2.5 3 3 6.5 3M12 7a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3z` },
  closed: { line: `${BRANCH}${TIP}M12 10.5V8.5M10.5 2.5l3 3M13.5 2.5l-3 3` },
  check: { line: "M3.5 8.5l3 3 6-7" },
  cross: { line: "M4 4l8 8M12 4l-8 8" },
  question: { line: `${RING}M6.3 6.5a1.75 1.75 0 1 1 2.4 1.6c-.5.2-.7.5-.7.9M8 11.2v.01` },
  comment: { line: "M3 3h10a1 1 0 0 1 1 1v6a1 1 0 0 1-1 1H8l-3 2.5V11H3a1 1 0 0 1-1-1V4a1 1 0 0 1 1-1z" },
  agent: { line: "M4.5 5.5h7a2 2 0 0 1 2 2V11a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2V7.5a2 2 0 0 1 2-2zM8 5.5v-3M6 8.7v1M10 8.7v1" },
  person: { line: "M8 2.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM3 13.5c.4-2.3 2.3-3.5 5-3.5s4.6 1.2 5 3.5" },
  play: { line: "M5 3l8 5-8 5z" },
  pause: { line: "M5.5 3.5v9M10.5 3.5v9" },
  pin: { line: "M5.5 2.5h5M6.5 2.5v4L4 10h8L9.5 6.5v-4M8 10v4" },
  search: { line: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5l3 3" },
  chevron: { line: "M4.5 6.5L8 10l3.5-3.5" },
  arrow: { line: "M3 8h10M9.5 4.5L13 8l-3.5 3.5" },
  up: { line: "M8 13V3M4.5 6.5L8 3l3.5 3.5" },
  down: { line: "M8 3v10M4.5 9.5L8 13l3.5-3.5" },
  pencil: { line: "M3 13l.6-3L11 2.6 13.4 5 6 12.4zM9.5 4.2l2.3 2.3" },
  plus: { line: "M8 3.5v9M3.5 8h9" },
  external: { line: "M6.5 3.5h-3v9h9v-3M9.5 2.5h4v4M13.5 2.5L8 8" },
  download: { line: "M8 2.5v8M4.5 7L8 10.5 11.5 7M3 13.5h10" },
  refresh: { line: "M13.3 9.5A5.5 5.5 0 1 1 12.5 4.8M13 2v3.2H9.8" },
  copy: { line: "M5.5 5.5h8v8h-8zM3.5 10.5h-1v-8h8v1" },
  bolt: { line: "M9 2L3.5 9H8l-1 5 5.5-7H8z" },
  list: { line: "M2.5 4h11M2.5 8h11M2.5 12h6" },
  flow: { line: "M2.5 2.5h4v4h-4zM9.5 9.5h4v4h-4zM4.5 6.5v3a2 2 0 0 0 2 2h3" },
  warning: { line: "M8 2.5l6 10.5H2zM8 6.8v2.4M8 11.2v.01" },
  info: { line: `${RING}M8 7.5V11M8 5.2v.01` },
  theme: { line: RING, solid: "M8 2a6 6 0 0 1 0 12z" },
  calendar: { line: "M2.5 4h11v9.5h-11zM2.5 7h11M5.5 2.5V5M10.5 2.5V5" },
  children: { line: "M4 2.5V10a1.5 1.5 0 0 0 1.5 1.5H8M4 5.5h4M10.5 5.5h3M10.5 11.5h3" },
  bookmark: { line: "M4 2.5h8v11L8 10.5l-4 3z" },
  leave: { line: "M6.5 2.5h-4v11h4M6.5 8h7M11 5.5L13.5 8 11 10.5" },
};

/**
 * @param {string} name
 * @param {{tone?: string, label?: string}} [options] Without a label it is decoration.
 */
export function icon(name, { tone, label } = {}) {
  const paths = Object.entries(SHAPES[name]).map(([kind, d]) => h("path", { class: kind, d }));
  const meaning = label ? { role: "img", "aria-label": label, title: label } : { "aria-hidden": true };
  return h("span.icon", { "data-tone": tone, ...meaning }, h("svg", { viewBox: "0 0 16 16" }, paths));
}
