/** @import { LinkOrigin, LinkRelation } from "#graphql" */
/** @import { Child } from "../lib/dom.js" */
/** @import { Link } from "./details.js" */
/** @import { Ends } from "./link-edits.js" */
/** @import { SectionProps } from "./sections.js" */
import { mayWork } from "../api/workspace.js";
import { iconButton } from "../components/controls.js";
import * as indicators from "../components/indicators.js";
import { itemLink, kindOf, titledLink } from "../components/item-link.js";
import { h, submitHandler } from "../lib/dom.js";
import * as edits from "./link-edits.js";
import { section } from "./section.js";

/** @type {Record<LinkRelation, [outward: string, inward: string]>} */
const RELATIONS = {
  CLOSES: ["Closes", "Closed by"],
  RELATES: ["Related to", "Related to"],
  DUPLICATES: ["Duplicates", "Duplicated by"],
  BLOCKS: ["Blocks", "Blocked by"],
  BLOCKED_BY: ["Blocked by", "Blocks"],
};
/** @type {Record<LinkOrigin, string>} */
const ORIGINS = {
  EXPLICIT: "linked here",
  NATIVE: "from the provider",
  ATTACHMENT: "from an attachment",
  LINKBACK: "from a bot's comment",
  TEXT: "from the title or body",
  BRANCH: "from the branch name",
};

/** Lists an issue's pull requests, or a pull request's issues. @param {SectionProps} props */
export function linkedItems({ item, refresh }) {
  const isIssue = item.__typename === "Issue";
  const endsWith = (/** @type {string} */ other) => (isIssue ? { pull: other, issue: item.id } : { pull: item.id, issue: other });

  /** @param {"issue" | "pull"} kind @param {{id: string, key: string, title: string, erased: boolean}} other @param {Child} mark @param {Child} [status] */
  function row(kind, other, mark, status) {
    const found = (isIssue ? item.backlinks : item.links).filter(({ target }) => target?.key === other.key);
    const explicit = found.some((link) => link.origin === "EXPLICIT");
    return h("li.link", { key: other.id },
      mark,
      h("span.link-text",
        titledLink(kind, other),
        h("span.quiet", found.map((link) => `${RELATIONS[link.relation][0]}, ${ORIGINS[link.origin]}`).join("; "))),
      status,
      explicit && unlinkButton(other.key, endsWith(other.id), refresh));
  }

  const rows = isIssue
    ? item.pullRequests.map((pull) => row("pull", pull, indicators.pullIcon(pull), [indicators.reviewIndicator(pull), indicators.checksIndicator(pull)]))
    : item.issues.map((issue) => row("issue", issue, indicators.laneIcon(issue.state, { labelled: true })));
  const label = isIssue ? "A pull request's key or URL" : "An issue's key or URL";
  const onsubmit = submitHandler(async ({ ref }, form) => {
    if (await edits.link(endsWith(ref))) form.reset();
    refresh();
  });
  return (rows.length > 0 || mayWork()) && section(isIssue ? "Pull requests" : "Issues",
    rows.length > 0 && h("ul.links", rows),
    mayWork() && h("form.add", { onsubmit },
      h("input", { name: "ref", required: true, placeholder: label, "aria-label": label, autocomplete: "off" }),
      h("button", "Link")));
}

/** Lists the links that `linkedItems` does not show. @param {SectionProps} props */
export function otherLinks({ item, refresh }) {
  const shown = new Set((item.__typename === "Issue" ? item.pullRequests : item.issues).map(({ key }) => key));
  // Providers state many a relation from both of its ends.
  const rows = new Map([item.links, item.backlinks].flatMap((each, direction) =>
    each.filter(({ target }) => !target || !shown.has(target.key)).map((link) => {
      const relation = RELATIONS[link.relation][direction];
      const other = link.target?.id ?? link.targetRef;
      const ends = direction ? { pull: other, issue: item.id } : { pull: item.id, issue: other };
      const action = link.origin === "EXPLICIT" && unlinkButton(link.targetRef, ends, refresh);
      return [`${relation} ${link.targetRef}`, linkRow(relation, link, action)];
    })));
  return rows.size > 0 && section("Links", h("ul.links", [...rows.values()]));
}

/** @param {string} relation @param {Link} link @param {Child} action */
function linkRow(relation, { origin, replaced, target, targetRef }, action) {
  return h("li.link", { key: `${relation} ${targetRef}` },
    h("span.link-text",
      target
        ? titledLink(kindOf(target), target)
        : itemLink("issue", targetRef, { class: "clip" }, targetRef, h("span.quiet", " is not mirrored")),
      h("span.quiet", h("strong", relation), `, ${ORIGINS[origin]}`, replaced && "; replaced by a link made here")),
    action);
}

/** @param {string} key @param {Ends} ends @param {() => void} refresh */
function unlinkButton(key, ends, refresh) {
  return mayWork() && iconButton("cross", `Unlink ${key}`, { onclick: () => edits.unlink(ends).then(refresh) });
}
