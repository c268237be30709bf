import { type MessagePort, receiveMessageOnPort, type TransferListItem } from "node:worker_threads";
import { Fifo } from "@lk/watch/internal";
import { type Body, fromColumns, toColumns } from "./columns.js";
import { Linger } from "./linger.js";

// Within one turn of the event loop, batches grow from the first size to the last. A few calls
// leave at once, so that both threads work at the same time, and a flood still shares its cost.
const FIRST_BATCH = 2;
const LARGEST_BATCH = 128;
/** How many batches may be unread. A port has no backpressure of its own. */
const CREDITS = 64;
const OUTBOX_LIMIT = 1_000_000;

/** `credits` returns those of the batches that the sender has read. */
type Batch = readonly [credits: number, messages: Body];

/** A message with something to move, or messages that are made only when it is their turn. */
type Special<Message> =
  | { readonly message: Message; readonly moved: readonly TransferListItem[] }
  | { readonly later: Iterator<Message> };

/** One end of a data port: ordered, batched, and never more than a window ahead of the reader. */
export class Link<Out extends readonly unknown[], In> {
  readonly #port: MessagePort;
  readonly #receive: (message: In) => void;
  readonly #outbox = new Fifo<Out | Special<Out>>();
  readonly #linger = new Linger();
  #credits = CREDITS;
  #owed = 0;
  #batchSize = FIRST_BATCH;
  #flushing: NodeJS.Immediate | undefined;
  #closed = false;

  constructor(port: MessagePort, receive: (message: In) => void) {
    this.#port = port;
    this.#receive = receive;
    port.on("message", (batch: Batch) => this.#read(batch));
  }

  /** Whether new work should be refused. Replies and notices are always taken. */
  get full(): boolean {
    return this.#outbox.size >= OUTBOX_LIMIT;
  }

  /** The message must be the sender's own copy, and known to be cloneable. */
  send(message: Out, moved?: readonly TransferListItem[]): void {
    if (this.#closed) return;
    this.#outbox.push(moved?.length ? { message, moved } : message);
    if (this.#outbox.size >= this.#batchSize && this.#credits > 0) {
      this.#post(this.#batchSize);
      this.#batchSize = Math.min(this.#batchSize * 2, LARGEST_BATCH);
    }
    this.#flushSoon();
  }

  /**
   * Keeps a place in the order for messages that are made once there is credit for them. Meanwhile
   * their backlog stays at its source, which knows how to bound it. Each travels alone.
   */
  sendLater(later: Iterator<Out>): void {
    if (this.#closed) return;
    this.#outbox.push({ later });
    this.#flushSoon();
  }

  /** Sends everything, credit or none, for a thread that is about to end. */
  flushAll(): void {
    while (this.#outbox.size > 0) this.#post(LARGEST_BATCH);
  }

  /** Reads what has already arrived, and then drops the port and all that is unsent. */
  close(): void {
    this.#closed = true;
    this.#outbox.drain();
    for (let next; (next = receiveMessageOnPort(this.#port)); ) this.#read(next.message as Batch);
    clearImmediate(this.#flushing);
    this.#port.close();
  }

  #read([credits, body]: Batch): void {
    const messages = fromColumns(body);
    this.#credits += credits;
    this.#linger.heard();
    // A batch of credits alone takes none, or two idle sides would trade them for ever.
    if (messages.length > 0) this.#owed += 1;
    for (const message of messages) this.#receive(message as In);
    if (this.#outbox.size > 0 || this.#owed >= CREDITS / 2) this.#flushSoon();
  }

  #flushSoon(): void {
    if (!this.#closed) this.#flushing ??= setImmediate(this.#flush);
  }

  readonly #flush = (): void => {
    this.#flushing = undefined;
    this.#batchSize = FIRST_BATCH;
    while (this.#outbox.size > 0 && this.#credits > 0) this.#post(LARGEST_BATCH);
    if (this.#owed >= CREDITS / 2) this.#post(0);
    if (this.#linger.goesOn()) this.#flushSoon();
  };

  #post(most: number): void {
    const messages: Out[] = [];
    let moved: TransferListItem[] | undefined;
    while (messages.length < most) {
      const next = this.#outbox.peek();
      if (next === undefined) break;
      if ("later" in next) {
        const made = next.later.next();
        if (!made.done) {
          messages.push(made.value);
          break;
        }
      } else if ("moved" in next) {
        messages.push(next.message);
        (moved ??= []).push(...next.moved);
      } else {
        messages.push(next);
      }
      this.#outbox.shift();
    }
    if (messages.length > 0) this.#credits -= 1;
    else if (this.#owed === 0) return;
    this.#port.postMessage([this.#owed, toColumns(messages)] satisfies Batch, moved);
    this.#owed = 0;
    this.#linger.sent();
  }
}
