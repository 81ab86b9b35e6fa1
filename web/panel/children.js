/** @import { SectionProps } from "./sections.js" */
import { avatar, laneIcon } from "../components/indicators.js";
import { titledLink } from "../components/item-link.js";
import { h } from "../lib/dom.js";
import { section } from "./section.js";

const MAX_CHILDREN = 50;

/** @param {SectionProps} props */
export function children({ item }) {
  if (item.__typename !== "Issue" || !item.children.length) return null;
  const { done = 0, total = 0 } = item.progress ?? {};
  return section("Sub-issues",
    h("div.inline",
      h("progress", { value: done, max: total || 1, "aria-label": "Sub-issues done" }),
      h("span.quiet", { title: "Of those that are mirrored. Cancelled ones do not count." }, `${done} of ${total} done`),
      h("a.button.plain.on-board", { href: `/?${new URLSearchParams({ parent: item.key })}` }, "Show on the board")),
    h("ul.links", item.children.slice(0, MAX_CHILDREN).map((child) =>
      h("li.link", { key: child.id },
        laneIcon(child.state, { labelled: true }),
        h("span.link-text", titledLink("issue", child)),
        child.assignees.slice(0, 1).map(avatar)))),
    item.children.length > MAX_CHILDREN && h("p.quiet", `${item.children.length - MAX_CHILDREN} more`));
}
