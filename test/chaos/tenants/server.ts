// A server that is slow to bind its port, and then tells each caller its id.
import { randomInt } from "node:crypto";
import { createServer } from "node:net";

const { HOST, PORT, LK_SERVER_ID = "" } = process.env;
const server = createServer((socket) => socket.on("error", () => {}).end(LK_SERVER_ID));

setTimeout(() => server.listen(Number(PORT), HOST), randomInt(200, 1_500));
// It ends by itself if the run is killed before it can clean up.
setTimeout(() => process.exit(), Number(process.argv[2]));
