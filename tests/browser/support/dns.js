// A DNS server that knows no name, so that no question about a test's addresses leaves the machine.

import { createSocket } from "node:dgram";
import { once } from "node:events";

/** The header's flags for "an answer, with recursion, and there is no such name" (RFC 1035, 4.1.1). */
const NO_SUCH_NAME = 0x8183;

export async function startDns() {
  const socket = createSocket("udp4", (message, { port, address }) => {
    message.writeUInt16BE(NO_SUCH_NAME, 2);
    socket.send(message, port, address);
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");
  return { address: `127.0.0.1:${socket.address().port}`, stop: () => socket.close() };
}
