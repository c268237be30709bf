import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statfsSync } from "node:fs";
import { open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Cleanups } from "./cleanups.ts";

const SIZE_BYTES = 512 * 1024 * 1024;
const CHUNK_BYTES = 4 * 1024 * 1024;

/** A file system of the run's own, so that filling it harms nothing else. */
export interface Disk {
  fill(): Promise<void>;
  free(): Promise<void>;
}

/** A folder for a database. It is on a disk of its own if a tmpfs may be mounted. */
export function makeDataFolder(cleanups: Cleanups): { folder: string; disk: Disk | undefined } {
  const folder = mkdtempSync(join(tmpdir(), "lk-chaos-data-"));
  cleanups.add(() => rmSync(folder, { recursive: true, force: true }));
  const mount = ["-t", "tmpfs", "-o", `size=${SIZE_BYTES},mode=700`, "lk-chaos", folder];
  if (process.platform !== "linux" || spawnSync("mount", mount).status !== 0) {
    return { folder, disk: undefined };
  }
  // Lazily, because a killed server's children may outlast it by a moment.
  cleanups.add(() => spawnSync("umount", ["--lazy", folder]));
  const filler = join(folder, "filler");
  const disk = { fill: () => fill(folder, filler), free: () => rm(filler, { force: true }) };
  return { folder, disk };
}

async function fill(folder: string, filler: string): Promise<void> {
  const { blocks, bsize } = statfsSync(folder);
  if (blocks * bsize !== SIZE_BYTES) throw new Error(`${folder} is no longer the run's own disk.`);
  const file = await open(filler, "w");
  try {
    const chunk = Buffer.alloc(CHUNK_BYTES);
    for (let size = 0; size <= SIZE_BYTES; size += CHUNK_BYTES) await file.write(chunk);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
  } finally {
    await file.close();
  }
}
