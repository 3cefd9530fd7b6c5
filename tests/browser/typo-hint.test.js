// "Did you mean gmail.com?", for someone who presses on at once.

import assert from "node:assert/strict";
import { test } from "node:test";

import { PHONE, seeHeading, useWaitlist } from "./support/index.js";

const app = useWaitlist({ CAPTCHA: "builtin", CAPTCHA_DIFFICULTY: "50" });

async function open(url = app.url("/")) {
  const page = await app.visitor(PHONE);
  await page.goto(url);
  return page;
}

async function typeAndEnter(page, email) {
  await page.getByLabel("Email address").fill(email);
  await page.keyboard.press("Enter");
}

const button = (page, name) => page.getByRole("button", { name });

test("the first press is held, and the hint then corrects the address and joins", async () => {
  const page = await open();
  await typeAndEnter(page, "joao@gmial.com");
  await button(page, "No, keep what I typed").waitFor();
  await button(page, "Did you mean gmail.com?").click();
  await seeHeading(page, "You are number");
  assert.equal((await app.exported("joao@gmail.com")).status, "pending");
  assert.equal(await app.exported("joao@gmial.com"), undefined);
});

test("a double click does not pass the hint, and the other choice joins as typed", async () => {
  const page = await open();
  await page.getByLabel("Email address").fill("keep@yahoo.co.jo");
  await button(page, "Did you mean yahoo.co.jp?").waitFor();
  await button(page, "Join the waitlist").dblclick();
  await button(page, "No, keep what I typed").click();
  await seeHeading(page, "You are number");
  assert.equal((await app.exported("keep@yahoo.co.jo")).status, "pending");
});

test("the element holds the press too, and a second Enter takes the hint", async () => {
  const html = `<script src="${app.url("/static/embed.js")}" async></script><waitlist-form product="launch"></waitlist-form>`;
  const page = await open(app.site.publish("/hint", html));
  await typeAndEnter(page, "ana@hotmail.com.b");
  await button(page, "No, keep what I typed").waitFor();
  await page.keyboard.press("Enter");
  await seeHeading(page, "You are number");
  assert.equal((await app.exported("ana@hotmail.com.br")).status, "pending");
});

for (const [name, answer] of Object.entries({ fails: (route) => route.abort(), hangs: () => {} })) {
  test(`one press joins when the request for a hint ${name}`, async () => {
    const page = await open();
    await page.route("**/suggestion?*", answer);
    await typeAndEnter(page, `${name}@gmial.com`);
    await seeHeading(page, "You are number");
  });
}
