import assert from "node:assert/strict";
import { resolve } from "node:path";
import { after, test } from "node:test";

import { ADMIN_TOKEN, NO_SCRIPTS, PHONE, accessibilityFaults, eventually, freePorts, seeHeading, useWaitlist } from "./support/index.js";
import { startProgram } from "./support/processes.js";

let example, exampleUrl;
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

function startExample(settings) {
  const env = { PORT: new URL(exampleUrl).port, BETTER_AUTH_SECRET: "only-for-the-tests-of-the-example-7Qx9", ...settings };
  return startProgram(process.execPath, [resolve(import.meta.dirname, "../../examples/better-auth/server.js")], { env, readyUrl: exampleUrl });
}

const app = useWaitlist({ ADMIN_TOKEN }, async (app) => {
  exampleUrl = `http://127.0.0.1:${(await freePorts(1))[0]}/`;
  const questions = [{ key: "why", label: "What will you build?", kind: "long_text", required: true }];
  await app.manage("PATCH", "/products/launch", { hideRanks: true, guestPasses: 1, launchUrl: exampleUrl, questions });
  const owner = await app.owner();
  await owner.goto(app.url("/admin/api-keys"));
  await owner.getByLabel("Name").fill("Example app");
  await owner.locator('[value="redeem"]').check();
  await press(owner, "Create key");
  example = await startExample({ WAITLIST_URL: app.url(""), WAITLIST_KEY: await owner.getByLabel("Copy the key").inputValue() });
});
after(() => example?.stop());

async function apply(page, url, button, email, why) {
  await page.goto(url);
  await page.getByLabel("Email address").fill(email);
  await press(page, button);
  await page.getByLabel("What will you build?").fill(why);
  await press(page, button);
}

/** From the example's first page. */
async function signUp(page, email) {
  const printed = example.output().length;
  await page.getByLabel("Email address").fill(email);
  await press(page, "Email me a sign-in code");
  await page.getByLabel("Sign-in code").fill(await eventually("a code", () => example.output().slice(printed).match(/: (\d{6})\n/)?.[1]));
  await press(page, "Sign in");
}

test("an applicant is reviewed by keyboard, gets an account in the app, and brings a guest", async () => {
  const ann = await app.visitor(PHONE);
  await apply(ann, app.url("/waitlist/launch"), "Apply", "ann@example.com", "A synthesiser");
  await seeHeading(ann, "We have your application");
  await app.clickInMail(ann, "ann@example.com", /^\d{6} .*application/, "Confirm my application");
  await seeHeading(ann, "We have your application");
  assert.deepEqual(await accessibilityFaults(ann), []);
  await app.member("bob@example.com", { answers: { why: "Spam" } });

  await ann.goto(exampleUrl);
  await signUp(ann, "ann@example.com");
  await ann.getByRole("alert").getByText("still on the waitlist").waitFor();

  const owner = await app.owner();
  await owner.goto(app.url("/admin/products/launch/review"));
  // A slip, its undoing, and then both decisions.
  for (const [answer, key] of [["A synthesiser", "r"], ["Spam", "u"], ["A synthesiser", "i"], ["Spam", "r"]]) {
    await owner.getByText(answer).waitFor();
    assert.deepEqual(await accessibilityFaults(owner), []);
    await owner.keyboard.press(key);
  }
  await owner.getByText("Nobody is waiting").waitFor();

  // The invite waits a minute, in case it is undone.
  await eventually("the invite", async () => (await app.mail.count("ann@example.com")) === 3, 90_000);
  await app.clickInMail(ann, "ann@example.com", /^You are invited/, "Accept my invite");
  await press(ann, "Accept my invite");
  await signUp(ann, "ann@example.com");
  await seeHeading(ann, "Welcome, ann@example.com");

  const pass = (await app.mail.waitFor("ann@example.com", /^Your guest passes/)).link("?code=");
  const bob = await app.visitor();
  await bob.goto(`${exampleUrl}?invite=${new URL(pass).searchParams.get("code")}`);
  await signUp(bob, "bob@example.com");
  await bob.getByRole("alert").getByText("by invitation").waitFor();

  const guest = await app.visitor({ ...PHONE, ...NO_SCRIPTS });
  await apply(guest, pass, "Let me in", "cy@example.com", "A sampler");
  await seeHeading(guest, "You are almost in");
  await guest.goto(await app.confirmLink("cy@example.com"));
  await seeHeading(guest, "You are in");
  await guest.goto((await app.mail.waitFor("cy@example.com", /^You are invited/)).link("/invite/"));
  await press(guest, "Accept my invite");
  await signUp(guest, "cy@example.com");
  await seeHeading(guest, "Welcome, cy@example.com");

  await bob.goto(pass);
  await bob.getByText("That code has been used up. You can still apply below.").waitFor();
  for (const route of ["passes", "codes", "entries?minReferrals=0"]) {
    await owner.goto(app.url(`/admin/products/launch/${route}`));
    assert.deepEqual(await accessibilityFaults(owner), [], route);
  }
  await owner.goto(app.url("/admin/products/launch/passes"));
  await owner.getByRole("row", { name: /cy@example.com.*ann@example.com/ }).waitFor();
});

test("after the launch a newcomer gets an account, and while the waitlist is away nobody does", async () => {
  await app.manage("PUT", "/products/launch/launch");
  const page = await app.visitor();
  await page.goto(exampleUrl);
  await signUp(page, "new@example.com");
  await seeHeading(page, "Welcome, new@example.com");

  await example.stop();
  example = await startExample({ WAITLIST_URL: `http://127.0.0.1:${(await freePorts(1))[0]}` });
  const later = await app.visitor();
  await later.goto(exampleUrl);
  await signUp(later, "later@example.com");
  await later.getByRole("alert").getByText("try again in a minute").waitFor();
});
