import { createHash } from "node:crypto";

const BLOCK_BYTES = 512;

/** Numbers in [0, 1) that depend on the label alone, so that no stream disturbs another. */
export function seededRandom(label: string): () => number {
  let block: Buffer;
  let drawn = 0;
  return () => {
    const offset = (drawn * 4) % BLOCK_BYTES;
    if (offset === 0) block = digest(`${label}/${drawn}`, BLOCK_BYTES);
    drawn += 1;
    return block.readUInt32LE(offset) / 2 ** 32;
  };
}

/** Ids in the form of a random UUID, which depend on the label alone. */
export function seededUuids(label: string): () => string {
  let drawn = 0;
  return () =>
    digest(`${label}/id/${drawn++}`, 15)
      .toString("hex")
      .replace(/^(.{8})(.{4})(.{3})(.{3})/, "$1-$2-4$3-8$4-");
}

function digest(text: string, outputLength: number): Buffer {
  return createHash("shake128", { outputLength }).update(text).digest();
}
