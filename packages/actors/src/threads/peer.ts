import type { TransferListItem } from "node:worker_threads";
import { LkError } from "@lk/watch";
import { because, type Call, type Holder, type Probe, type Reason } from "../calls/call.js";
import { movedWith } from "../calls/packing.js";
import { fromWire, toWire } from "../calls/wire-error.js";
import type { Claims } from "./claims.js";
import { type CallMessage, CLAIMED, INSIDE, ONE_WAY, PACKED } from "./protocol.js";

const LARGEST_ID = 2 ** 31 - 1;

interface Outlet {
  readonly full: boolean;
  send(message: CallMessage, moved?: readonly TransferListItem[]): void;
}

/** What differs between the two ends of a link. */
export interface PeerEnd {
  /** The main thread offers claims, and the worker takes them up. */
  readonly side: "main" | "worker";
  readonly claims: Claims;
  /** The tree that the worker belongs to. */
  readonly tree: object;
  accept(call: Call): void;
}

/** The calls that are under way across one link, in both directions. */
export class Peer {
  readonly outlet: Outlet;
  readonly end: PeerEnd;
  readonly sent = new Map<number, Sent>();
  readonly received = new Map<number, Received>();
  #lastId = 0;

  constructor(outlet: Outlet, end: PeerEnd) {
    this.outlet = outlet;
    this.end = end;
  }

  deliver(call: Call): void {
    if (this.outlet.full) return call.reject(linkFull());
    do this.#lastId = (this.#lastId % LARGEST_ID) + 1;
    while (this.sent.has(this.#lastId));
    const id = this.#lastId;
    const claimed = this.end.side === "main" && this.end.claims.offer(id);
    this.sent.set(id, (call.holder = new Sent(this, id, call, claimed)));
    const flags =
      (call.packed ? PACKED : 0) |
      (call.oneWay ? ONE_WAY : 0) |
      (call.inside ? INSIDE : 0) |
      (claimed ? CLAIMED : 0);
    const { path, method, args, timeoutMs } = call;
    this.outlet.send(["call", id, path, method, args, flags, timeoutMs], movedWith(args));
  }

  receive(message: CallMessage): void {
    const id = message[1];
    switch (message[0]) {
      case "call": {
        const call = new Received(this, message);
        this.received.set(id, call);
        return this.end.accept(call);
      }
      case "result":
        return this.sent.get(id)?.finish().resolve(message[2]);
      case "error":
        return this.sent.get(id)?.finish().reject(fromWire(message[2]));
      case "cancel":
        return this.received.get(id)?.abandon(because(message[2], "The caller gave up."));
      case "probe": {
        const call = this.received.get(id);
        return call?.holder?.probe?.(call, message[2]);
      }
    }
  }

  /** Settles everything, because the other side is gone. */
  fail(reason: Reason): void {
    for (const sent of this.sent.values()) sent.withdraw(sent.call, reason);
    // Its tells stand: they were sent, and nobody was going to wait for them anyway.
    for (const call of this.received.values()) if (!call.oneWay) call.abandon(reason);
  }
}

/** A call that has gone to the other side. */
class Sent implements Holder {
  readonly call: Call;
  readonly #peer: Peer;
  readonly #id: number;
  readonly #claimed: boolean;
  #neverStarted = false;

  constructor(peer: Peer, id: number, call: Call, claimed: boolean) {
    this.#peer = peer;
    this.#id = id;
    this.call = call;
    this.#claimed = claimed;
  }

  finish(): Call {
    if (this.#peer.sent.delete(this.#id) && this.#claimed) {
      this.#neverStarted = this.#peer.end.claims.release(this.#id);
    }
    return this.call;
  }

  withdraw(call: Call, reason: Reason): void {
    this.finish();
    const error = reason(this.#neverStarted ? "never-started" : "may-have-run");
    this.#peer.outlet.send(["cancel", this.#id, error.code]);
    call.reject(error);
  }

  probe(_: Call, probe: Probe): void {
    this.#peer.outlet.send(["probe", this.#id, probe]);
  }
}

/** A call that has come from the other side. */
class Received implements Call {
  readonly path: string;
  readonly method: string;
  readonly args: unknown;
  readonly packed: boolean;
  readonly oneWay: boolean;
  readonly timeoutMs: number;
  readonly origin: object;
  inside: boolean;
  holder: Holder | undefined;
  readonly #peer: Peer;
  readonly #id: number;
  readonly #claimed: boolean;

  constructor(peer: Peer, message: Extract<CallMessage, { 0: "call" }>) {
    const flags = message[5];
    this.#peer = peer;
    this.#id = message[1];
    this.path = message[2];
    this.method = message[3];
    this.args = message[4];
    this.timeoutMs = message[6];
    this.packed = (flags & PACKED) !== 0;
    this.oneWay = (flags & ONE_WAY) !== 0;
    this.inside = (flags & INSIDE) !== 0;
    this.#claimed = (flags & CLAIMED) !== 0;
    this.origin = peer.end.tree;
  }

  begin(): boolean {
    return !this.#claimed || this.#peer.end.claims.begin(this.#id);
  }

  resolve(value: unknown): void {
    if (!this.#peer.received.delete(this.#id)) return;
    this.#peer.outlet.send(["result", this.#id, value], movedWith(value));
  }

  reject(error: unknown): void {
    if (!this.#peer.received.delete(this.#id)) return;
    this.#peer.outlet.send(["error", this.#id, toWire(error)]);
  }

  /** Withdraws it without a reply, for a caller that no longer waits. */
  abandon(reason: Reason): void {
    this.#peer.received.delete(this.#id);
    this.holder?.withdraw(this, reason);
  }
}

/** The error for work that finds the way to another thread full. */
export function linkFull(): LkError {
  const message = "A million messages are waiting to cross to another thread. Send more slowly.";
  return new LkError("LK_MAILBOX_FULL", message, { outcome: "never-started" });
}
