import { messageOf, send, whyLocked } from "../api/client.js";
import { errorNote, withCode } from "../components/controls.js";
import { icon } from "../components/icons.js";
import { toast } from "../components/toast.js";
import { draw, h, region, submitHandler } from "../lib/dom.js";
import { storeDraft } from "../settings/rule-draft.js";

/** @type {string | undefined} */
let lock;
let program = "laneway";

/** The form replaces the whole page. The URL stays, so signing in leads back to it. */
export async function showSignIn() {
  document.title = "Sign in · Laneway";
  for (const id of ["top", "view", "panel", "toasts"]) region(id).replaceChildren();
  redraw();
  document.getElementById("token")?.focus();
  [lock, program] = await Promise.all([whyLocked(), fetchProgramName()]);
  redraw();
}

/** @returns {Promise<string>} */
function fetchProgramName() {
  return send("GET", "/session").then((response) => response.json()).then((reply) => reply.program ?? program).catch(() => program);
}

export function signOut() {
  // Whoever signs in next may be of another tenant.
  storeDraft(null);
  send("DELETE", "/session").then(() => location.reload(), (error) => toast(messageOf(error), { failed: true }));
}

/** @param {string} [error] */
function redraw(error) {
  draw(region("view"),
    h("form.sign-in", { onsubmit: submitHandler(signIn) },
      h("img", { src: "/static/icon.svg", alt: "", width: 40, height: 40 }),
      h("h1", "Sign in to Laneway"),
      h("div.lock", { role: "status" }, lock && h("p.problem", icon("warning", { tone: "warn" }), h("span", withCode(lock)))),
      h("label", { for: "token" }, "Access token"),
      h("input", { id: "token", name: "token", type: "password", required: true, autocomplete: "current-password" }),
      errorNote(error),
      h("button.primary", "Sign in"),
      h("p.quiet", "Whoever runs this server makes one with ", h("code", `${program} token create`), "."),
      location.pathname === "/graphql" && aboutTheApi()));
}

function aboutTheApi() {
  return h("p.quiet",
    "This is the address of the GraphQL API. Sign in for its query editor and its schema, which ",
    h("code", `${program} schema`), " prints too. A program sends its token as ", h("code", "Authorization: Bearer TOKEN"), ".");
}

/** @param {Record<string, string>} fields */
async function signIn({ token }) {
  try {
    const response = await send("POST", "/session", { token });
    if (response.ok) return location.reload();
    const reply = await response.json().catch(() => ({}));
    redraw(reply.error ?? `Laneway answered HTTP ${response.status}.`);
  } catch (error) {
    redraw(messageOf(error));
  }
}
