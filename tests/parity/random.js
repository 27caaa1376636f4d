/** Seeded choices. It uses only 32-bit integers, so every runtime makes the same ones. */
export class Random {
  #state;

  constructor(seed) {
    this.#state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  }

  /** A whole number from 0 to `bound`, exclusive, by xorshift. */
  below(bound) {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return Math.floor(((this.#state >>> 0) / 2 ** 32) * bound);
  }

  chance(percent) {
    return this.below(100) < percent;
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  /** The value, some of the time. */
  maybe(percent, value) {
    return this.chance(percent) ? value : undefined;
  }

  /** Each item of a list, or entry of an object, with the same chance. */
  some(percent, all) {
    if (Array.isArray(all)) return all.filter(() => this.chance(percent));
    return Object.fromEntries(this.some(percent, Object.entries(all)));
  }

  /** A key of `weights`, each as likely as its value. */
  weighted(weights) {
    let left = this.below(Object.values(weights).reduce((sum, weight) => sum + weight));
    return Object.keys(weights).find((key) => {
      left -= weights[key];
      return left < 0;
    });
  }
}
