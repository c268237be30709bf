import { createSocket } from "node:dgram";
import { once } from "node:events";
import type { ProcessAddress } from "@lk/alloc";

/** Sends one datagram and gives the reply. Rejects if none comes in time. */
export async function say(
  { host, port }: ProcessAddress,
  text: string,
  withinMs = 5_000,
): Promise<string> {
  const socket = createSocket("udp4");
  try {
    socket.send(text, port, host);
    const [reply] = await once(socket, "message", { signal: AbortSignal.timeout(withinMs) });
    return String(reply);
  } finally {
    socket.close();
  }
}

/** Plays one game by halving, and gives the number. */
export async function play(server: ProcessAddress): Promise<number> {
  for (let [low, high] = [1, 100]; ; ) {
    const guess = Math.floor((low + high) / 2);
    const verdict = await say(server, `${guess}`);
    if (verdict === "right") return guess;
    if (verdict === "higher") low = guess + 1;
    else high = guess - 1;
  }
}
