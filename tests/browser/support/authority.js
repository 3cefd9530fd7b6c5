// A real ACME certificate authority, and the DNS server that it and we ask.

import { execFileSync } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { get } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";

import { freePorts, onPath, startProgram } from "./processes.js";

/** It looks for challenges on `httpPort`, and its certificates last `seconds`. No name points anywhere yet. */
export async function startAuthority(directory, httpPort, seconds) {
  const [acmePort, managementPort, dnsPort, dnsManagementPort] = await freePorts(4);
  const [certificate, privateKey, config] = ["pebble.pem", "pebble.key", "pebble.json"].map((name) => join(directory, name));
  const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=pebble -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
  execFileSync("openssl", [...request.split(" "), "-out", certificate, "-keyout", privateKey], { stdio: "ignore" });
  const addresses = { listenAddress: `127.0.0.1:${acmePort}`, managementListenAddress: `127.0.0.1:${managementPort}` };
  await writeFile(config, JSON.stringify({ pebble: { ...addresses, certificate, privateKey, httpPort, certificateValidityPeriod: seconds } }));

  const dnsServer = `127.0.0.1:${dnsPort}`;
  const unused = ["-http01=", "-https01=", "-tlsalpn01=", "-defaultIPv4=", "-defaultIPv6="];
  const dnsArguments = [...unused, `-dns01=${dnsServer}`, `-management=127.0.0.1:${dnsManagementPort}`];
  const dns = await startProgram(onPath("pebble-challtestsrv"), dnsArguments, { env: {}, readyText: /management server/ });
  const env = { PEBBLE_VA_NOSLEEP: "1", PEBBLE_AUTHZREUSE: "0" };
  const pebble = await startProgram(onPath("pebble"), ["-config", config, "-dnsserver", dnsServer], { env, readyText: /ACME directory available/ });

  const ca = await readFile(certificate);
  return {
    settings: { ACME_DIRECTORY_URL: `https://127.0.0.1:${acmePort}/dir`, ACME_CA_FILE: certificate, DNS_SERVER: dnsServer },
    point: (ip) => fetch(`http://127.0.0.1:${dnsManagementPort}/set-default-ipv4`, { method: "POST", body: JSON.stringify({ ip }) }),
    root: () => new Promise((resolve) => get(`https://127.0.0.1:${managementPort}/roots/0`, { ca }, (response) => resolve(text(response)))),
    orders: () => pebble.output().match(/Added order/g)?.length ?? 0,
    stop: () => Promise.all([pebble.stop(), dns.stop()]),
  };
}
