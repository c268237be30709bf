import { Session } from "node:inspector/promises";

/** Node's loader threads and tsx's compiler. They only shrink, which would hide growth in a sum. */
const TOOLING = /^node:internal\/|\/esbuild\//;

/** A line to one thread's inspector. */
export interface InspectedThread {
  readonly threadId: number;
  post(method: string, params?: object): Promise<unknown>;
  /** Hears the pieces of a heap snapshot. */
  onChunk?: (chunk: string) => void;
}

interface Message {
  readonly id?: number;
  readonly method?: string;
  readonly params?: { readonly chunk: string };
  readonly result?: unknown;
  readonly error?: { readonly message: string };
}

/**
 * Attaches to every thread while `work` runs. Unlike an actor, the inspector also reaches the
 * threads of a follower, a plugin or SQLite, and it needs no `--expose-gc`. It opens no port.
 */
export async function inspectThreads<T>(
  work: (threads: readonly InspectedThread[]) => Promise<T>,
): Promise<T> {
  const session = new Session();
  const main: InspectedThread = {
    threadId: 0,
    post: (method, params) => session.post(method, params),
  };
  const threads = [main];
  const sessions = new Map<string, InspectedThread>();
  const replies = new Map<number | undefined, (reply: Message) => void>();

  async function post(sessionId: string, method: string, params?: object): Promise<unknown> {
    const id = replies.size;
    const reply = new Promise<Message>((resolve) => replies.set(id, resolve));
    const message = JSON.stringify({ id, method, params });
    await session.post("NodeWorker.sendMessageToWorker", { sessionId, message });
    const { result, error } = await reply;
    if (error) throw new Error(`${method} failed: ${error.message}`);
    return result;
  }

  session.on("HeapProfiler.addHeapSnapshotChunk", ({ params }) => main.onChunk?.(params.chunk));
  session.on("NodeWorker.attachedToWorker", ({ params: { sessionId, workerInfo } }) => {
    if (TOOLING.test(workerInfo.url)) return;
    // Its `workerId` is the inspector's own count. Only the title has the thread's id.
    const threadId = Number(/\d+/.exec(workerInfo.title)?.[0]);
    const thread: InspectedThread = { threadId, post: (...call) => post(sessionId, ...call) };
    sessions.set(sessionId, thread);
    threads.push(thread);
  });
  session.on("NodeWorker.receivedMessageFromWorker", ({ params }) => {
    const message = JSON.parse(params.message) as Message;
    if (message.method === "HeapProfiler.addHeapSnapshotChunk") {
      sessions.get(params.sessionId)?.onChunk?.(message.params?.chunk ?? "");
    } else {
      replies.get(message.id)?.(message);
    }
  });

  session.connect();
  try {
    await session.post("NodeWorker.enable", { waitForDebuggerOnStart: false });
    return await work(threads.toSorted((a, b) => a.threadId - b.threadId));
  } finally {
    // Disconnecting from inside one of the session's own callbacks would never return.
    await new Promise((resolve) => setImmediate(resolve));
    session.disconnect();
  }
}
