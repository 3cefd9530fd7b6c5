import assert from "node:assert/strict";
import { test } from "node:test";

import { joinAs, seeHeading, useWaitlist } from "./support/index.js";

const app = useWaitlist({ CAPTCHA: "builtin", CAPTCHA_DIFFICULTY: "50" }, async (app) => {
  await app.ask("launch", [{ key: "company", label: "Company", kind: "short_text" }]);
});

const form = () => `
  <form data-waitlist action="${app.url("/waitlist/launch")}" method="post">
    <label>Email address <input type="email" name="email" required></label>
    <label>Company <input name="company"></label>
    <button>Join the waitlist</button>
  </form>`;
const script = () => `<script src="${app.url("/static/embed.js")}" defer></script>`;

test("a plain form passes through our page for the captcha, with its input kept", async () => {
  const page = await app.visitor();
  await page.goto(app.site.publish("/plain", form()));
  await page.getByLabel("Email address").fill("plain@example.com");
  await page.getByLabel("Company").fill('Nuts & "Bolts"');
  await page.getByRole("button").click();

  await page.getByText("One more step").waitFor();
  assert.equal(await page.getByLabel("Email address").inputValue(), "plain@example.com");
  assert.equal(await page.getByLabel("Company").inputValue(), 'Nuts & "Bolts"');
  assert.equal(await app.exported("plain@example.com"), undefined);
  await page.getByRole("button", { name: "Join the waitlist" }).click();
  await seeHeading(page, "You are number");
  await app.clickConfirmInMail(page, "plain@example.com");
  await seeHeading(page, "Your place in line");
});

test("the script carries a share link's referral and source across pages, and one click confirms", async () => {
  const home = app.site.publish("/", `<a href="/join">Get early access</a>${script()}`);
  app.site.publish("/join", form() + script());
  await app.configure("launch", { siteUrl: home });

  const sharer = await app.visitor();
  await sharer.goto(app.url("/"));
  await joinAs(sharer, "sharer@example.com");
  await app.clickConfirmInMail(sharer, "sharer@example.com");
  const shareUrl = new URL(await sharer.getByLabel("Your share link").inputValue());
  const ref = shareUrl.searchParams.get("ref");

  const friend = await app.visitor();
  await friend.goto(`${shareUrl}&utm_source=newsletter&utm_campaign=spring`);
  const landing = new URL(friend.url());
  assert.equal(landing.origin + landing.pathname, home);
  assert.equal(landing.searchParams.get("ref"), ref);
  await friend.getByRole("link", { name: "Get early access" }).click();
  await friend.waitForURL("**/join", { waitUntil: "networkidle" });
  // So that only the script can have remembered them.
  await friend.context().clearCookies();
  const [request] = await Promise.all([
    friend.waitForRequest(app.url("/waitlist/launch")),
    joinAs(friend, "friend@example.com"),
  ]);
  const sent = request.postDataJSON();
  assert.deepEqual([sent.ref, sent.utm_source, sent.utm_campaign], [ref, "newsletter", "spring"]);

  await app.clickConfirmInMail(friend, "friend@example.com");
  await seeHeading(friend, "Your place in line");
  const { id } = await app.exported("sharer@example.com");
  assert.equal((await app.exported("friend@example.com")).referred_by, id);
});

test("the script takes up a form that a single-page app adds later", async () => {
  const page = await app.visitor();
  await page.goto(app.site.publish("/app", script()), { waitUntil: "networkidle" });
  await page.locator("main").evaluate((main, html) => (main.innerHTML = html), form());
  await joinAs(page, "later@example.com");
});

test("a form that is sent before the solver has loaded still keeps its referral", async () => {
  const page = await app.visitor();
  await page.route("**/captcha.js?*", () => {}, { times: 1 });
  await page.goto(`${app.site.publish("/slow", form() + script())}?ref=abcd2345`);
  await page.getByLabel("Email address").fill("quick@example.com");
  await page.getByRole("button").click();
  await page.getByText("One more step").waitFor();
  assert.equal(await page.locator('input[name="ref"]').inputValue(), "abcd2345");
});

test("the captcha is solved inside a frame too", async () => {
  const page = await app.visitor();
  const frame = `<iframe data-waitlist src="${app.url("/waitlist/launch/embed")}" title="Join"></iframe>`;
  await page.goto(app.site.publish("/frame", frame + script()), { waitUntil: "networkidle" });
  await joinAs(page.frameLocator("iframe"), "framed@example.com");
});

test("the script keeps a friend's code through a directory's link, however each link is spelt", async () => {
  const landing = app.site.publish("/landing", form() + script());
  const sharer = await app.exported("sharer@example.com");
  for (const [index, query] of [`ref=${sharer.referral_code}?utm_medium=chat`, `ref_id=${sharer.referral_code}`].entries()) {
    const email = `listed${index}@example.com`;
    const page = await app.visitor();
    await page.goto(`${landing}?${query}`);
    await page.goto(`${landing}?ref=producthunt`);
    await joinAs(page, email);
    await app.clickConfirmInMail(page, email);
    assert.equal((await app.exported(email)).referred_by, sharer.id);
  }
  const rows = (await app.server.run("export", "--format", "jsonl")).split("\n");
  const { source } = JSON.parse(rows.find((row) => row.includes("listed0@")));
  assert.deepEqual([source.utm_source, source.utm_medium], ["producthunt", "chat"]);
});
