import { forgetCommentDrafts } from "../actions/comment.js";
import { messageOf, send, whyLocked } from "../api/client.js";
import { errorNote, withCode } from "../components/controls.js";
import { icon } from "../components/icons.js";
import { toast } from "../components/toast.js";
import { draw, h, region, submitHandler } from "../lib/dom.js";
import { storeDraft } from "../settings/rule-draft.js";

/** @type {string | undefined} */
let lock;
let program = "laneway";
/** This is set where people sign in at an issuer. @type {{url: string, host: string} | undefined} */
let oidc;
/** @type {string | undefined} */
let error;

/** The form replaces the whole page. The URL stays, so signing in leads back to it. */
export async function showSignIn() {
  document.title = "Sign in · Laneway";
  for (const id of ["top", "view", "panel", "help", "picker", "toasts"]) region(id).replaceChildren();
  redraw();
  document.getElementById("token")?.focus();
  const ways = send("GET", "/session").then((response) => response.json()).catch(() => ({}));
  [lock, { program = program, oidc }] = await Promise.all([whyLocked(), ways]);
  redraw();
  // Most people come in by the issuer, but whoever has begun to type a token keeps the field.
  if (document.querySelector("#token:focus:invalid")) document.getElementById("issuer")?.focus();
}

export function signOut() {
  // Whoever signs in next may be of another tenant.
  storeDraft(null);
  forgetCommentDrafts();
  send("DELETE", "/session").then((response) => {
    if (!response.ok) throw new Error("Laneway could not end the session. Try again.");
    location.reload();
  }).catch((cause) => toast(messageOf(cause), { failed: true }));
}

function redraw() {
  draw(region("view"),
    h("form.sign-in", { onsubmit: submitHandler(signIn) },
      h("img", { src: "/static/icon.svg", alt: "", width: 40, height: 40 }),
      h("h1", "Sign in to Laneway"),
      h("div.lock", { role: "status" }, lock && h("p.problem", icon("warning", { tone: "warn" }), h("span", withCode(lock)))),
      oidc && [issuerLink(oidc), h("p.or.quiet", "or")],
      h("label", { for: "token" }, "Access token"),
      h("input", { id: "token", name: "token", type: "password", required: true, autocomplete: "current-password" }),
      errorNote(error),
      h("button", { key: "submit", class: !oidc && "primary" }, "Sign in"),
      h("p.quiet", "Whoever runs this server makes one with ", h("code", `${program} token create`), "."),
      location.pathname === "/graphql" && aboutTheApi()));
}

/** @param {NonNullable<typeof oidc>} oidc */
function issuerLink({ url, host }) {
  const query = new URLSearchParams({ next: location.pathname + location.search });
  return h("a.button.issuer", { id: "issuer", href: `${url}?${query}` }, h("span.clip", `Continue with ${host}`));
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
    error = reply.error ?? `Laneway answered HTTP ${response.status}.`;
  } catch (cause) {
    error = messageOf(cause);
  }
  redraw();
}
