/** Ids are unsigned 32-bit numbers. */
export const ID_COUNT: number = 2 ** 32;

/** The first id from `from` on that is not in use, going round to 0 after the last. */
export function freeId(from: number, used: { has(id: number): boolean }): number {
  let id = from % ID_COUNT;
  while (used.has(id)) id = (id + 1) % ID_COUNT;
  return id;
}
