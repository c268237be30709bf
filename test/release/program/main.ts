// The entry of a replica's process. Its one argument is its settings, as JSON.
import { describeError, describeValue } from "./describe.ts";
import { type Message, type Request, runCommand } from "./protocol.ts";
import { type Settings, startReplica } from "./replica.ts";

const send = (message: Message) => void process.send?.(message);

// A replica must not outlive a test run that was interrupted.
process.on("disconnect", () => process.exit(1));

const { commands, system, store } = await startReplica(
  JSON.parse(process.argv[2] ?? "") as Settings,
  (error) => send({ type: "reported", error: describeError(error) }),
);

async function shutDown(): Promise<void> {
  await system.close();
  await store.close();
  // The process now has to exit by itself, which shows that lk has left nothing open.
  process.channel?.unref();
}

process.once("SIGTERM", () => void shutDown());
process.on("message", ({ id, ...request }: Request) => {
  runCommand(commands, request).then(
    (value) => send({ type: "resolved", id, value }),
    (error: unknown) => send({ type: "rejected", id, error: describeValue(error) }),
  );
});
send({ type: "ready" });
