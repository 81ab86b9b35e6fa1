/** A store holds a value that can be watched. @template T */
export class Store {
  #changes = new EventTarget();

  /** @param {T} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {T} value */
  set(value) {
    if (value === this.value) return;
    this.value = value;
    this.#changes.dispatchEvent(new Event("change"));
  }

  /** @param {(value: T) => void} watcher @param {AbortSignal} [signal] Aborting it ends the watch. */
  watch(watcher, signal) {
    this.#changes.addEventListener("change", () => watcher(this.value), { signal });
  }
}
