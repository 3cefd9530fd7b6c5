// From an empty folder and one command to a visitor who has confirmed over https.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "node:tls";

import { startAuthority } from "./support/authority.js";
import { launchChromium } from "./support/browser.js";
import { WITH_CODE, accessibilityFaults, eventually, freePorts, joinAs, seeHeading, submitCredentials } from "./support/index.js";
import { startMailpit } from "./support/mailpit.js";
import { startProgram } from "./support/processes.js";
import { BINARY } from "./support/server.js";

const DOMAIN = "wait.example.com";

async function prepare(t, seconds) {
  const directory = await mkdtemp(join(tmpdir(), "waitlist-public-"));
  const [cwd, [httpsPort, httpPort], parts] = [join(directory, "empty"), await freePorts(2), []];
  await mkdir(cwd);
  const keep = (part) => (parts.push(part), part);
  t.after(async () => {
    for (const part of parts.reverse()) await (part.stop ?? part.close).call(part);
    await rm(directory, { recursive: true, force: true });
  });
  const authority = keep(await startAuthority(directory, httpPort, seconds));
  const serve = async (readyText, [https, http] = [httpsPort, httpPort]) => {
    const env = { ...authority.settings, WAITLIST_ALLOW_EPHEMERAL: "true", WAITLIST_LISTEN: `127.0.0.1:${https}`, WAITLIST_HTTP_LISTEN: `127.0.0.1:${http}` };
    return keep(await startProgram(BINARY, ["serve", "--domain", DOMAIN], { cwd, env, readyText }));
  };
  /** Fails unless the authority's root vouches for it. */
  const serial = async (port = httpsPort) => {
    const socket = connect({ host: "127.0.0.1", port, servername: DOMAIN, ca: await authority.root() });
    await once(socket, "secureConnect");
    const { serialNumber } = socket.getPeerCertificate();
    socket.destroy();
    return serialNumber;
  };
  return { directory, httpsPort, httpPort, authority, keep, serve, serial };
}

test("one command leads to a visitor who confirms over https, by mail that was connected in the console", async (t) => {
  const { directory, httpsPort, httpPort, authority, keep, serve, serial } = await prepare(t, 86_400);
  await authority.point("127.0.0.1");
  const [mail, browser] = [keep(await startMailpit(directory)), keep(await launchChromium())];
  const server = await serve(/admin\/set-up\/\S+\n/);
  await serial();
  // The chain is verified above. Chromium cannot be given a root for one run.
  const open = async () => (await browser.newContext({ ignoreHTTPSErrors: true, locale: "en-US" })).newPage();

  const owner = await open();
  const press = async (name) => {
    assert.deepEqual(await accessibilityFaults(owner), [], name);
    await owner.getByRole("button", { name, exact: true }).click();
  };
  await owner.goto(server.output().match(/https\S+\/admin\/set-up\/\S+/)[0]);
  await submitCredentials(owner, "Create account");
  await owner.getByLabel("Your product's name").fill("Lantern");
  await press("Save and go on");
  await owner.getByLabel("Headline", { exact: true }).fill("See in the dark");
  await owner.getByRole("button", { name: "Publish", exact: true }).first().click();
  await press("Next step");
  await owner.getByRole("link", { name: "Connect a provider" }).click();
  await owner.getByRole("link", { name: "Other SMTP" }).click();
  await owner.getByRole("textbox", { name: "Server" }).fill("127.0.0.1");
  await owner.getByLabel("Port").fill(new URL(mail.smtpUrl).port);
  await owner.getByLabel("Encryption").selectOption("plain");
  await owner.getByLabel("Send email from").fill("hello@example.com");
  await press("Connect");
  await press("Next step");
  await owner.getByText("Step 4 of 5").waitFor();
  await press("Skip this step");
  const link = await owner.getByLabel("Your page's link").inputValue();
  assert.equal(link, `https://${DOMAIN}:${httpsPort}/waitlist/lantern`);
  await press("Finish setting up");

  const visitor = await open();
  await visitor.goto(`http://${DOMAIN}:${httpPort}/waitlist/lantern`);
  assert.equal(visitor.url(), link);
  await seeHeading(visitor, "See in the dark");
  await joinAs(visitor, "ann@example.com");
  await visitor.goto((await mail.waitFor("ann@example.com", WITH_CODE)).link("/confirm/"));
  await seeHeading(visitor, "Your place in line");
  assert.equal(authority.orders(), 1);
});

test("it says what is in the way, spares the issuer meanwhile, and renews for all nodes", async (t) => {
  // Nodes look every 10 s, so the last third of the life must hold one node's renewal and another's look.
  const { httpPort, authority, serve, serial } = await prepare(t, 75);
  const squatter = createServer().listen(httpPort, "127.0.0.1").unref();
  const server = await serve(new RegExp(`port ${httpPort} is taken`));
  const says = (text) => eventually(text, () => server.output().includes(text));
  squatter.close();
  await says("points nowhere");
  assert.match(await (await fetch(`http://127.0.0.1:${httpPort}/`)).text(), /add an A record/);
  assert.equal(authority.orders(), 0);

  await authority.point("127.0.0.2");
  await says("points to 127.0.0.2");
  await sleep(12_000);
  assert.equal(authority.orders(), 1);
  await authority.point("127.0.0.1");
  await says("/admin/set-up/");
  const [first, otherPorts] = [await serial(), await freePorts(2)];
  await serve(/Join page/, otherPorts);
  assert.equal(await serial(otherPorts[0]), first);

  const second = await eventually("the renewal", async () => (await serial()) !== first && serial(), 90_000);
  await eventually("the other node", async () => (await serial(otherPorts[0]).catch(() => null)) === second);
  assert.equal(authority.orders(), 3);
});
