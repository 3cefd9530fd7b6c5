import assert from "node:assert/strict";
import { test } from "node:test";

import { ADMIN_TOKEN, eventually, joinAs, seeHeading, useWaitlist } from "./support/index.js";

const app = useWaitlist({ ADMIN_TOKEN, CAPTCHA: "builtin", CAPTCHA_DIFFICULTY: "50", WAITLIST_PRODUCTS: "launch,survey,framed,copies" });

const script = () => `<script src="${app.url("/static/embed.js")}" defer></script>`;
const DARK_SITE = "<style>body { background: rgb(16, 24, 32); color: rgb(240, 230, 210); font-family: Georgia }</style>";
const LISTENER = `<script>window.heard = [];
  for (const what of ["open", "submit", "error", "joined"]) addEventListener("waitlist:" + what, (event) => heard.push([what, event.detail.number]));
</script>`;
const styleOf = (locator, name) => locator.evaluate((it, name) => getComputedStyle(it)[name], name);

/** A headless browser is a program, and counts as no view. */
const PERSON = { userAgent: "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36" };

async function seeInFunnel(product, source, counts) {
  await eventually(`${source} in the funnel`, async () => {
    const found = (await app.manage("GET", `/products/${product}/funnel`)).sources.find((it) => it.source === source);
    return `${[found?.views, found?.joins]}` === `${counts}`;
  });
}

test("inline, it takes the site's look, shows errors and the ticket in place, and keeps that with no cookie", async () => {
  const own = "<style>waitlist-form::part(button) { border-radius: 1px }</style>";
  const url = app.site.publish("/inline", `${DARK_SITE}${own}${LISTENER}<waitlist-form product="launch"></waitlist-form>${script()}`);
  const page = await app.visitor(PERSON);
  await page.goto(`${url}?utm_source=blog`);
  const [field, button] = [page.getByLabel("Email address"), page.getByRole("button", { name: "Join the waitlist" })];
  const look = [await styleOf(field, "fontFamily"), await styleOf(field, "color"), await styleOf(button, "borderRadius")];
  assert.deepEqual(look, ["Georgia", "rgb(240, 230, 210)", "1px"]);

  await field.fill("two..dots@example.com");
  await button.click();
  await page.getByText("Check the part before the @").waitFor();
  await field.fill("inline@example.com");
  await page.context().setOffline(true);
  await button.click();
  await page.getByText("We could not reach the waitlist").waitFor();
  await page.context().setOffline(false);
  await button.dblclick();
  await seeHeading(page, "You are number 1");
  assert.equal(await page.evaluate(() => window.heard.flat().join("")), "submiterrorsubmiterrorsubmitjoined1");

  await page.reload();
  await seeHeading(page, "You are number 1");
  assert.deepEqual(await page.context().cookies(), []);
  await seeInFunnel("launch", "blog", [1, 1]);
  await page.getByRole("button", { name: "Not you?" }).click();
  await joinAs(page, "other@example.com");
});

test("as a pop-up behind the site's own button, it asks the questions and credits a friend", async () => {
  await app.ask("survey", [{ key: "role", label: "Your role", kind: "short_text", required: true }]);
  const element = '<waitlist-form product="survey" popup><button>Early access</button></waitlist-form>';
  const url = app.site.publish("/popup", DARK_SITE + element + script());
  const join = async (link, email) => {
    const page = await app.visitor();
    await page.goto(link);
    await page.getByRole("button", { name: "Early access" }).click();
    assert.equal(await styleOf(page.getByRole("dialog"), "backgroundColor"), "rgb(16, 24, 32)");
    await page.keyboard.type(`${email}\n`);
    await page.getByLabel("Your role").fill("Cook");
    await page.keyboard.press("Enter");
    await seeHeading(page, "You are number");
    return page;
  };
  const first = await join(url, "first@example.com");
  await join(url + new URL(await first.getByLabel("Your share link").inputValue()).search, "second@example.com");
  await first.locator("[data-friends]", { hasText: "1" }).waitFor();
  await first.keyboard.press("Escape");
  await first.getByRole("dialog").waitFor({ state: "hidden" });
});

test("the frame can be one dark line on the site's background, and counts its view under the site's source", async () => {
  const source = app.url("/waitlist/framed/embed?views=script&theme=dark&layout=line");
  const frame = `<iframe data-waitlist src="${source}" title="Join" style="width: 30em; color-scheme: dark"></iframe>`;
  const page = await app.visitor(PERSON);
  await page.goto(`${app.site.publish("/line", DARK_SITE + frame + script())}?utm_source=talk`);
  const inside = page.frameLocator("iframe");
  await inside.locator('[name="utm_source"]').waitFor({ state: "attached" });
  await joinAs(inside, "line@example.com");
  const look = [await styleOf(inside.locator("body"), "backgroundColor"), await styleOf(inside.locator("html"), "colorScheme")];
  assert.deepEqual(look, ["rgba(0, 0, 0, 0)", "dark"]);
  await seeInFunnel("framed", "talk", [1, 1]);
});

test("a page is one view however many snippets it has, and none once its plain form was sent", async () => {
  const join = app.url("/waitlist/copies");
  const form = `<form data-waitlist action="${join}" method="post"><label>Email address <input name="email"></label><button>Join the waitlist</button></form>`;
  const frame = `<iframe data-waitlist src="${join}/embed?views=script" title="Join"></iframe>`;
  const page = await app.visitor(PERSON);
  const open = (url, source) => page.goto(`${url}?utm_source=${source}`, { waitUntil: "networkidle" });
  await open(app.site.publish("/copies", `${frame}${frame}${form}${form}<waitlist-form product="copies"></waitlist-form>${script()}`), "many");

  const plain = app.site.publish("/plain", form + script());
  await open(plain, "plain");
  await joinAs(page, "plain@example.com");
  await page.context().clearCookies();
  await open(plain, "plain");
  // Views are saved together, so once a later one shows, all of those above have been counted.
  await (await app.visitor(PERSON)).goto(`${join}?utm_source=last`);
  await seeInFunnel("copies", "last", [1, 0]);
  await seeInFunnel("copies", "many", [1, 0]);
  await seeInFunnel("copies", "plain", [1, 1]);
});

test("it keeps its ticket when the slug changes, before and after the site's snippet follows", async () => {
  await app.manage("POST", "/products", { name: "Early" });
  const publish = (slug) => app.site.publish(`/as-${slug}`, `<waitlist-form product="${slug}"></waitlist-form>${script()}`);
  const page = await app.visitor();
  await page.goto(publish("early"));
  await joinAs(page, "renamed@example.com");
  await app.manage("PATCH", "/products/early", { slug: "late" });
  for (const slug of ["early", "late"]) {
    await page.goto(publish(slug));
    await seeHeading(page, "You are number 1");
  }
  await page.getByRole("button", { name: "Not you?" }).click();
  await page.getByLabel("Email address").waitFor();
  await page.reload();
  await page.getByLabel("Email address").waitFor();
});
