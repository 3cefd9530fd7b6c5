// The https proxy in front of a public server.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:https";

/** Passes on what comes to `port` as coming from `clientIp`. Nobody vouches for its certificate. */
export async function startProxy(port, serverUrl, clientIp) {
  const command = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=proxy -keyout - -out -";
  const pem = execFileSync("openssl", command.split(" "), { stdio: ["ignore", "pipe", "ignore"] });
  const proxy = createServer({ key: pem, cert: pem }, (incoming, outgoing) => {
    const options = { method: incoming.method, headers: { ...incoming.headers, "x-forwarded-for": clientIp } };
    const passedOn = request(serverUrl + incoming.url, options, (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)));
    incoming.pipe(passedOn.on("error", () => outgoing.destroy()));
  });
  await once(proxy.listen(port, "127.0.0.1"), "listening");
  return { stop: () => proxy.close().closeAllConnections() };
}
