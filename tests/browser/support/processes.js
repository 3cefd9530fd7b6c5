// Starting and stopping the programs that a test talks to.

import { spawn } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { once } from "node:events";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 30_000;

/** Asks until the answer is truthy, and gives that answer. */
export async function eventually(what, ask, patience = PATIENCE_MS) {
  const deadline = Date.now() + patience;
  while (Date.now() < deadline) {
    const answer = await ask();
    if (answer) return answer;
    await sleep(50);
  }
  throw new Error(`gave up waiting for ${what}`);
}

export function onPath(name) {
  for (const directory of process.env.PATH.split(delimiter)) {
    try {
      accessSync(join(directory, name), constants.X_OK);
      return join(directory, name);
    } catch {
      // It may be in the next one.
    }
  }
  throw new Error(`the browser tests need ${name} on PATH`);
}

/** They are held together until all are known, so that they differ. */
export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Starts a program and waits until `readyUrl` answers, or its output matches `readyText`. */
export async function startProgram(program, args, { readyUrl, readyText, ...options }) {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  await once(child, "spawn");
  const closed = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const stop = async () => {
    child.kill();
    await closed;
  };
  try {
    await eventually(readyUrl ?? readyText, async () => {
      if (child.exitCode !== null) throw new Error(`${program} stopped:\n${output}`);
      return readyText ? readyText.test(output) : (await fetch(readyUrl).catch(() => null))?.ok;
    });
  } catch (error) {
    await stop();
    throw error;
  }
  return { output: () => output, stop };
}
