import assert from "node:assert/strict";
import { after, test } from "node:test";

import { NO_SCRIPTS, OWNER, PHONE, accessibilityFaults, joinAs, seeHeading, useWaitlist } from "./support/index.js";
import { CLIENT, startProvider } from "./support/oidc-provider.js";

const BUTTON = { name: "Continue with Acme" };
let provider;

const app = useWaitlist({ CAPTCHA: "builtin" }, async () => {
  const owner = await app.owner();
  await owner.goto(app.url("/admin/visitor-sign-in"));
  await owner.getByRole("link", { name: "Another OpenID Connect provider" }).click();
  provider = await startProvider(await owner.getByLabel("Callback URL").inputValue());
  await owner.getByLabel("Name").fill("Acme");
  await owner.getByLabel("Issuer").fill(provider.issuer);
  await owner.getByLabel("Client ID").fill(CLIENT.client_id);
  await owner.getByLabel("Client secret").fill(CLIENT.client_secret);
  await owner.getByRole("button", { name: "Switch on" }).click();
  await owner.getByText("Every join page now has").waitFor();
  await app.ask("launch", [{ key: "role", label: "Your role", kind: "short_text" }]);
});
after(() => provider?.stop());

async function allow(page, account) {
  await page.getByLabel("Account").fill(account);
  await page.getByRole("button", { name: "Allow" }).click();
}

for (const [scripts, options] of Object.entries({ with: {}, without: NO_SCRIPTS })) {
  test(`${scripts} scripts, one sign-in joins and confirms, with no captcha and no confirmation mail`, async () => {
    const [page, email] = [await app.visitor({ ...PHONE, ...options }), `${scripts}@example.com`];
    await page.goto(app.url("/"));
    await page.getByRole("button", BUTTON).click();
    await allow(page, email);
    await seeHeading(page, "Your place in line");
    await app.mail.waitFor(email, /^You are number/);
    assert.equal(await app.mail.count(email), 1);
  });
}

test("Enter sends the mail form, and the ticket's button then confirms that entry", async () => {
  const page = await app.visitor(PHONE);
  await page.goto(app.url("/"));
  assert.deepEqual(await accessibilityFaults(page), []);
  await page.getByLabel("Email address").fill("ticket@example.com");
  await page.keyboard.press("Enter");
  await page.getByLabel("Your role").press("Enter");
  await seeHeading(page, "You are number");
  assert.deepEqual(await accessibilityFaults(page), []);
  const { id } = await app.exported("ticket@example.com");
  await page.getByRole("button", BUTTON).click();
  await allow(page, "ticket@example.com");
  await seeHeading(page, "Your place in line");
  const entry = await app.exported("ticket@example.com");
  assert.deepEqual([entry.id, entry.status], [id, "confirmed"]);
});

test("cancelling loses nothing that was typed, and an unverified address goes on by mail", async () => {
  const page = await app.visitor();
  await page.goto(app.url("/"));
  await page.getByLabel("Email address").fill("unverified@example.com");
  await page.keyboard.press("Enter");
  await page.getByLabel("Your role").fill("Baker");
  await page.getByRole("button", BUTTON).click();
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.getByText("The sign-in was cancelled").waitFor();
  await page.getByRole("button", BUTTON).click();
  await allow(page, "unverified@example.com");
  await page.getByText("Acme cannot vouch that unverified@example.com is yours").waitFor();
  assert.equal(await page.getByLabel("Your role").inputValue(), "Baker");
  assert.equal(await app.exported("unverified@example.com"), undefined);
  await joinAs(page, await page.getByLabel("Email address").inputValue());
});

test("Back at the provider finds the form filled in", async () => {
  const page = await app.visitor(PHONE);
  await page.goto(app.url("/"));
  await page.getByLabel("Email address").fill("back@example.com");
  await page.keyboard.press("Enter");
  await page.getByLabel("Your role").fill("Baker");
  await page.getByRole("button", BUTTON).click();
  await page.getByLabel("Account").waitFor();
  await page.goBack();
  assert.equal(await page.getByLabel("Your role").inputValue(), "Baker");
  assert.equal(await page.getByLabel("Email address").inputValue(), "back@example.com");
});

test("on a shared computer, the way out holds in every tab, and the provider asks the next person who they are", async () => {
  const page = await app.visitor(PHONE);
  await page.goto(app.url("/"));
  await page.getByRole("button", BUTTON).click();
  await allow(page, "first@example.com");
  await seeHeading(page, "Your place in line");
  const otherTab = await page.context().newPage();
  await otherTab.goto(page.url());
  await page.getByRole("button", { name: "Not you?" }).click();
  await seeHeading(otherTab, "This page is closed in this browser");
  assert.deepEqual(await accessibilityFaults(otherTab), []);
  await page.goBack();
  await seeHeading(page, "This page is closed in this browser");

  await page.getByRole("link", { name: "Go to the start" }).click();
  await page.getByRole("button", BUTTON).click();
  await allow(page, "second@example.com");
  await page.getByText("For se•••@example.com").waitFor();
});

test("from the element's ticket, another address takes the ticket along after a question", async () => {
  const page = await app.visitor(PHONE);
  const snippet = `<script src="${app.url("/static/embed.js")}" defer></script><waitlist-form product="launch"></waitlist-form>`;
  await page.goto(app.site.publish("/element", snippet));
  await page.getByLabel("Email address").fill("typed@example.com");
  await page.keyboard.press("Enter");
  await page.getByLabel("Your role").fill("Baker");
  await page.keyboard.press("Enter");
  await seeHeading(page, "You are number");
  const opened = page.context().waitForEvent("page");
  await page.getByRole("button", BUTTON).click();
  const tab = await opened;
  await allow(tab, "signed@example.com");
  await tab.getByText("This ticket is for typed@example.com").waitFor();
  await tab.reload();
  assert.deepEqual(await accessibilityFaults(tab), []);
  await tab.getByRole("button", { name: "Move my ticket to this address" }).dblclick();
  await seeHeading(tab, "Your place in line");
  assert.match(await app.server.run("export"), /signed@example\.com,.*Baker/);
  assert.equal(await app.exported("typed@example.com"), undefined);
  await page.bringToFront();
  await seeHeading(page, "Confirmed");
});

test("from a frame on another site, the sign-in opens in a tab of its own", async () => {
  const page = await app.visitor();
  await page.goto(app.site.publish("/framed", `<iframe src="${app.url("/waitlist/launch/embed")}" height="600"></iframe>`));
  const opened = page.context().waitForEvent("page");
  await page.frameLocator("iframe").getByRole("button", BUTTON).click();
  await allow(await opened, "framed@example.com");
  await seeHeading(await opened, "Your place in line");
});

test("an admin signs in through the team's provider, and a stranger does not", async (t) => {
  const owner = await app.owner();
  await owner.goto(app.url("/admin/team-sign-in"));
  const teams = await startProvider(await owner.getByLabel("Callback URL").inputValue());
  t.after(teams.stop);
  await owner.getByLabel("Name").fill("Work");
  await owner.getByLabel("Issuer").fill(teams.issuer);
  await owner.getByLabel("Client ID").fill(CLIENT.client_id);
  await owner.getByLabel("Client secret").fill(CLIENT.client_secret);
  await owner.getByRole("button", { name: "Switch on" }).click();
  await owner.getByText("sign-in page now has").waitFor();

  for (const [account, words] of [["stranger@example.com", "is not on the team"], [OWNER.email, "sign-in with Work"]]) {
    const page = await app.visitor();
    await page.goto(app.url("/admin/audit"));
    await page.getByRole("link", { name: "Continue with Work" }).click();
    await allow(page, account);
    await page.getByText(words).waitFor();
  }
});
