// The element and the frame on sites that are not a plain white page.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

import { eventually, joinAs, useWaitlist } from "./support/index.js";

const app = useWaitlist();

const PROJECT = resolve(import.meta.dirname, "../..");
const ELEMENT = '<waitlist-form product="launch"></waitlist-form>';
const POP_UP = '<waitlist-form product="launch" popup><button>Early access</button></waitlist-form>';
const CLEAR = "rgba(0, 0, 0, 0)";
const script = (attributes = "defer") => `<script src="${app.url("/static/embed.js")}" ${attributes}></script>`;
const frameOf = (query, more = "") =>
  `<iframe data-waitlist src="${app.url(`/waitlist/launch/embed?${query}`)}" title="Join" ${more} style="width: 30em; color-scheme: light"></iframe>`;
const styleOf = (locator, name) => locator.evaluate((it, name) => getComputedStyle(it)[name], name);
const seeStyle = (locator, name, value) => eventually(`${name}: ${value}`, async () => (await styleOf(locator, name)) === value);

async function visit(body, options) {
  const page = await app.visitor(options);
  await page.goto(app.site.publish("/", body));
  return page;
}

test("the pop-up's ground is opaque, and its text can be read on it", async () => {
  const sites = [
    ["color: #fff; background: linear-gradient(#102, #024)", "", "rgb(22, 22, 26)"],
    ["color: oklch(0.97 0 0); background: #fff linear-gradient(#102, #024)", "", "rgb(22, 22, 26)"],
    ["color: #fff; background: rgb(0, 0, 100)", "background: rgb(255 255 255 / 20%)", "rgb(51, 51, 131)"],
    ["color: #111; background: linear-gradient(#fed, #def)", "background: rgb(255 255 255 / 40%)", "rgb(255, 255, 255)"],
  ];
  for (const [site, card, ground] of sites) {
    const page = await visit(`<style>body { ${site} }</style><div style="${card}">${POP_UP}</div>${script()}`);
    await page.locator("waitlist-form #email").waitFor({ state: "attached" });
    await page.getByRole("button", { name: "Early access" }).click();
    await seeStyle(page.getByRole("dialog"), "backgroundColor", ground);
    assert.equal(await styleOf(page.getByLabel("Email address"), "color"), await styleOf(page.locator("body"), "color"));
  }
});

test("Copy works in the console's frame, and in one that was pasted without `allow`", async () => {
  const owner = await app.owner();
  await owner.goto(app.url("/admin/products/launch/embed"));
  const snippet = await owner.locator("#frame").inputValue();
  assert.match(snippet, /allow="clipboard-write; web-share"/);
  for (const [index, frame] of [snippet, frameOf("") + script()].entries()) {
    const page = await visit(`<input aria-label="Paste here">${frame}`);
    const inside = page.frameLocator("iframe");
    await joinAs(inside, `copier${index}@example.com`);
    await inside.getByRole("button", { name: "Copy" }).click();
    await inside.getByRole("button", { name: "Copied" }).waitFor();
    await page.getByLabel("Paste here").press("ControlOrMeta+v");
    assert.equal(await page.getByLabel("Paste here").inputValue(), await inside.getByLabel("Your share link").inputValue());
  }
});

test("a line and its ticket lie on the site's own background, whatever the device prefers", async () => {
  const sites = [
    { site: "", query: "layout=line", device: "dark", scheme: "light" },
    { site: "background: #123; color: #eee", query: "layout=line", device: "light", scheme: "dark" },
    { site: "background: #123; color: #eee", query: "theme=dark", device: "light", scheme: "dark" },
  ];
  for (const [index, { site, query, device, scheme }] of sites.entries()) {
    const page = await visit(`<style>body { ${site} }</style>${frameOf(query)}${script()}`, { colorScheme: device });
    const inside = page.frameLocator("iframe");
    // A browser paints a backdrop where these two differ.
    await seeStyle(inside.locator("html"), "colorScheme", scheme);
    await seeStyle(page.locator("iframe"), "colorScheme", scheme);
    await joinAs(inside, `line${index}@example.com`);
    const grounds = await inside.locator("body, .card").evaluateAll((all) => all.map((it) => getComputedStyle(it).backgroundColor));
    assert.deepEqual([...new Set(grounds)], [CLEAR], query);
    assert.equal(await styleOf(inside.locator("html"), "colorScheme"), scheme);
  }
});

test("a dark frame on a white site is a card, with room around its text", async () => {
  const inside = (await visit(frameOf("theme=dark") + script())).frameLocator("iframe");
  await seeStyle(inside.locator("body"), "paddingLeft", "17.6px");
  await joinAs(inside, "card@example.com");
  assert.notEqual(await styleOf(inside.locator("body"), "backgroundColor"), CLEAR);
  assert.equal(await styleOf(inside.locator("body"), "paddingLeft"), "17.6px");
});

test("the script works as a site's own copy, and as a module", async () => {
  const copy = await (await fetch(app.url("/static/embed.js"))).text();
  for (const [index, tag] of ['<script src="/cache/min.js"></script>', `<script>${copy}</script>`, script('type="module"')].entries()) {
    const page = await app.visitor();
    await page.route("**/cache/min.js", (route) => route.fulfill({ contentType: "text/javascript", body: copy }));
    await page.goto(app.site.publish("/", ELEMENT + tag));
    await joinAs(page, `copy${index}@example.com`);
  }
});

test("a site's one-key shortcuts take nothing from the field, and work outside it", async () => {
  const shortcuts = `<input aria-label="Search"><script>
    for (const capture of [true, false]) document.addEventListener("keydown", (event) => {
      if (event.key !== "s" || event.target.matches("input")) return;
      event.preventDefault();
      document.querySelector("input").focus();
    }, capture);
  </script>`;
  const page = await visit(shortcuts + ELEMENT + script());
  await page.getByLabel("Email address").click();
  await page.keyboard.type("jess@example.com");
  assert.equal(await page.getByLabel("Email address").inputValue(), "jess@example.com");
  await page.getByLabel("Email address").blur();
  await page.keyboard.press("s");
  await page.locator("[aria-label=Search]:focus").waitFor();
});

test("opening the pop-up tries again, whichever part of its first load failed", async () => {
  const failures = [
    ["**/embed?*", (route) => route.abort()],
    ["**/embed?*", (route) => route.fulfill({ status: 502, headers: { "access-control-allow-origin": "*" }, body: "<h1>Bad gateway</h1>" })],
    ["**/form.css", (route) => route.abort()],
    ["**/form.js?*", (route) => route.abort()],
  ];
  for (const [url, fail] of failures) {
    const page = await app.visitor();
    await page.route(url, fail);
    await page.goto(app.site.publish("/", POP_UP + script()), { waitUntil: "networkidle" });
    await page.unroute(url);
    await page.getByRole("button", { name: "Early access" }).click();
    await page.locator("waitlist-form dialog[open] #email:focus").waitFor();
    assert.equal(await styleOf(page.getByRole("button", { name: "Join the waitlist" }), "backgroundColor"), "rgb(79, 70, 229)");
  }
});

test("an element whose first load failed says so, and can be asked to try again", async () => {
  const page = await app.visitor();
  await page.route("**/embed?*", (route) => route.abort(), { times: 1 });
  await page.goto(app.site.publish("/", ELEMENT + script()));
  await page.getByRole("alert").getByText("We could not reach the waitlist").waitFor();
  await page.getByRole("button", { name: "Try again" }).click();
  await page.getByLabel("Email address").waitFor();
});

test("a pop-up's first load is under 10,000 bytes, and holds nothing that only a ticket needs", async () => {
  const page = await app.visitor();
  const responses = [];
  page.on("response", (response) => response.url().includes("/static/") && responses.push(response));
  await page.goto(app.site.publish("/", POP_UP + script()), { waitUntil: "networkidle" });
  assert.deepEqual(responses.map((it) => it.url()).filter((url) => /ticket|sharing/.test(url)), []);
  let bytes = 0;
  for (const response of responses) bytes += (await response.request().sizes()).responseBodySize;
  assert.ok(bytes > 5000 && bytes < 10_000, `${bytes}`);
});

test("the manual's Next.js page passes TypeScript, given its declaration", async (t) => {
  const manual = await readFile(join(PROJECT, "docs/embedding.md"), "utf8");
  const block = (language) => manual.match(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s"))[1];
  const directory = await mkdtemp(join(tmpdir(), "waitlist-next-"));
  t.after(() => rm(directory, { recursive: true }));
  await symlink(join(PROJECT, "node_modules"), join(directory, "node_modules"));
  const compilerOptions = { strict: true, noEmit: true, jsx: "react-jsx", module: "esnext", moduleResolution: "bundler", types: [] };
  await writeFile(join(directory, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  const check = () => promisify(execFile)(join(PROJECT, "node_modules/.bin/tsc"), ["--project", directory]);

  await writeFile(join(directory, "page.tsx"), block("tsx"));
  await assert.rejects(check(), ({ stdout }) => stdout.includes("TS2339"));
  await writeFile(join(directory, "waitlist-form.d.ts"), block("ts"));
  await check();
});
