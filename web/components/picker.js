// The picker is a modal list that narrows as one types. The palette and every choice about a card use it.

/** @import { Child } from "../lib/dom.js" */
import { messageOf, signInNeeded } from "../api/client.js";
import { draw, h, region, valueOf } from "../lib/dom.js";
import { coalesced } from "../lib/tasks.js";
import { errorNote } from "./controls.js";

const COOLDOWN = 120;

/**
 * @template Value
 * @typedef {{title: string, value: Value, mark?: Child, hint?: Child}} Option
 */

/**
 * @template Value
 * @typedef {object} Choices
 * @property {string} label
 * @property {string} [placeholder]
 * @property {Option<Value>[]} [options] These narrow by the words that are typed.
 * @property {(text: string) => Promise<Option<Value>[]>} [search] What it finds follows `options`.
 */

/**
 * Resolves with the chosen option's value, or with undefined if the picker is closed.
 * @template Value @param {Choices<Value>} choices @returns {Promise<Value | undefined>}
 */
export function pick({ label, placeholder, options = [], search }) {
  const root = region("picker");
  root.querySelector("dialog")?.close();
  const key = crypto.getRandomValues(new Uint32Array(1))[0];
  /** @type {PromiseWithResolvers<Value | undefined>} */
  const { promise, resolve } = Promise.withResolvers();
  /** @type {{text: string | null, options: Option<Value>[], error?: string}} */
  let found = { text: search ? null : "", options: [] };
  let [typed, active, isOpen, enterWaits] = ["", 0, true, false];

  const isSearching = () => Boolean(search) && found.text !== typed;
  const matching = () => options.filter(({ title }) => typed.toLowerCase().split(/\s+/).every((word) => title.toLowerCase().includes(word)));
  const shown = () => [...matching(), ...found.options];

  /** @param {Option<Value> | undefined} option */
  function end(option) {
    if (!isOpen) return;
    isOpen = false;
    dialog?.close();
    if (root.firstElementChild === dialog) draw(root);
    resolve(option?.value);
  }

  /** What was found for earlier text must not be chosen by a quick Enter. */
  function enter() {
    enterWaits = isSearching() && active >= matching().length;
    if (!enterWaits && shown()[active]) end(shown()[active]);
  }

  const find = coalesced(async () => {
    if (!search || !isOpen) return;
    const text = typed;
    found = await search(text).then((options) => ({ text, options }), (error) => ({ text, options: [], error: messageOf(error) }));
    redraw();
    if (enterWaits) enter();
  }, COOLDOWN);

  /** @param {Event} event */
  function oninput(event) {
    [typed, active, enterWaits] = [valueOf(event).trim(), 0, false];
    redraw();
    find();
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!step && event.key !== "Enter")) return;
    event.preventDefault();
    if (!step) return enter();
    active = (active + step + shown().length) % (shown().length || 1);
    redraw();
    root.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }

  function redraw() {
    // The page takes the picker away when a session ends.
    if (!isOpen || signInNeeded.value) return;
    const list = shown();
    active = Math.min(active, Math.max(list.length - 1, 0));
    draw(root,
      h("dialog.picker", { key, "aria-label": label, closedby: "any", onclose: () => end(undefined) },
        h("p.quiet.clip", { id: "picker-label" }, label),
        h("input", {
          role: "combobox", "aria-labelledby": "picker-label", "aria-controls": "picker-list", "aria-expanded": list.length > 0,
          "aria-activedescendant": list.length ? `picker-${active}` : null,
          placeholder: placeholder ?? "Type to narrow the list", autocomplete: "off", maxlength: 200, autofocus: true, oninput, onkeydown,
        }),
        errorNote(found.error),
        h("ul", { id: "picker-list", role: "listbox", "aria-labelledby": "picker-label", "aria-busy": isSearching(), tabindex: 0, hidden: !list.length, onkeydown },
          list.map((option, index) =>
            h("li", { id: `picker-${index}`, role: "option", "aria-selected": index === active, onclick: () => end(option) },
              option.mark, h("span.clip", { dir: "auto" }, option.title), option.hint && h("span.hint.clip", option.hint)))),
        !list.length && !found.error && h("p.quiet.none", { role: "status" }, isSearching() ? "Searching…" : "Nothing matches")));
  }

  redraw();
  const dialog = root.querySelector("dialog");
  dialog?.showModal();
  find();
  return promise;
}
