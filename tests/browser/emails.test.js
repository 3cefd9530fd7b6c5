import assert from "node:assert/strict";
import { test } from "node:test";

import { NO_SCRIPTS, OWNER, PHONE, seeHeading, useWaitlist } from "./support/index.js";

const app = useWaitlist();

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const previewed = (page, text) => page.frameLocator(".preview").locator("h1", { hasText: text }).waitFor();

for (const [name, options] of [["with scripts", {}], ["without scripts", NO_SCRIPTS]]) {
  test(`an owner writes to everyone on a phone, ${name}`, async () => {
    const reader = `${name.replace(" ", ".")}@example.com`;
    await app.member(reader);
    const owner = await app.owner({ ...PHONE, ...options });
    await owner.goto(app.url("/admin/products/launch/emails"));
    await owner.getByRole("link", { name: "Write a broadcast" }).click();
    await owner.getByLabel("Subject").fill(`News ${name}`);
    await owner.getByLabel("Text", { exact: true }).fill("We open soon.");
    await press(owner, "Preview");
    if (options === NO_SCRIPTS) await press(owner, "Refresh preview");
    await previewed(owner, `News ${name}`);
    await press(owner, "Close the preview");
    await press(owner, "Send…");
    await seeHeading(owner, /^Send to/);
    await owner.goBack();
    assert.equal(await owner.getByLabel("Subject").inputValue(), `News ${name}`);
    await press(owner, "Send…");
    await press(owner, "Send it now");
    await app.mail.waitFor(reader, new RegExp(`^News ${name}`));
  });
}

test("Enter does what its own field is for, whatever the others hold", async () => {
  const owner = await app.owner();
  await owner.goto(app.url("/admin/products/launch/broadcasts/new"));
  await owner.getByLabel("Text", { exact: true }).fill("Soon.");
  await owner.getByLabel("Later").check();
  await owner.getByLabel("Date and time").fill(new Date(Date.now() + 3 * 86_400_000).toISOString().slice(0, 16));
  await owner.getByLabel("Subject").fill("Later news");
  await owner.keyboard.press("Enter");
  await owner.getByText("Saved as a draft.").waitFor();
  await owner.getByLabel("Date and time").press("Enter");
  await seeHeading(owner, /^Schedule for/);

  await owner.goto(app.url("/admin/products/launch/sequence/new?starter=nudge"));
  await owner.getByLabel("Subject").fill("A step's test");
  assert.equal(await owner.getByLabel("Send a test to").inputValue(), OWNER.email);
  await owner.getByLabel("Send a test to").press("Enter");
  await app.mail.waitFor(OWNER.email, /^A step's test/);
});
