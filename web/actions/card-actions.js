// These are the actions on an issue. Each has a key, and a line in the palette.

/** @import { Target } from "./target.js" */
import { chooseAgent, chooseAssignee } from "./assign.js";
import { startComment } from "./comment.js";
import { chooseMove } from "./move.js";

/** Each gives a field the focus before it returns. @type {{key: string, title: string, icon: string, run: (issue: Target) => unknown}[]} */
export const CARD_ACTIONS = [
  { key: "m", title: "Move", icon: "arrow", run: chooseMove },
  { key: "a", title: "Assign", icon: "person", run: chooseAssignee },
  { key: "c", title: "Comment", icon: "comment", run: startComment },
  { key: "d", title: "Give to an agent", icon: "agent", run: chooseAgent },
];
