import { LkError } from "@lk/watch";
import { actorStopped, type Call } from "./calls/call.js";
import type { Slot } from "./supervision/slot.js";
import type { Tree } from "./supervision/tree.js";

/** Finds the actor that a path names. Every call that leaves its own thread passes through here. */
export class Router {
  readonly #trees = new Map<string, Tree>();
  readonly #slots = new Map<string, Slot>();

  get trees(): Tree[] {
    return Array.from(this.#trees.values());
  }

  addTree(tree: Tree): void {
    this.#trees.set(tree.name, tree);
  }

  /** @throws `LK_NAME_TAKEN` */
  checkFree(name: string): void {
    if (!this.#trees.has(name)) return;
    const message = `This system already has a supervisor named "${name}". Close it, or choose another name.`;
    throw new LkError("LK_NAME_TAKEN", message);
  }

  removeTree(tree: Tree): void {
    if (this.#trees.get(tree.name) === tree) this.#trees.delete(tree.name);
    for (const [path, slot] of this.#slots) if (slot.tree === tree) this.#slots.delete(path);
  }

  add(path: string, slot: Slot): void {
    this.#slots.set(path, slot);
  }

  remove(path: string): void {
    this.#slots.delete(path);
  }

  slot(path: string): Slot | undefined {
    return this.#slots.get(path);
  }

  route(call: Call): void {
    const slot = this.#slots.get(call.path);
    const tree = slot?.tree ?? this.#trees.get(call.path.split("/", 1)[0] ?? "");
    call.inside = call.origin === tree;
    if (!call.inside && tree?.door?.divert(call)) return;
    if (slot === undefined) call.reject(actorStopped(call.path)("never-started"));
    else slot.deliver(call);
  }
}
