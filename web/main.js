import { signInNeeded } from "./api/client.js";
import { connect, socketState } from "./api/socket.js";
import { refreshWorkspace } from "./api/workspace.js";
import { toast } from "./components/toast.js";
import { region } from "./lib/dom.js";
import { AbortSequence, poll } from "./lib/tasks.js";
import { showHeader } from "./shell/header.js";
import { listenForKeys } from "./shell/keys.js";
import { route, startRouter } from "./shell/router.js";
import { showSignIn } from "./shell/sign-in.js";
import { VIEWS } from "./shell/views.js";

const session = new AbortController();
const views = new AbortSequence(session.signal);
const panels = new AbortSequence(session.signal);
let shown = { view: "", item: "" };

/** @param {typeof route.value} route */
function show({ view, item }) {
  const before = shown;
  shown = { view: view.name, item: item ? `${item.kind} ${item.ref}` : "" };
  if (!item) document.title = `${view.title} · Laneway`;
  if (shown.view !== before.view) {
    const signal = views.next();
    view.load().then((open) => {
      if (signal.aborted) return;
      region("view").replaceChildren();
      open(region("view"), signal);
    }, couldNotLoad);
  }
  if (shown.item !== before.item) {
    const signal = panels.next();
    if (item) import("./panel/panel.js").then(({ open }) => signal.aborted || open(item, signal), couldNotLoad);
  }
}

function couldNotLoad() {
  toast("This page could not be loaded. Reload when Laneway is back.", { failed: true });
}

signInNeeded.watch(() => {
  session.abort();
  showSignIn();
});
startRouter(VIEWS);
route.watch(show, session.signal);
show(route.value);
showHeader(session.signal);
listenForKeys(session.signal);
connect();
socketState.watch(refreshWorkspace, session.signal);
document.addEventListener("visibilitychange", refreshWorkspace, { signal: session.signal });
poll(refreshWorkspace, 5000, session.signal);
