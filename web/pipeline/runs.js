/** @import { Run, Scene } from "./scene.js" */
import { h } from "../lib/dom.js";
import { duration, plural, words } from "../lib/format.js";
import { icon } from "../parts/icons.js";
import { shortKey } from "../parts/item-link.js";
import { when } from "../parts/time.js";
import { route, urlWith } from "../shell/router.js";

/** @param {Scene} scene @param {() => void} onpointermove */
export function runList(scene, onpointermove) {
  const failedOnly = route.value.params.has("failed");
  const runs = failedOnly ? scene.failures : scene.runs;
  return h("section.runs", { "aria-labelledby": "runs" },
    h("div.pane-head",
      h("h2.clip", { id: "runs" }, scene.ref ? `Runs of ${scene.ref}` : "Runs"),
      h("div.tabs.small",
        h("a", { href: urlWith({ failed: null }), "aria-current": !failedOnly }, "All"),
        h("a", { href: urlWith({ failed: "1" }), "aria-current": failedOnly },
          "Failed", scene.failures.length > 0 && h("span", { "data-tone": "bad" }, ` ${scene.failures.length}`)))),
    runs.length
      ? h("ul.pane-body", { onpointermove }, runs.map((run) => row(run, scene)))
      : h("p.pane-note", failedOnly ? "No kept run failed." : scene.ref ? "No kept run touched it." : "No runs yet."));
}

/** @param {Run} run */
export function outcomeIcon(run) {
  return run.error ? icon("cross", { tone: "bad", label: "Failed" }) : icon("check", { tone: "good", label: "Succeeded" });
}

/** @param {Run} run @param {Scene} scene */
function row(run, scene) {
  const chosen = run.id === scene.run?.id;
  const node = run.steps.find((step) => step.error)?.node ?? null;
  const href = urlWith(chosen ? { run: null, node: null } : { provider: run.provider.toLowerCase(), run: run.id, node });
  const few = run.keys.length > 0 && run.items <= 2;
  const what = few ? run.keys.map(shortKey).join(", ") : plural(run.items, "item");
  return h("li", { key: run.id },
    h("a.run", { href, "aria-current": chosen },
      outcomeIcon(run),
      h("span.clip", h("strong", words(run.feed)), " ", run.repo && `${run.repo} `),
      h("span.quiet", when(run.startedAt)),
      h("span.clip.quiet.run-what", node ? `Failed at ${node}` : what),
      h("span.quiet", duration(run.milliseconds))));
}
