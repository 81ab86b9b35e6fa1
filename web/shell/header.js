import { socketState } from "../api/socket.js";
import { mayWork, workspace, workspaceError } from "../api/workspace.js";
import { iconButton } from "../components/controls.js";
import { avatar } from "../components/indicators.js";
import { draw, h, region } from "../lib/dom.js";
import { banner } from "./banner.js";
import { freshness } from "./freshness.js";
import { showHelp } from "./help.js";
import { showPalette } from "./palette.js";
import { route, viewUrl } from "./router.js";
import { signOut } from "./sign-in.js";
import { switchTheme } from "./theme.js";
import { VIEWS } from "./views.js";

/** @param {AbortSignal} signal */
export function showHeader(signal) {
  const redraw = () => draw(region("top"), bar(), banner());
  for (const store of [route, workspace, workspaceError, socketState]) store.watch(redraw, signal);
  redraw();
  route.watch(revealCurrentTab, signal);
  revealCurrentTab();
}

function revealCurrentTab() {
  region("top").querySelector("nav [aria-current]")?.scrollIntoView({ inline: "center", block: "nearest" });
}

function bar() {
  const setup = workspace.value?.setup;
  return h("div.bar",
    h("button.skip", { onclick: () => region("view").focus() }, "Skip to the content"),
    h("a.brand", { href: "/" }, h("img", { src: "/static/icon.svg", alt: "", width: 20, height: 20 }), "Laneway"),
    h("nav.tabs", { "aria-label": "Views" },
      VIEWS.map((view) =>
        h("a", { href: viewUrl(view), "aria-current": view === route.value.view ? "page" : null }, view.title))),
    h("div.bar-end",
      setup?.demo && h("span.chip", { title: "The providers and their people are simulated" }, "Demo"),
      setup && !mayWork() && h("span.chip", "Read only"),
      freshness(),
      iconButton("search", "Find an item, a view or an action (Ctrl K)", { onclick: showPalette }),
      iconButton("theme", "Switch between light and dark", { onclick: switchTheme }),
      iconButton("question", "Keyboard shortcuts", { onclick: showHelp, class: "wide-only" }),
      setup?.signedIn && [signedInAs(), iconButton("leave", "Sign out", { onclick: signOut })]));
}

function signedInAs() {
  const viewer = workspace.value?.viewer;
  return viewer && h("span.viewer", { role: "img", "aria-label": `Signed in as ${viewer.name}`, title: `${viewer.name} (${viewer.role.toLowerCase()})` },
    avatar(viewer), h("bdi.clip", viewer.name));
}
