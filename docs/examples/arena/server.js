// A game server: players guess a number, over UDP.
import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";

const secret = randomInt(1, 101);
const socket = createSocket("udp4");

socket.on("message", (message, { port, address }) => {
  const guess = Number(message.toString());
  const verdict = guess < secret ? "higher" : guess > secret ? "lower" : "right";
  socket.send(Number.isNaN(guess) ? "hello" : verdict, port, address);
});
socket.bind(Number(process.env.PORT), process.env.HOST);
