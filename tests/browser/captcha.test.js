import assert from "node:assert/strict";
import { test } from "node:test";

import { NO_SCRIPTS, joinAs, seeHeading, useWaitlist } from "./support/index.js";

const app = useWaitlist({ CAPTCHA: "builtin" });

test("a browser joins through the built-in captcha at its default difficulty", async (t) => {
  const page = await app.visitor();
  await page.goto(app.url("/"));
  // As on a middling phone.
  const devTools = await page.context().newCDPSession(page);
  await devTools.send("Emulation.setCPUThrottlingRate", { rate: 4 });
  const start = performance.now();
  await joinAs(page, "solver@example.com");
  t.diagnostic(`solved and joined in ${Math.round(performance.now() - start)} ms, at a slowdown of 4`);
  await app.clickConfirmInMail(page, "solver@example.com");
  await seeHeading(page, "Your place in line");
});

test("correcting the address takes a new solution", async () => {
  const page = await app.visitor();
  await page.goto(app.url("/"));
  await joinAs(page, "mistake@example.com");
  await page.getByText("Correct it").click();
  await page.getByLabel("Email address").fill("mended@example.com");
  await page.getByRole("button", { name: "Send it there" }).click();
  await page.getByText("mended@example.com").first().waitFor();
  assert.equal((await app.exported("mended@example.com")).status, "pending");
});

test("a challenge that could not be fetched while typing is fetched again on sending", async () => {
  const page = await app.visitor();
  await page.route("**/challenge", (route) => route.abort(), { times: 1 });
  await page.goto(app.url("/"));
  await Promise.all([page.waitForEvent("requestfailed"), page.getByLabel("Email address").focus()]);
  await joinAs(page, "tunnel@example.com");
});

test("without scripts the form says why it cannot work, and stores nothing", async () => {
  const page = await app.visitor(NO_SCRIPTS);
  await page.goto(app.url("/"));
  assert.match(await page.locator("form").innerText(), /needs JavaScript/);
  await page.getByLabel("Email address").fill("no-scripts@example.com");
  await page.getByRole("button", { name: "Join the waitlist" }).click();
  await page.getByText("One more step").waitFor();
  assert.match(await page.locator("form").innerText(), /needs JavaScript/);
  assert.equal(await app.exported("no-scripts@example.com"), undefined);
});
