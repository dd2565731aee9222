/** Random numbers that follow from a seed, which Math.random's do not. */

/** The sfc32 generator: quick enough for simulations, and not for secrets. */
export class Random {
  #a = 0;
  #b: number;
  #c: number;
  #count = 1;

  /** The seed is a whole number below 2^53. */
  constructor(seed: number) {
    this.#b = seed | 0;
    this.#c = Math.floor(seed / 2 ** 32) | 0;
    // The first outputs of like seeds are alike.
    for (let round = 0; round < 12; round++) this.next();
  }

  /** From 0 up to but not including 1, like Math.random(). */
  next(): number {
    const bits = (this.#a + this.#b + this.#count) | 0;
    this.#count = (this.#count + 1) | 0;
    this.#a = this.#b ^ (this.#b >>> 9);
    this.#b = (this.#c + (this.#c << 3)) | 0;
    this.#c = (((this.#c << 21) | (this.#c >>> 11)) + bits) | 0;
    return (bits >>> 0) / 2 ** 32;
  }

  /** A whole number from 0 up to but not including `limit`. */
  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  choice<Item>(items: readonly Item[]): Item {
    if (items.length === 0) throw new RangeError("cannot choose from an empty array");
    return items[this.below(items.length)] as Item;
  }

  /** A copy in random order. */
  shuffled<Item>(items: readonly Item[]): Item[] {
    const copy = [...items];
    for (let last = copy.length - 1; last > 0; last--) {
      const other = this.below(last + 1);
      [copy[last], copy[other]] = [copy[other] as Item, copy[last] as Item];
    }
    return copy;
  }
}
