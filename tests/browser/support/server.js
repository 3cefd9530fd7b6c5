// The real binary, on an empty SQLite database.

import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";

import { eventually, freePorts, startProgram } from "./processes.js";

export const BINARY = resolve(process.env.WAITLIST_BIN ?? resolve(import.meta.dirname, "../../../target/debug/waitlist"));

export async function startServer(directory, settings) {
  const [port] = await freePorts(1);
  const url = `http://127.0.0.1:${port}`;
  // Neither the developer's variables nor their .env reach it.
  const options = {
    cwd: directory,
    env: {
      WAITLIST_LISTEN: `127.0.0.1:${port}`,
      // Every visitor in a test has the same network address.
      RATE_LIMIT_READ: "off",
      RATE_LIMIT_WRITE: "off",
      ...settings,
    },
  };
  const { output, stop } = await startProgram(BINARY, ["serve"], { ...options, readyUrl: `${url}/ready` });
  return {
    url,
    output,
    setUpLink: () => eventually("the set-up link", () => output().match(/(http\S+\/admin\/set-up\/\S+)\n/)?.[1]),
    /** Runs another command on the same database, and gives what it printed. */
    run: async (...args) => (await promisify(execFile)(BINARY, args, options)).stdout,
    stop,
  };
}
