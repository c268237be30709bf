import { LkError } from "@lk/watch";
import { BITS, blockOf, formatBlock } from "./ip.js";
import { RunSet } from "./run-set.js";

/** Hands out the free blocks of one range of an `AddressPool`. */
export interface AddressCursor {
  /**
   * Holds and returns the next block that is free both in the pool and in `avoid`, or gives
   * undefined if there is none. Blocks come in rising order and wrap around, so one that was
   * released is not handed out again until the rest of the range has been tried.
   */
  take(avoid?: AddressPool): string | undefined;
}

/**
 * Tracks which IPv4 and IPv6 addresses are in use, singly or as whole subnets. Its memory follows
 * what is held, never the size of a subnet. It gives no address a special meaning: hold network,
 * broadcast and gateway addresses yourself.
 *
 * Every method throws `LK_INVALID_ARGUMENT` for text that is neither an address nor CIDR notation.
 */
export class AddressPool {
  readonly #held = new RunSet();

  /** Whether no address of the block is held. */
  isFree(block: string): boolean {
    const { first, last } = blockOf(block);
    return this.#held.obstacle(first, last) === undefined;
  }

  /** Marks every address of the block as held, whether or not it was. */
  hold(block: string): void {
    const { first, last } = blockOf(block);
    this.#held.add(first, last);
  }

  /** Marks every address of the block as free, whether or not it was. */
  release(block: string): void {
    const { first, last } = blockOf(block);
    this.#held.delete(first, last);
  }

  /**
   * Starts at the bottom of `range`, or just past `after` if that is in it. The cursor hands out
   * single addresses or, given a `prefixLength`, aligned subnets. Cursors of one pool never
   * collide, even on the same range.
   */
  cursor(
    range: string,
    options: { prefixLength?: number | undefined; after?: string | undefined } = {},
  ): AddressCursor {
    const { prefixLength, after } = options;
    const { family, first, last } = blockOf(range);
    const hostBits = BITS[family] - (prefixLength ?? BITS[family]);
    const size = Number.isInteger(hostBits) && hostBits <= 128 ? 1n << BigInt(hostBits) : 0n;
    if (size === 0n || size > last - first + 1n) {
      throw new LkError(
        "LK_INVALID_ARGUMENT",
        `${range} cannot be cut into /${prefixLength} subnets. ` +
          `Give a prefix length between its own and ${BITS[family]}.`,
      );
    }
    const previous = after === undefined ? first - 1n : blockOf(after).last;
    let position = previous < first ? first : (previous / size + 1n) * size;
    return {
      take: (avoid) => {
        const sets = avoid ? [this.#held, avoid.#held] : [this.#held];
        const start = firstFit(sets, position, last, size) ?? firstFit(sets, first, last, size);
        if (start === undefined) return undefined;
        position = start + size;
        this.#held.add(start, position - 1n);
        return formatBlock({ family, first: start, last: position - 1n });
      },
    };
  }
}

function firstFit(sets: RunSet[], from: bigint, last: bigint, size: bigint): bigint | undefined {
  let start = from;
  while (start <= last) {
    let obstacle: bigint | undefined;
    for (const set of sets) obstacle ??= set.obstacle(start, start + size - 1n);
    if (obstacle === undefined) return start;
    start = (obstacle / size + 1n) * size;
  }
  return undefined;
}
