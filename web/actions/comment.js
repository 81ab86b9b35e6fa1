// A comment is written in the panel, or in a dialog over the board. Its text is kept until the outbox has it.

/** @import { Target } from "./target.js" */
import { graphql } from "../api/graphql.js";
import { workspace } from "../api/workspace.js";
import { toast } from "../components/toast.js";
import { draw, h, region, valueOf } from "../lib/dom.js";
import { write } from "./writes.js";

const COMMENT = graphql(`mutation CommentOnIssue($ref: String!, $body: String!, $key: String!) {
  issue: commentOnIssue(ref: $ref, body: $body, key: $key) { id writes { id status actorKey } }
}`);
const DRAFTS = "laneway-comment";

/** @typedef {{text: string, key: string}} Draft The server posts one text under one key only once. */

/** @param {Target} issue */
export function startComment(issue) {
  const inPanel = region("panel").querySelector(`[data-issue="${issue.id}"] textarea`);
  if (inPanel instanceof HTMLElement) return inPanel.focus();
  const root = region("picker");
  draw(root);
  const dialog = h("dialog.picker.commenting", { "aria-label": `Comment on ${issue.key}`, closedby: "any" },
    h("p.quiet.clip", `Comment on ${issue.key}`),
    commentForm(issue, () => {
      if (opened?.isConnected && !opened.querySelector("textarea")?.value) opened.close();
      toast(`Sending your comment on ${issue.key}`);
    }));
  draw(root, dialog);
  const opened = root.querySelector("dialog");
  opened?.showModal();
}

/** @param {Target} issue @param {() => void} accepted It is called once the outbox has the comment. */
export function commentForm({ id, key }, accepted) {
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    const field = /** @type {HTMLTextAreaElement} */ (/** @type {HTMLFormElement} */ (event.target).querySelector("textarea"));
    const draft = { ...draftOf(id), text: field.value };
    if (!draft.text.trim()) return;
    // What is typed from here on is the next comment.
    field.value = "";
    sessionStorage.removeItem(storageKey(id));
    if ((await write(COMMENT, { ref: id, body: draft.text, key: draft.key }, `${key}: The comment was not confirmed`)) !== null) return accepted();
    field.value = [draft.text, draftOf(id).text].filter(Boolean).join("\n\n");
    keep(id, { ...draft, text: field.value });
  }
  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) /** @type {HTMLTextAreaElement} */ (event.target).form?.requestSubmit();
  }
  return h("form.comment-form", { key: id, onsubmit },
    h("textarea", {
      required: true, "aria-label": "Write a comment", placeholder: "Write a comment, in Markdown", dir: "auto", onkeydown,
      oninput: (/** @type {Event} */ event) => keep(id, { ...draftOf(id), text: valueOf(event) }),
      created: (/** @type {HTMLTextAreaElement} */ field) => Object.assign(field, { value: draftOf(id).text }),
    }),
    h("div.spread", h("span.quiet", "It is posted to the tracker, signed with your name."), h("button", { title: "Ctrl Enter" }, "Comment")));
}

export function forgetCommentDrafts() {
  for (const name of Object.keys(sessionStorage)) if (name.startsWith(DRAFTS)) sessionStorage.removeItem(name);
}

/** A draft outlives a reload and the end of a session, and is shown only to its writer. @param {string} id */
function storageKey(id) {
  return `${DRAFTS} ${workspace.value?.viewer.key} ${id}`;
}

/** @param {string} id @returns {Draft} */
function draftOf(id) {
  return JSON.parse(sessionStorage.getItem(storageKey(id)) ?? "null") ?? { text: "", key: crypto.getRandomValues(new Uint32Array(4)).join() };
}

/** @param {string} id @param {Draft} draft */
function keep(id, draft) {
  sessionStorage.setItem(storageKey(id), JSON.stringify(draft));
}
