// Impatient people on a network that answers in 300 ms.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { NO_SCRIPTS, OWNER, PHONE, seeHeading, useWaitlist } from "./support/index.js";

const app = useWaitlist();

async function slowed(page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Network.enable");
  await devtools.send("Network.emulateNetworkConditions", { offline: false, latency: 300, downloadThroughput: -1, uploadThroughput: -1 });
  return page;
}

/** Clicks again before the first answer is there, and checks that both clicks were sent. */
async function doubleClick(page, name) {
  const button = page.getByRole("button", { name, exact: true });
  await button.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await button.boundingBox();
  let sent = 0;
  // A form that a 307 sends on is no further click.
  const count = (request) => (sent += Number(request.method() === "POST" && !request.redirectedFrom()));
  page.on("request", count);
  const loaded = page.waitForEvent("load");
  await page.mouse.click(x + width / 2, y + height / 2);
  await Promise.all([sleep(100).then(() => page.mouse.click(x + width / 2, y + height / 2)), loaded]);
  page.off("request", count);
  assert.equal(sent, 2, name);
}

function authenticatorCode(key) {
  const bits = [...key].map((symbol) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(symbol).toString(2).padStart(5, "0"));
  const secret = Buffer.from(bits.join("").match(/.{8}/g).map((byte) => parseInt(byte, 2)));
  const step = Buffer.alloc(8);
  step.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 30_000)));
  const mac = createHmac("sha1", secret).update(step).digest();
  return String((mac.readUInt32BE(mac.at(-1) & 15) & 0x7fffffff) % 1e6).padStart(6, "0");
}

const unfold = (page, title) => page.locator("summary", { hasText: title }).click();

test("a visitor's double taps, reloads and Back each do one thing, without scripts", async () => {
  await app.owner();
  const page = await slowed(await app.visitor({ ...PHONE, ...NO_SCRIPTS }));
  await page.goto(app.url("/"));
  await page.getByLabel("Email address").fill("hasty@example.com");
  await doubleClick(page, "Join the waitlist");
  await seeHeading(page, "You are number");

  await page.goto((await app.member("ann@example.com")).statusUrl);
  await unfold(page, "Your email and your data");
  await unfold(page, "Write to us");
  await page.getByLabel("Your message").fill("When?");
  await doubleClick(page, "Send message");
  await page.getByText("Your message is on its way").waitFor();
  await page.reload();
  assert.equal(await page.getByText("Your message is on its way").count(), 0);

  await unfold(page, "Your email and your data");
  await unfold(page, "Leave the line");
  await doubleClick(page, "Leave the line");
  await seeHeading(page, "You have left the line");
  await page.reload();
  await seeHeading(page, "You have left the line");

  await page.goto((await app.mail.waitFor("ann@example.com", /^You have left/)).link("/status"));
  await unfold(page, "Your email and your data");
  await unfold(page, "Download or erase");
  await doubleClick(page, "Email me the link");
  await page.goto((await app.mail.waitFor("ann@example.com", /^Your data/)).link("/data/"));
  await page.getByLabel("I understand").check();
  await doubleClick(page, "Erase my data");
  await seeHeading(page, "Your data is erased");
  await page.reload();
  await seeHeading(page, "Your data is erased");

  const owner = await app.owner();
  await owner.goto(app.url("/admin/outbox?state=sent"));
  assert.equal(await owner.getByRole("cell", { name: "hasty@example.com" }).count(), 1);
  assert.equal(await app.mail.count(OWNER.email), 1);
});

test("an owner's double clicks each do one thing, and show what is shown only once", async () => {
  for (const name of ["a", "b", "c", "d", "e"]) await app.member(`${name}@example.com`);
  const page = await slowed(await app.owner());
  await page.goto(app.url(`/admin/products/launch/entries/${(await app.exported("e@example.com")).id}?change=bump`));
  await page.getByLabel("Move up by").fill("2");
  await doubleClick(page, "Move");
  await page.getByText("Moved from rank 5 to rank 3.").waitFor();
  await page.getByLabel("New note").fill("Met her");
  await doubleClick(page, "Add note");
  assert.equal(await page.getByText("Met her").count(), 1);
  await page.goBack();
  await page.getByText("Met her").waitFor();
  assert.equal(await page.getByText("Moved from rank").count(), 0);

  await page.goto(app.url("/admin/team/invite"));
  await page.getByLabel("Email address").fill("val@example.com");
  await doubleClick(page, "Create invitation link");
  assert.equal((await fetch(await page.getByLabel("Invitation link").inputValue())).status, 200);

  await page.goto(app.url("/admin/api-keys"));
  await page.getByLabel("Name").fill("Backend");
  await page.locator('[value="read"]').check();
  await doubleClick(page, "Create key");
  assert.match(await page.locator("#secret").inputValue(), /^wlk_/);
  await page.reload();
  assert.equal(await page.getByRole("cell", { name: "Backend" }).count(), 1);
});

test("a double click turns two-step sign-in on, and spends one recovery code on signing in", async () => {
  const page = await slowed(await app.owner());
  await page.goto(app.url("/admin/account"));
  await page.getByLabel("Your password").fill(OWNER.password);
  await doubleClick(page, "Set up two-step sign-in");
  const link = new URL(await page.locator("a[href^=otpauth]").getAttribute("href"));
  await page.locator("[name=code]").fill(authenticatorCode(link.searchParams.get("secret")));
  await doubleClick(page, "Turn on");
  const [code] = (await page.getByLabel("Recovery codes").inputValue()).split("\n");

  const elsewhere = await slowed(await app.visitor());
  await elsewhere.goto(app.url("/admin/account"));
  await elsewhere.getByLabel("Email address").fill(OWNER.email);
  await elsewhere.getByLabel("Password").fill(OWNER.password);
  await doubleClick(elsewhere, "Sign in");
  await unfold(elsewhere, "No phone at hand?");
  await elsewhere.getByLabel("Recovery code").fill(code);
  await doubleClick(elsewhere, "Use recovery code");
  await elsewhere.getByText("You have 9 recovery codes left").waitFor();
});
