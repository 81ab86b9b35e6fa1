/** @import { IssueWrite } from "../api/fragments.js" */
/** @import { SectionProps } from "./sections.js" */
import { describe, isOwn, isPending } from "../actions/writes.js";
import { graphql } from "../api/graphql.js";
import { mayEdit } from "../api/workspace.js";
import { icon } from "../components/icons.js";
import { mutate } from "../components/toast.js";
import { h } from "../lib/dom.js";

const DISMISS = graphql("mutation DismissWrite($id: ID!) { dismissWrite(id: $id) { id } }");

/** Lists the writes that are on their way, and those that failed. @param {SectionProps} props */
export function writes({ item, refresh }) {
  if (item.__typename !== "Issue" || !item.writes.length) return null;
  return h("ul.writes", { "aria-label": "Changes asked for" }, item.writes.map((write) => row(write, refresh)));
}

/** @param {IssueWrite} write @param {() => void} refresh */
function row(write, refresh) {
  const pending = isPending(write);
  const dismiss = () => mutate(DISMISS, { id: write.id }, "Dismissed").then(refresh);
  return h("li.notice", { key: write.id, class: !pending && "failed" },
    h("p.problem",
      icon(pending ? "refresh" : "warning", { tone: pending ? "info" : "bad" }),
      h("span", describe(write), h("span.quiet", ` · asked by ${write.actor}`))),
    !pending && (isOwn(write) || mayEdit()) && h("button.small", { onclick: dismiss }, "Dismiss"),
    // The text of a comment that failed is nowhere else.
    !pending && write.kind === "COMMENT" && h("pre", write.text));
}
