import { hash } from "node:crypto";

/** The choices of one seed. Some are needed before its cluster, and its `random`, exist. */
export class Dice {
  readonly #seed: number;
  #rolls = 0;

  constructor(seed: number) {
    this.#seed = seed;
  }

  chance(probability: number): boolean {
    return this.#random() < probability;
  }

  /** A whole number from `least` to `most`. */
  between(least: number, most: number): number {
    return least + Math.floor(this.#random() * (most - least + 1));
  }

  /** Up to `mostMs`, with each order of magnitude as likely as the next. */
  duration(mostMs: number): number {
    return Math.floor(mostMs ** this.#random());
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)] as T;
  }

  #random(): number {
    return parseInt(hash("sha1", `${this.#seed}/${this.#rolls++}`).slice(0, 8), 16) / 2 ** 32;
  }
}
