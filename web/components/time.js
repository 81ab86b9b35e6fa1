import { h } from "../lib/dom.js";
import { relative } from "../lib/format.js";

const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const date = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

/** The element keeps its own text current, so that no view redraws just because time passed. */
class RelativeTime extends HTMLElement {
  static observedAttributes = ["datetime"];

  attributeChangedCallback() {
    this.title = exact.format(this.#time);
    this.refresh();
  }

  get #time() {
    return new Date(this.getAttribute("datetime") ?? 0);
  }

  refresh() {
    const text = relative(this.#time);
    if (this.textContent !== text) this.textContent = text;
  }
}

customElements.define("relative-time", RelativeTime);
setInterval(() => {
  for (const each of document.querySelectorAll("relative-time")) {
    /** @type {RelativeTime} */ (each).refresh();
  }
}, 5000);

/** @param {string} datetime */
export function dateOnly(datetime) {
  return h("time", { datetime }, date.format(new Date(datetime)));
}

/** The date is shown too, unless it is today's. @param {string} datetime */
export function timeOfDay(datetime) {
  const time = new Date(datetime);
  const today = time.toDateString() === new Date().toDateString();
  return h("time", { datetime }, (today ? clock : exact).format(time));
}

/** @param {string | null | undefined} datetime @param {string} [otherwise] */
export function relativeTime(datetime, otherwise = "never") {
  return datetime ? h("relative-time", { datetime }) : h("span.quiet", otherwise);
}
