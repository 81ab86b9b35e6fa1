// These are the actions on an issue. Each has a key, and a line in the palette.

import { Store } from "../lib/store.js";
import { itemUrl, navigate } from "../shell/router.js";
import { chooseAgent, chooseAssignee } from "./assign.js";
import { chooseMove } from "./move.js";
import { writableIssue } from "./target.js";

/** The panel gives its comment field the focus once it shows the issue with this id. */
export const commentWanted = new Store("");

/** @type {{key: string, title: string, icon: string, run: (ref: string) => unknown}[]} */
export const CARD_ACTIONS = [
  { key: "m", title: "Move", icon: "arrow", run: chooseMove },
  { key: "a", title: "Assign", icon: "person", run: chooseAssignee },
  { key: "c", title: "Comment", icon: "comment", run: startComment },
  { key: "d", title: "Give to an agent", icon: "agent", run: chooseAgent },
];

/** @param {string} ref */
async function startComment(ref) {
  const issue = await writableIssue(ref);
  if (!issue) return;
  navigate(itemUrl({ kind: "issue", ref: issue.key }));
  commentWanted.set(issue.id);
}
