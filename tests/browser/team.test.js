import assert from "node:assert/strict";
import { test } from "node:test";

import { NO_SCRIPTS, OWNER, PHONE, accessibilityFaults, seeHeading, useWaitlist } from "./support/index.js";

const app = useWaitlist({ WAITLIST_PRODUCTS: "launch,other" });

test("set-up takes the browser's time zone", async () => {
  for (const colorScheme of ["light", "dark"]) {
    const setUp = await app.visitor({ ...PHONE, colorScheme });
    await setUp.goto(await app.server.setUpLink());
    assert.deepEqual(await accessibilityFaults(setUp), []);
  }
  const page = await app.owner({ timezoneId: "America/New_York" });
  await page.goto(app.url("/admin/time-zone"));
  await page.getByText("New York time").first().waitFor();
});

test("on a phone and without scripts, an owner gives a client one product", async () => {
  const page = await app.owner({ ...PHONE, ...NO_SCRIPTS });
  await page.goto(app.url("/admin/team"));
  await page.getByRole("link", { name: "Invite member" }).click();
  await page.getByLabel("Email address").fill("client@example.com");
  await page.getByRole("radio", { name: "Owner" }).check();
  assert.equal(await page.getByRole("checkbox").count(), 0);
  await page.getByRole("radio", { name: "Reports only" }).check();
  await page.getByRole("checkbox", { name: "Launch" }).check();
  await page.getByRole("button", { name: "Create invitation link" }).click();

  const client = await app.visitor(PHONE);
  await client.goto(await page.getByLabel("Invitation link").inputValue());
  await client.getByLabel("Password").fill(OWNER.password);
  await client.getByRole("button", { name: "Create account" }).click();
  await seeHeading(client, "Overview");
  assert.equal(await client.locator('a[href*="/products/other"]').count(), 0);
});
