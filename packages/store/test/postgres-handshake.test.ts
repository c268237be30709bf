import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { openStore } from "@lk/store";
import { expect, onTestFinished, test } from "vitest";

function message(type: string, body: string) {
  const header = Buffer.from(`${type}....`);
  header.writeInt32BE(4 + body.length, 1);
  return Buffer.concat([header, Buffer.from(body)]);
}

test("a connection ended in the packet that opens it does not end the process", async () => {
  const welcome = [message("R", "\0\0\0\0"), message("Z", "I")];
  const farewell = message("E", "SFATAL\0C57P01\0Mterminating connection\0\0");
  const server = createServer((socket) => {
    socket.on("error", () => {});
    socket.once("data", () => socket.end(Buffer.concat([...welcome, farewell])));
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await expect(
    openStore(`postgres://lk@127.0.0.1:${port}/lk?sslmode=disable`),
  ).rejects.toMatchObject({
    code: "LK_STORE_UNAVAILABLE",
  });
});
