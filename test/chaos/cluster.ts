import type { Recorder } from "./history/recorder.ts";
import { Member } from "./member.ts";
import type { Order } from "./node/protocol.ts";

export const SLOTS = [0, 1, 2];

/** Where the nodes come from, and where they write. */
export interface ClusterSettings {
  readonly program: string;
  /** The store's URL for each slot. */
  readonly urls: readonly string[];
  readonly folder: string;
  readonly history: Recorder;
}

/** Three processes, each of which is replaced when a fault ends it. */
export class Cluster {
  readonly #settings: ClusterSettings;
  readonly #members: Member[] = [];
  #started = 0;
  #destroyed = false;

  constructor(settings: ClusterSettings) {
    this.#settings = settings;
    for (const slot of SLOTS) this.start(slot);
  }

  member(slot: number): Member {
    return this.#members[slot] as Member;
  }

  /** Starts a process in place of one that has exited. */
  start(slot: number): void {
    if (this.#destroyed) return;
    const { program, urls, folder, history } = this.#settings;
    const settings = { url: urls[slot] as string, history: folder, slot, process: ++this.#started };
    this.#members[slot] = new Member(program, settings, history);
  }

  /** Closes each process in turn, and goes on to the next once its replacement has started. */
  async deploy(): Promise<void> {
    for (const slot of SLOTS) {
      await this.member(slot).close();
      this.start(slot);
      await this.member(slot).ask("start");
    }
  }

  /** Whether all three did it. */
  async askAll(order: Order): Promise<boolean> {
    return (await Promise.all(this.#members.map((member) => member.ask(order)))).every(Boolean);
  }

  async close(): Promise<void> {
    await Promise.all(this.#members.map((member) => member.close()));
  }

  /** Kills what is left, for good. */
  async destroy(): Promise<void> {
    this.#destroyed = true;
    await Promise.all(this.#members.map((member) => member.kill()));
  }
}
