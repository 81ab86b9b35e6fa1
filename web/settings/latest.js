import { messageOf } from "../api/client.js";

/**
 * Holds the answer to the latest read, whatever order the answers come in.
 * @template T
 */
export class Latest {
  /** @type {T | undefined} */
  value;
  error = "";
  #reads = 0;
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /** A failure keeps the last answer. @param {Promise<T>} read */
  async take(read) {
    const number = ++this.#reads;
    const [value, error] = await read.then((answer) => /** @type {const} */ ([answer, ""]), (cause) => /** @type {const} */ ([this.value, messageOf(cause)]));
    if (number !== this.#reads) return;
    this.value = value;
    this.error = error;
    this.#changed();
  }
}
