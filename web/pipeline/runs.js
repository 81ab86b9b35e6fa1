/** @import { PageState, Run } from "./state.js" */
import { icon } from "../components/icons.js";
import { shortKey } from "../components/item-link.js";
import { relativeTime } from "../components/time.js";
import { h } from "../lib/dom.js";
import { duration, humanize, plural } from "../lib/format.js";
import { route, urlWith } from "../shell/router.js";

/** @param {PageState} state @param {() => void} onpointermove */
export function runList(state, onpointermove) {
  const failedOnly = route.value.params.has("failed");
  const runs = failedOnly ? state.failures : state.runs;
  return h("section.runs", { "aria-labelledby": "runs" },
    h("div.pane-head",
      h("h2.clip", { id: "runs" }, state.ref ? `Runs of ${state.ref}` : "Runs"),
      h("div.tabs.small",
        h("a", { href: urlWith({ failed: null }), "aria-current": !failedOnly }, "All"),
        h("a", { href: urlWith({ failed: "1" }), "aria-current": failedOnly },
          "Failed", state.failures.length > 0 && h("span", { "data-tone": "bad" }, ` ${state.failures.length}`)))),
    runs.length
      ? h("ul.pane-body", { onpointermove }, runs.map((run) => row(run, state)))
      : h("p.pane-note", failedOnly ? "No stored run failed." : state.ref ? "No stored run touched it." : "No runs yet."));
}

/** @param {Run} run */
export function outcomeIcon(run) {
  return run.error ? icon("cross", { tone: "bad", label: "Failed" }) : icon("check", { tone: "good", label: "Succeeded" });
}

/** @param {Run} run @param {PageState} state */
function row(run, state) {
  const chosen = run.id === state.run?.id;
  const node = run.steps.find((step) => step.error)?.node ?? null;
  const href = urlWith(chosen ? { run: null, node: null } : { provider: run.provider.toLowerCase(), run: run.id, node });
  const few = run.keys.length > 0 && run.items <= 2;
  const what = few ? run.keys.map(shortKey).join(", ") : plural(run.items, "item");
  return h("li", { key: run.id },
    h("a.run", { href, "aria-current": chosen },
      outcomeIcon(run),
      h("span.clip", h("strong", humanize(run.feed)), " ", run.repo && `${run.repo} `),
      h("span.quiet", relativeTime(run.startedAt)),
      h("span.clip.quiet.run-what", node ? `Failed at ${node}` : what),
      h("span.quiet", duration(run.milliseconds))));
}
