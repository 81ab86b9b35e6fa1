/** @import { DryRun, PageState, PipelineData } from "./state.js" */
import { messageOf, request } from "../api/client.js";
import { socketState } from "../api/socket.js";
import { mayEdit, refreshWorkspace, workspace } from "../api/workspace.js";
import { errorNote } from "../components/controls.js";
import { icon } from "../components/icons.js";
import { traceUrl } from "../components/item-link.js";
import { ScopePages } from "../components/scope-pages.js";
import { toast } from "../components/toast.js";
import { draw, h, submitHandler } from "../lib/dom.js";
import { coalesced, poll } from "../lib/tasks.js";
import { navigate, route, urlWith } from "../shell/router.js";
import { graph } from "./graph.js";
import { inspector } from "./inspector.js";
import { runList } from "./runs.js";
import { DRY_RUN, pageStateOf, readPipelineData } from "./state.js";
import { tables } from "./tables.js";

const REFRESH = 2000;

/** @type {import("../shell/views.js").Open} */
export function open(root, signal) {
  new PipelineView(root, signal).open();
}

class PipelineView {
  /** @type {PipelineData | undefined} */
  #data;
  /** These are the scopes of the provider that is shown. @type {ScopePages | undefined} */
  #scopes;
  /** @type {PageState | undefined} */
  #state;
  /** @type {{ref: string, result?: DryRun} | undefined} */
  #dry;
  /** @type {string | null} */
  #error = null;
  /** The list of runs holds still while a pointer is aiming at it. */
  #heldUntil = 0;

  /** @param {HTMLElement} root @param {AbortSignal} signal */
  constructor(root, signal) {
    this.root = root;
    this.signal = signal;
  }

  open() {
    route.watch(() => {
      this.#redraw();
      this.#refresh();
    }, this.signal);
    workspace.watch(() => {
      this.#redraw();
      this.#scopes?.refresh();
    }, this.signal);
    poll(async () => Date.now() < this.#heldUntil || this.#refresh(), REFRESH, this.signal);
  }

  get #ref() {
    return route.value.params.get("ref")?.trim() || null;
  }

  #refresh = coalesced(async () => {
    if (this.signal.aborted) return;
    try {
      this.#data = await readPipelineData(route.value.params.get("provider")?.toUpperCase(), this.#ref);
      this.#error = null;
      const { provider } = this.#data.pipeline;
      if (this.#scopes?.provider !== provider) {
        this.#scopes = new ScopePages(provider, () => this.#redraw());
        this.#scopes.refresh();
      }
    } catch (error) {
      this.#error = messageOf(error);
    }
    this.#redraw();
  }, 0);

  /** @param {string} ref */
  async #trace(ref) {
    navigate(ref ? traceUrl(ref) : urlWith({ ref: null }));
    if (!ref || !mayEdit()) return;
    /** @type {{ref: string, result?: DryRun}} */
    const dry = (this.#dry = { ref });
    this.#redraw();
    try {
      dry.result = (await request(DRY_RUN, { ref })).dryRun;
      // The later nodes ran on an empty batch, which says nothing of this key.
      if (dry.result.absence) dry.result.steps.length = 1;
      const { provider, steps } = dry.result;
      const node = steps.find((step) => step.error)?.node ?? null;
      if (!this.signal.aborted && this.#ref === ref) navigate(urlWith({ provider: provider.toLowerCase(), node }), { replace: true });
    } catch (error) {
      if (this.#dry === dry) this.#dry = undefined;
      toast(messageOf(error), { failed: true });
      this.#redraw();
    }
  }

  #redraw() {
    if (this.signal.aborted) return;
    const dryRun = this.#dry?.ref === this.#data?.ref ? this.#dry?.result : undefined;
    const state = (this.#state = this.#data && this.#scopes && pageStateOf(this.#data, this.#scopes, route.value.params, this.#state, dryRun));
    draw(this.root,
      h("h1.unseen", "Pipeline"),
      this.#toolbar(state),
      socketState.value !== "lost" && errorNote(this.#error),
      state && h("div.page",
        h("div.pipeline-panes",
          runList(state, () => (this.#heldUntil = Date.now() + REFRESH)),
          graph(state),
          inspector(state)),
        tables(state, () => Promise.all([this.#refresh(), refreshWorkspace()]))));
  }

  /** @param {PageState | undefined} state */
  #toolbar(state) {
    const ref = this.#ref;
    const running = this.#dry && !this.#dry.result;
    return h("div.toolbar",
      h("nav.tabs", { "aria-label": "Providers" },
        state?.pipelines.map(({ provider, title, nodes }) =>
          h("a", { href: `/pipeline?provider=${provider.toLowerCase()}`, "aria-current": provider === state.pipeline.provider },
            title,
            nodes.some((node) => node.stats.errors) && icon("warning", { tone: "bad", label: "Has failed runs" })))),
      h("form.trace", { role: "search", onsubmit: submitHandler((fields) => this.#trace(fields.ref)) },
        h("div.search",
          icon("search"),
          h("input", { type: "search", name: "ref", value: ref, placeholder: "A key or URL to trace", "aria-label": "Key or URL to trace", autocomplete: "off" }),
          h("kbd.wide-only", { "aria-hidden": true }, "/")),
        h("button", { disabled: running }, running ? "Running…" : ref && mayEdit() ? "Dry run now" : "Trace"),
        ref && h("a.button.plain", { href: `/pipeline?provider=${state?.pipeline.provider.toLowerCase()}` }, "Clear")));
  }
}
