/**
 * @typedef {(root: HTMLElement, signal: AbortSignal) => void} Open
 *   It draws into `root` and keeps it current until `signal` ends.
 *
 * @typedef {object} View
 * @property {string} name
 * @property {string} path The server must answer it with index.html.
 * @property {string} title
 * @property {string} key This key, pressed after `g`, opens the view.
 * @property {boolean} [filtered] The filters carry over between views that have this.
 * @property {() => Promise<Open>} load
 */

import { ARCHIVE, BACKLOG, BOARD, PULLS } from "../board/boards.js";
import { openBoard } from "../board/view.js";

/** The order is that of the tabs. @type {View[]} */
export const VIEWS = [
  { name: "board", path: BOARD.path, title: BOARD.title, key: "b", filtered: true, load: async () => openBoard(BOARD) },
  { name: "me", path: "/me", title: "My work", key: "m", load: async () => (await import("../me/view.js")).open },
  { name: "backlog", path: BACKLOG.path, title: BACKLOG.title, key: "l", filtered: true, load: async () => openBoard(BACKLOG) },
  { name: "pulls", path: PULLS.path, title: PULLS.title, key: "r", filtered: true, load: async () => openBoard(PULLS) },
  { name: "archive", path: ARCHIVE.path, title: ARCHIVE.title, key: "a", filtered: true, load: async () => openBoard(ARCHIVE) },
  { name: "agents", path: "/agents", title: "Agents", key: "j", load: async () => (await import("../agents/view.js")).open },
  { name: "teams", path: "/teams", title: "Teams", key: "t", load: async () => (await import("../teams/view.js")).open },
  { name: "figures", path: "/figures", title: "Figures", key: "f", load: async () => (await import("../figures/view.js")).open },
  { name: "pipeline", path: "/pipeline", title: "Pipeline", key: "p", load: async () => (await import("../pipeline/view.js")).open },
  { name: "settings", path: "/settings", title: "Settings", key: "s", load: async () => (await import("../settings/view.js")).open },
];
