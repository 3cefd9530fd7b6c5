import assert from "node:assert/strict";
import { test } from "node:test";

import { NO_SCRIPTS, PHONE, accessibilityFaults, seeHeading, shownRank, useWaitlist } from "./support/index.js";

const app = useWaitlist({ WAITLIST_PRODUCTS: "launch,app" });

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

async function inviteNext(owner, slug, appUrl = "") {
  await owner.goto(app.url(`/admin/products/${slug}/invites`));
  await owner.getByLabel("How many").fill("1");
  await press(owner, "Invite people…");
  await owner.getByLabel("Your app's URL").fill(appUrl);
  await press(owner, "Invite 1");
  await owner.getByText("The next 1", { exact: true }).waitFor();
}

async function openInvite(page, email) {
  await app.clickInMail(page, email, /^You are invited/, "Accept my invite");
  await seeHeading(page, "It is your turn");
}

test("a wave's mail admits its person, and a mail filter that opens it first uses nothing up", async () => {
  await app.member("first@example.com");
  const second = await app.member("second@example.com");
  await inviteNext(await app.owner(), "launch");

  const filter = await app.visitor();
  await filter.clock.install();
  await openInvite(filter, "first@example.com");
  await filter.clock.runFor("04:00");
  await filter.waitForLoadState("networkidle");
  assert.equal((await app.exported("first@example.com")).status, "invited");

  const person = await app.visitor({ ...PHONE, ...NO_SCRIPTS });
  await openInvite(person, "first@example.com");
  await press(person, "Accept my invite");
  await seeHeading(person, "You are in");
  assert.equal((await app.exported("first@example.com")).status, "admitted");

  await person.goto(second.statusUrl);
  assert.equal(await shownRank(person), "#1");
});

test("the button leads to the owner's app with a code that its key redeems once", async () => {
  await app.member("user@example.com", { product: "app" });
  const owner = await app.owner();
  await inviteNext(owner, "app", app.site.publish("/sign-up", "<h1>Sign up</h1>"));
  await owner.goto(app.url("/admin/api-keys"));
  await owner.getByLabel("Name").fill("Our app");
  await owner.locator('[value="redeem"]').check();
  await press(owner, "Create key");
  const key = await owner.getByLabel("Copy the key").inputValue();

  const person = await app.visitor();
  await openInvite(person, "user@example.com");
  assert.deepEqual(await accessibilityFaults(person), []);
  await press(person, "Accept my invite");
  await seeHeading(person, "Sign up");
  const redeem = () =>
    fetch(app.url("/v1/waitlist/admin/invites/redeem"), {
      method: "POST",
      headers: { authorization: `Bearer ${key}` },
      body: JSON.stringify({ code: new URL(person.url()).searchParams.get("invite") }),
    });
  assert.deepEqual(await (await redeem()).json(), { email: "user@example.com", product: "app" });
  assert.equal((await redeem()).status, 409);
});

test("a broadcast is previewed and sent, and its page follows it to the end", async () => {
  const { position } = await app.member("reader@example.com");
  const owner = await app.owner();
  await owner.goto(app.url("/admin/products/launch/broadcasts/new"));
  await owner.getByLabel("Subject").fill("News for number {{ position }}");
  await owner.getByLabel("Text", { exact: true }).fill("We open **next week**.");
  await owner.frameLocator(".preview").locator("strong", { hasText: "next week" }).waitFor();
  await press(owner, "Send…");
  await press(owner, "Send it now");
  await owner.locator("#progress .tag", { hasText: /^Sent$/ }).waitFor();
  assert.equal((await app.mail.waitFor("reader@example.com", /^News/)).subject, `News for number ${position}`);
});
