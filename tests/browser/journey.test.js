import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { NO_SCRIPTS, PHONE, joinAs, seeHeading, shownRank, submitCredentials, useWaitlist } from "./support/index.js";
import { Person, otherCode, readTicket, seeConfirmedTicket } from "./support/person.js";

const app = useWaitlist();

async function joinInNewBrowser(email) {
  const page = await app.visitor();
  await page.goto(app.url("/"));
  await joinAs(page, email);
  return page;
}

test("a visitor joins and confirms with one click, and the owner downloads their row", async () => {
  const visitor = await joinInNewBrowser("first@example.com");
  await visitor.getByText("first@example.com").waitFor();
  await app.clickConfirmInMail(visitor, "first@example.com");
  assert.equal(await shownRank(visitor), "#1");
  await app.mail.waitFor("first@example.com", /^You are number 1 /);

  const owner = await app.owner();
  await owner.getByRole("button", { name: "Sign out" }).click();
  await seeHeading(owner, "Sign in");
  await owner.goto(app.url("/admin?all=1"));
  await submitCredentials(owner, "Sign in");
  const [download] = await Promise.all([
    owner.waitForEvent("download"),
    owner.locator('a[href*="export.csv"]').first().click(),
  ]);
  assert.match(await readFile(await download.path(), "utf8"), /^\w+,first@example\.com,launch,confirmed,1,/m);
});

test("a mail filter that runs scripts but clicks nothing confirms nobody", async () => {
  const person = await joinInNewBrowser("scanned@example.com");
  const filter = await app.visitor();
  await filter.clock.install();
  await filter.goto(await app.confirmLink("scanned@example.com"));
  await filter.clock.runFor("04:00");
  await filter.waitForLoadState("networkidle");
  await seeHeading(filter, "One step left");
  assert.equal((await app.exported("scanned@example.com")).status, "pending");

  await app.clickConfirmInMail(person, "scanned@example.com");
  await seeHeading(person, "Your place in line");
});

for (const [scripts, options] of Object.entries({ with: {}, without: NO_SCRIPTS })) {
  test(`on another device, ${scripts} scripts, one button confirms`, async () => {
    const email = `${scripts}-scripts@example.com`;
    await joinInNewBrowser(email);
    const phone = await app.visitor(options);
    await phone.goto(await app.confirmLink(email));
    await phone.getByText("You are not finished yet").waitFor();
    await phone.getByRole("button").click();
    await seeHeading(phone, "Your place in line");
    assert.equal((await app.exported(email)).status, "confirmed");
  });
}

test("without scripts, the ticket takes a correction, refuses a wrong code and confirms with the right one", async () => {
  const [person, page] = [new Person(), await app.visitor({ ...PHONE, ...NO_SCRIPTS })];
  await page.goto(app.url("/"));
  await joinAs(page, "plian@example.com");
  const ticket = await readTicket(page);
  assert.deepEqual(await person.correct(page, "plain@example.com"), ticket);
  const code = await app.mail.code("plain@example.com");
  await person.enterCode(page, otherCode(code));
  await person.tap(page, "Confirm");
  await page.locator("#ticket-code[aria-invalid]").waitFor();
  assert.equal((await app.exported("plain@example.com")).status, "pending");

  await person.enterCode(page, `${code.slice(0, 3)} ${code.slice(3)}`);
  await person.tap(page, "Confirm");
  await seeHeading(page, "Your place in line");
  assert.equal((await app.exported("plain@example.com")).status, "confirmed");
  assert.equal(await app.exported("plian@example.com"), undefined);
});

test("a ticket in one tab moves on by itself when the link is opened in another", async () => {
  const ticketTab = await joinInNewBrowser("tabs@example.com");
  await app.clickConfirmInMail(await ticketTab.context().newPage(), "tabs@example.com");
  await seeConfirmedTicket(ticketTab);
});

test("a mistyped domain gets a suggestion, which one click takes", async () => {
  const page = await app.visitor();
  await page.goto(app.url("/"));
  const email = page.getByLabel("Email address");
  await email.fill("reader@gmial.com");
  const suggestion = page.getByRole("button", { name: "Did you mean gmail.com?" });
  await suggestion.waitFor();
  assert.equal(await email.inputValue(), "reader@gmial.com");
  await suggestion.click();
  assert.equal(await email.inputValue(), "reader@gmail.com");
  assert.ok(await suggestion.isHidden());
});

test("a suggestion holds the join back, and may be declined", async () => {
  const [person, page] = [new Person(), await app.visitor(PHONE)];
  await page.goto(app.url("/"));
  await person.type(page, "Email address", "reader@gmial.com");
  await person.tap(page, "Join the waitlist");
  await page.getByRole("button", { name: "No, keep what I typed" }).waitFor();
  assert.equal(await app.exported("reader@gmial.com"), undefined);
  await person.tap(page, "No, keep what I typed");
  await seeHeading(page, "You are number");
  assert.equal((await app.exported("reader@gmial.com")).status, "pending");
});

test("a suggestion that cannot be fetched does not get in the way", async () => {
  const page = await app.visitor();
  await page.route("**/suggestion?*", (route) => route.abort());
  await page.goto(app.url("/"));
  await Promise.all([page.waitForEvent("requestfailed"), page.getByLabel("Email address").fill("a@example.com")]);
  await joinAs(page, "offline@example.com");
});
