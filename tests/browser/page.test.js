import assert from "node:assert/strict";
import { test } from "node:test";

import { ADMIN_TOKEN, NO_SCRIPTS, PHONE, WITH_CODE, accessibilityFaults, joinAs, seeHeading, useWaitlist } from "./support/index.js";

const app = useWaitlist({ ADMIN_TOKEN, WAITLIST_PRODUCTS: "launch,survey,counted" }, async (app) => {
  await app.server.run("demo", "--product", "sample", "--entries", "10");
  const { sections } = await app.manage("GET", "/products/sample/page");
  const { picture } = await app.manage("GET", "/products/sample");
  sections.push(
    { kind: "pictures", items: [{ picture, title: "A note" }] },
    { kind: "quotes", items: [{ text: "It found it.", title: "A tester" }] },
    { kind: "text", text: '## Plans\n\n| Plan | Price |\n|---|--:|\n| Pro | 9 |\n\n[More](example.com "button")' },
  );
  await app.manage("PUT", "/products/sample/page", { sections });
});

for (const [theme, accent, background] of [
  ["spotlight", "#ffe600", ""],
  ["editorial", "#9a3b1c", "#7f9c8a"],
  ["poster", "#1238ff", ""],
]) {
  test(`${theme} is accessible in light and dark, and its hero fits a phone's first screen`, async () => {
    await app.manage("PATCH", "/products/sample", { theme, accent, background, leaderboard: true });
    const page = await app.visitor(PHONE);
    await page.goto(app.url("/waitlist/sample"), { waitUntil: "networkidle" });
    const [field, button, picture] = await Promise.all(
      ["#email", ".one-line .primary", ".picture img"].map((it) => page.locator(it).boundingBox()),
    );
    assert.equal(field.y, button.y);
    assert.ok(picture.y + picture.height <= PHONE.viewport.height, `the picture ends at ${picture.y + picture.height}`);
    const faults = await accessibilityFaults(page);
    await joinAs(page, `${theme}@example.com`);
    faults.push(...(await accessibilityFaults(page)));
    for (const url of [await app.confirmLink(`${theme}@example.com`), app.url("/waitlist/sample/leaderboard"), app.url("/waitlist/sample")]) {
      await page.goto(url);
      faults.push(...(await accessibilityFaults(page)));
    }
    assert.deepEqual(faults, []);
  });
}

test("with scripts off, the questions follow the address", async () => {
  await app.ask("survey", [{ key: "role", label: "Your role", kind: "short_text", required: true }]);
  const page = await app.visitor(NO_SCRIPTS);
  await page.goto(app.url("/waitlist/survey"));
  await page.getByLabel("Email address").fill("steps@example.com");
  await page.keyboard.press("Enter");
  await page.getByLabel("Your role").fill("Cook");
  await page.keyboard.press("Enter");
  await seeHeading(page, "You are number");
});

test("the editor's preview follows typing and the theme, and visitors see it once it is published", async () => {
  const page = await app.owner();
  await page.goto(app.url("/admin/products/launch/page"));
  const preview = page.frameLocator(".screen .light");
  await page.getByLabel("Headline", { exact: true }).fill("Typed just now");
  await page.getByLabel("Poster").check();
  await preview.locator(".poster h1", { hasText: "Typed just now" }).waitFor();
  assert.equal(await preview.locator("h1").evaluate((it) => getComputedStyle(it).textTransform), "uppercase");
  await page.getByLabel("Phone", { exact: true }).check();
  await page.waitForFunction(() => document.querySelector("iframe").contentWindow.innerWidth === 390);

  await page.getByLabel("Dark", { exact: true }).check();
  const dark = page.frameLocator(".screen .dark");
  await dark.locator(".poster h1", { hasText: "Typed just now" }).waitFor();
  assert.equal(await dark.locator("html").evaluate((it) => getComputedStyle(it).colorScheme), "dark");

  const isPublic = async () => (await (await fetch(app.url("/waitlist/launch"))).text()).includes("Typed just now");
  assert.ok(!(await isPublic()));
  await page.getByRole("button", { name: "Publish" }).dblclick();
  await page.getByText("Published.", { exact: true }).waitFor();
  assert.ok(await isPublic());
});

for (const javaScriptEnabled of [true, false]) {
  test(`on a phone with scripts ${javaScriptEnabled ? "on" : "off"}, a reward is in view on arriving, and the preview is one tap away`, async () => {
    const page = await app.visitor({ ...PHONE, javaScriptEnabled });
    await page.context().addCookies(await (await app.owner()).context().cookies());
    await page.goto(app.url("/admin/products/sample/page#rewards"));
    const reward = page.getByLabel("Reward 1", { exact: true });
    const title = `A prize ${javaScriptEnabled}`;
    for (const part of [reward, page.getByRole("button", { name: "Publish" })]) {
      const { y, height } = await part.boundingBox();
      assert.ok(y > 0 && y + height < PHONE.viewport.height, `it is at ${y}`);
    }
    await reward.fill(title);
    await page.keyboard.press("Enter");
    await page.getByText("Draft, not published").waitFor();
    if (javaScriptEnabled) assert.ok(page.url().endsWith("#rewards"));
    assert.notEqual((await app.manage("GET", "/products/sample")).rewards[0].title, title);
    await page.getByRole("button", { name: "Preview" }).click();
    await page.frameLocator(".screen .light").getByText(title).waitFor();
  });
}

test("the owner's analytics run on the launch page beside our own script, and not on the ticket", async () => {
  const owner = await app.owner();
  await owner.goto(app.url("/admin/products/counted/settings"));
  await owner.getByLabel("Script tags").fill("<script>window.counted = true</script>");
  await owner.getByRole("button", { name: "Save settings" }).click();
  await owner.getByText("Saved.").waitFor();

  const page = await app.visitor();
  await page.goto(app.url("/waitlist/counted"));
  assert.ok(await page.evaluate(() => window.counted));
  await page.getByLabel("Email address").fill("counted@gmial.com");
  await page.getByText("Did you mean gmail.com").waitFor();
  await joinAs(page, "counted@example.com");
  assert.equal(await page.evaluate(() => window.counted), undefined);
});

test("a launch page that is open drops the analytics once its browser signs in", async () => {
  const page = await app.visitor();
  await page.goto(app.url("/waitlist/counted"));
  assert.ok(await page.evaluate(() => window.counted));

  const owner = await app.owner();
  await page.context().addCookies(await owner.context().cookies());
  const tab = await page.context().newPage();
  await Promise.all([page.waitForEvent("load"), tab.goto(app.url("/admin"))]);
  assert.equal(await page.evaluate(() => window.counted), undefined);
});

test("most mail clients can show a mail with a picture, a table and a button", async () => {
  const { pictures } = await app.manage("GET", "/products/sample/pictures");
  const text = `![A note](${pictures[0].url})\n\n| Plan | Price |\n|---|--:|\n| Pro | 9 |\n\n[More](example.com "button")`;
  await app.manage("PATCH", "/products/launch", { wordings: { welcome: { text } } });
  await app.member("rich@example.com");
  for (const subject of [WITH_CODE, /^You are number/]) {
    const { Total } = await (await app.mail.waitFor("rich@example.com", subject)).compatibility();
    assert.ok(Total.Unsupported < 5, JSON.stringify(Total));
    
  }
});
