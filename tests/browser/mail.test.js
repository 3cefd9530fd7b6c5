import assert from "node:assert/strict";
import { test } from "node:test";

import { OWNER, PHONE, accessibilityFaults, freePorts, useWaitlist } from "./support/index.js";

const app = useWaitlist({ SMTP_URL: "" });

test("an owner goes from no provider to a test email that arrives, as the guide says", async () => {
  const [deadPort] = await freePorts(1);
  const page = await app.owner(PHONE);
  const connect = async (port) => {
    await page.getByLabel("Port").fill(String(port));
    await page.getByRole("button", { name: "Connect", exact: true }).click();
  };

  await page.getByRole("button", { name: "Menu" }).click();
  await page.getByRole("navigation", { name: "Console" }).getByRole("link", { name: "Email delivery" }).click();
  await page.getByRole("link", { name: "Connect a provider" }).click();
  await page.getByRole("link", { name: "Other SMTP" }).click();
  await page.getByRole("textbox", { name: "Server" }).fill("127.0.0.1");
  await page.getByLabel("Encryption").selectOption("plain");
  await page.getByLabel("Send email from").fill("hello@example.com");
  await page.getByLabel("Your plan's quota").fill("100 a day");
  await connect(deadPort);
  await page.getByText("nothing is listening there").waitFor();
  assert.deepEqual(await accessibilityFaults(page), []);
  await connect(new URL(app.mail.smtpUrl).port);

  await page.getByRole("button", { name: "Send test email" }).click();
  await page.getByText("Your provider has taken the test email").waitFor();
  await app.mail.waitFor(OWNER.email, /test email/);
  assert.deepEqual(await accessibilityFaults(page), []);
});
