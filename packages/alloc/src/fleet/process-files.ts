import { mkdirSync, openSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { open, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { LkError } from "@lk/watch";
import { demand } from "./checks.js";
import type { ProcessName } from "./process-table.js";

const LOG_TAIL_BYTES = 1_000;

/** Where a server listens. */
export interface ProcessAddress {
  readonly host: string;
  readonly port: number;
}

/** What is kept of one server's process. */
export type Entry = ProcessName & ProcessAddress;

/** The driver's folder. Writes are synchronous, so that none is lost between a spawn and a stop. */
export class Files {
  readonly #directory: string;

  constructor(directory: string) {
    this.#directory = directory;
  }

  read(id: string): Entry | undefined {
    try {
      return JSON.parse(readFileSync(this.#path(id, "json"), "utf8")) as Entry;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
      throw error;
    }
  }

  write(id: string, entry: Entry): void {
    writeFileSync(this.#path(id, "new"), JSON.stringify(entry));
    renameSync(this.#path(id, "new"), this.#path(id, "json"));
  }

  openLog(id: string): number {
    mkdirSync(this.#directory, { recursive: true });
    return openSync(this.#path(id, "log"), "a");
  }

  async ids(): Promise<string[]> {
    const names = await readdir(this.#directory).catch((error: NodeJS.ErrnoException) => {
      if (error.code === "ENOENT") return [];
      throw error;
    });
    return names.flatMap((name) => /^(.+)\.lk\.json$/.exec(name)?.[1] ?? []);
  }

  async remove(id: string): Promise<void> {
    for (const kind of ["log", "new", "json"]) await rm(this.#path(id, kind), { force: true });
  }

  async failure(id: string): Promise<LkError> {
    await using log = await open(this.#path(id, "log"));
    const position = Math.max(0, (await log.stat()).size - LOG_TAIL_BYTES);
    const { buffer, bytesRead } = await log.read({
      buffer: Buffer.alloc(LOG_TAIL_BYTES),
      position,
    });
    const output = buffer.toString("utf8", 0, bytesRead).trim() || "(nothing)";
    return new LkError(
      "LK_SERVER_EXITED",
      `"${id}" exited before it was ready. It said: ${output}`,
    );
  }

  #path(id: string, kind: string): string {
    demand(!/[\\/]/.test(id), "A server's id", "free of slashes", id);
    return join(this.#directory, `${id}.lk.${kind}`);
  }
}
