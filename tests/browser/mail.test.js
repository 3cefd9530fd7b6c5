import assert from "node:assert/strict";
import { test } from "node:test";

import { OWNER, PHONE, accessibilityFaults, freePorts, useWaitlist } from "./support/index.js";

const app = useWaitlist({ SMTP_URL: "" });

test("an owner goes from no provider to a test mail that arrives, as the guide says", async () => {
  const [deadPort] = await freePorts(1);
  const page = await app.owner(PHONE);
  const connect = async (port) => {
    await page.getByLabel("Port").fill(String(port));
    await page.getByRole("button", { name: "Test the login and connect" }).click();
  };

  await page.getByRole("navigation", { name: "Console" }).getByRole("link", { name: "Mail" }).click();
  await page.getByRole("link", { name: "Connect a provider" }).click();
  await page.getByRole("link", { name: "Other SMTP" }).click();
  await page.getByLabel("Server", { exact: true }).fill("127.0.0.1");
  await page.getByLabel("Encryption").selectOption("plain");
  await page.getByLabel("Send mail from").fill("hello@example.com");
  await page.getByLabel("Your plan's quota").fill("100 a day");
  await connect(deadPort);
  await page.getByText("nothing is listening there").waitFor();
  assert.deepEqual(await accessibilityFaults(page), []);
  await connect(new URL(app.mail.smtpUrl).port);

  await page.getByLabel("To", { exact: true }).fill(OWNER.email);
  await page.getByRole("button", { name: "Send a test mail" }).click();
  await page.getByText("Your provider has taken the test mail").waitFor();
  await app.mail.waitFor(OWNER.email, /test mail/);
  assert.deepEqual(await accessibilityFaults(page), []);
});
