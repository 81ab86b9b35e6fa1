/** @import { IssueWrite } from "../api/fragments.js" */
/** @import { SectionProps } from "./sections.js" */
import { describe, isOwn, isPending } from "../actions/writes.js";
import { graphql } from "../api/graphql.js";
import { mayEdit } from "../api/workspace.js";
import { icon } from "../components/icons.js";
import { mutate } from "../components/toast.js";
import { h } from "../lib/dom.js";

const DISMISS = graphql("mutation DismissWrite($id: ID!) { dismissWrite(id: $id) { id } }");

/** Comments are listed with the others of their kind. @param {SectionProps} props */
export function writes({ item, refresh }) {
  return item.__typename === "Issue" && writeList(item.writes.filter(({ kind }) => kind !== "COMMENT"), refresh);
}

/** Lists writes that are on their way, or have failed. @param {IssueWrite[]} list @param {() => void} refresh */
export function writeList(list, refresh) {
  return list.length > 0 && h("ul.writes", { "aria-label": "Changes asked for" }, list.map((write) => row(write, refresh)));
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
