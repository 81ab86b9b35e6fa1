// The period is the window of time that a report covers.

import { h } from "../lib/dom.js";
import { route, urlWith } from "../shell/router.js";

const CHOICES = [7, 30, 90];
const DEFAULT_DAYS = 30;
export const DAY = 86_400_000;

export function days() {
  return CHOICES.find((each) => each === Number(route.value.params.get("days"))) ?? DEFAULT_DAYS;
}

export function since(now = Date.now()) {
  return new Date(now - days() * DAY).toISOString();
}

export function periodTabs() {
  return h("nav.tabs.small", { "aria-label": "Period" }, CHOICES.map((each) =>
    h("a", { href: urlWith({ days: each === DEFAULT_DAYS ? null : String(each) }), "aria-current": each === days() }, `${each} days`)));
}
