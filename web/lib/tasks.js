// These helpers tie work to an AbortSignal: that of a view, a panel or one set of filters.

/** The sleep ends early if `signal` is aborted. @param {number} milliseconds @param {AbortSignal} [signal] */
export function sleep(milliseconds, signal) {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve(undefined);
    };
    const timer = setTimeout(end, milliseconds);
    signal?.addEventListener("abort", end);
  });
}

/**
 * Runs `task` now, and again after each pause while the page is visible.
 * @param {() => Promise<unknown>} task @param {number} milliseconds @param {AbortSignal} [signal]
 */
export async function poll(task, milliseconds, signal) {
  for (let first = true; !signal?.aborted; first = false) {
    if (first || !document.hidden) await task();
    await sleep(milliseconds, signal);
  }
}

/**
 * Runs `task` once at a time, with a cooldown after each run. Calls that come meanwhile share one more run.
 * @param {() => Promise<unknown>} task @param {number} cooldown It is in milliseconds.
 */
export function coalesced(task, cooldown) {
  let running = false;
  let requested = false;
  return async () => {
    requested = true;
    if (running) return;
    running = true;
    try {
      while (requested) {
        requested = false;
        await task();
        await sleep(cooldown);
      }
    } finally {
      running = false;
    }
  };
}

/**
 * Runs `task` after the next frame, with a cooldown after each run. Calls that come meanwhile share one more run.
 * A hidden tab has no frames, so it runs the task once, when it is shown again.
 * Within the frame, the task and the painting would hold up the reader's input together.
 * @param {() => void} task @param {number} cooldown It is in milliseconds.
 */
export function afterNextFrame(task, cooldown) {
  let isRequested = false;
  let ranAt = -Infinity;
  function run() {
    isRequested = false;
    ranAt = performance.now();
    task();
  }
  return () => {
    if (isRequested) return;
    isRequested = true;
    const wait = ranAt + cooldown - performance.now();
    setTimeout(() => requestAnimationFrame(() => setTimeout(run)), wait);
  };
}

/** Each signal of the sequence is aborted when the next is taken, or when the parent is aborted. */
export class AbortSequence {
  #current = new AbortController();

  /** @param {AbortSignal} [parent] */
  constructor(parent) {
    parent?.addEventListener("abort", () => this.abort());
  }

  next() {
    this.abort();
    this.#current = new AbortController();
    return this.#current.signal;
  }

  abort() {
    this.#current.abort();
  }
}
