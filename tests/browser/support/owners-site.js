// The owner's own site. To a browser, localhost and 127.0.0.1 are different sites.

import { once } from "node:events";
import { createServer } from "node:http";

export async function startOwnersSite() {
  const bodies = new Map();
  const server = createServer((request, response) => {
    const body = bodies.get(request.url.split("?")[0]);
    response.writeHead(body ? 200 : 404, { "content-type": "text/html; charset=utf-8" });
    response.end(`<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
      <title>The owner's site</title><main>${body ?? ""}</main>`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://localhost:${server.address().port}`;
  return {
    url,
    /** Serves `body` at `path`, and gives the page's URL. */
    publish(path, body) {
      bodies.set(path, body);
      return url + path;
    },
    stop() {
      server.close().closeAllConnections();
    },
  };
}
