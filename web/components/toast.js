/** @import { Operation } from "../api/graphql.js" */
import { messageOf, request } from "../api/client.js";
import { draw, h, region } from "../lib/dom.js";
import { iconButton } from "./controls.js";
import { icon } from "./icons.js";

/** @typedef {typeof toast} ShowToast */

let timer = 0;
let shown = 0;

/** A failure stays until it is dismissed. @param {string} text @param {{failed?: boolean}} [options] */
export function toast(text, { failed } = {}) {
  const dismiss = () => draw(region("toasts"));
  shown++;
  clearTimeout(timer);
  if (!failed) timer = setTimeout(dismiss, 4000);
  draw(region("toasts"),
    h("div.toast",
      failed ? icon("warning", { tone: "bad", label: "Failed" }) : icon("check", { tone: "good" }),
      h("span", text),
      iconButton("cross", "Dismiss", { onclick: dismiss })));
}

/**
 * Returns a function that updates the latest toast. It does nothing once another toast has been
 * shown, since news of an earlier action must not hide the answer to a later one.
 * @returns {ShowToast}
 */
export function toastUpdater() {
  const latest = shown;
  return (text, options) => {
    if (shown === latest) toast(text, options);
  };
}

/**
 * Runs a mutation and says how it went. Returns whether it worked.
 * @template Result, Variables @param {Operation<Result, Variables>} mutation @param {NoInfer<Variables>} variables
 * @param {string | ((data: NoInfer<Result>) => string)} success
 */
export async function mutate(mutation, variables, success) {
  try {
    const data = await request(mutation, variables);
    toast(typeof success === "string" ? success : success(data));
    return true;
  } catch (error) {
    toast(messageOf(error), { failed: true });
    return false;
  }
}
