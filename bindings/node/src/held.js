/** A body so far, in one buffer. A list of one-byte chunks would cost a hundred times their size. */
export class Held {
  #buffer = new Uint8Array(0);
  #length = 0;

  /**
   * @param {Uint8Array} chunk
   * @returns {Uint8Array} The copy of `chunk`, which its sender cannot change.
   */
  add(chunk) {
    const start = this.#length;
    const end = start + chunk.length;
    if (end > this.#buffer.length) {
      const larger = new Uint8Array(Math.max(end, 2 * this.#buffer.length));
      if (start > 0) larger.set(this.bytes);
      this.#buffer = larger;
    }
    this.#buffer.set(chunk, start);
    this.#length = end;
    return start === 0 ? this.bytes : this.#buffer.subarray(start, end);
  }

  /** @returns {Uint8Array} */
  get bytes() {
    const isFull = this.#length === this.#buffer.length;
    return isFull ? this.#buffer : this.#buffer.subarray(0, this.#length);
  }
}
