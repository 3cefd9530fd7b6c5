// One waitlist for a test file: the server, its mail, the owner's site and a browser.

import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before } from "node:test";

import { solve } from "../../../static/captcha.js";
import { launchChromium, launchFirefox, watch } from "./browser.js";
import { startDns } from "./dns.js";
import { WITH_CODE, startMailpit } from "./mailpit.js";
import { startOwnersSite } from "./owners-site.js";
import { startServer } from "./server.js";

export { accessibilityFaults } from "./browser.js";
export { WITH_CODE } from "./mailpit.js";
export { eventually, freePorts } from "./processes.js";

const LAUNCHERS = { Chromium: launchChromium, Firefox: launchFirefox };

export const BROWSERS = Object.keys(LAUNCHERS);
export const OWNER = { email: "owner@example.com", password: "a long sample password" };
export const ADMIN_TOKEN = "the-admin-token-of-the-tests";
export const PHONE = { viewport: { width: 390, height: 844 } };
export const NO_SCRIPTS = { javaScriptEnabled: false };

/**
 * Call at the top of a test file, with the server's settings and what to do before the first test.
 * Any test fails in which a page threw, broke its security policy or called on another site.
 */
export function useWaitlist(settings = {}, prepare = async () => {}) {
  const app = new Waitlist();
  before(async () => {
    await app.start(settings);
    await prepare(app);
  });
  afterEach(async () => assert.deepEqual(await app.closePages(), []));
  after(() => app.stop());
  return app;
}

export class Waitlist {
  #browsers = new Map();
  #directory;
  #dns;
  #faults = [];
  #ownerSession;

  async start(settings) {
    this.#directory = await mkdtemp(join(tmpdir(), "waitlist-browser-"));
    this.mail = await startMailpit(this.#directory);
    this.#dns = await startDns();
    this.server = await startServer(this.#directory, { ADMIN_TOKEN, SMTP_URL: this.mail.smtpUrl, DNS_SERVER: this.#dns.address, ...settings });
    this.site = await startOwnersSite();
  }

  async stop() {
    for (const browser of this.#browsers.values()) await (await browser).close();
    for (const part of [this.site, this.server, this.#dns, this.mail]) await part?.stop();
    await rm(this.#directory, { recursive: true, force: true });
  }

  /** Gives the faults seen since the last call. */
  async closePages() {
    for (const browser of this.#browsers.values()) {
      for (const context of (await browser).contexts()) await context.close();
    }
    return this.#faults.splice(0);
  }

  url(route) {
    return this.server.url + route;
  }

  /** A page in a browser that has never been here. Takes one of `BROWSERS` and Playwright's context options. */
  async visitor({ browser = "Chromium", ...options } = {}) {
    if (!this.#browsers.has(browser)) this.#browsers.set(browser, LAUNCHERS[browser]());
    const context = await (await this.#browsers.get(browser)).newContext({ locale: "en-US", ...options });
    watch(context, this.server.url, (fault) => this.#faults.push(fault));
    return context.newPage();
  }

  /** A page that is signed in to the console. The first call uses up the set-up link. */
  async owner(options = {}) {
    const page = await this.visitor({ storageState: this.#ownerSession, ...options });
    if (!this.#ownerSession) {
      await page.goto(await this.server.setUpLink());
      await submitCredentials(page, "Create account");
      this.#ownerSession = await page.context().storageState();
    }
    return page;
  }

  /** Changes a product's settings. The names are those of the management API. */
  async configure(slug, settings) {
    await this.manage("PATCH", `/products/${slug}`, settings);
  }

  /** Replaces a product's questions, each `{key, label, kind, required, choices}`. */
  async ask(slug, questions) {
    await this.configure(slug, { questions });
  }

  /** Calls the management API. */
  async manage(method, route, body) {
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
    const response = await fetch(this.url(`/v1/waitlist/admin${route}`), { method, headers, body: body && JSON.stringify(body) });
    assert.ok(response.ok, await response.clone().text());
    return response.json();
  }

  async confirmLink(email) {
    return (await this.mail.waitFor(email, WITH_CODE)).link("/confirm/");
  }

  clickConfirmInMail(page, email) {
    return this.clickInMail(page, email, WITH_CODE, "Confirm my place");
  }

  /** Opens a mail in `page`, and clicks its button once. */
  async clickInMail(page, email, subject, button) {
    await page.goto((await this.mail.waitFor(email, subject)).viewUrl);
    const link = page.getByRole("link", { name: button });
    // Mailpit opens a new tab, as webmail does, and the test would have to follow it.
    await link.evaluate((element) => (element.target = "_self"));
    await link.click();
    await page.waitForURL(this.url("/**"));
  }

  /** Joins without a browser. */
  async join(email, fields = {}) {
    const captchaToken = await solve(this.url("/v1/waitlist/challenge"));
    const joined = await fetch(this.url("/v1/waitlist"), {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ email, product: "launch", captchaToken, ...fields }),
    });
    assert.equal(joined.status, 202, await joined.text());
  }

  /** Joins and confirms without a browser. Gives the API's status. */
  async member(email, fields = {}) {
    await this.join(email, fields);
    const { url: statusUrl } = await fetch(await this.confirmLink(email), { method: "POST" });
    const status = await fetch(this.url(`/v1/waitlist/status${new URL(statusUrl).search}`));
    return { statusUrl, ...(await status.json()) };
  }

  /** An address's row in the export, by column name. `answers`, the last, is left out. */
  async exported(email) {
    const [names, ...rows] = (await this.server.run("export")).split(/\r?\n/).map((line) => line.split(",", 10));
    const row = rows.find((cells) => cells[1] === email);
    return row && Object.fromEntries(names.map((name, index) => [name, row[index]]));
  }
}

/** Sends the join form that a page or a frame shows, and skips any questions that follow. */
export async function joinAs(pageOrFrame, email) {
  const questions = pageOrFrame.locator("form.card [data-answered-in-place]");
  const isSecondStep = await questions.count();
  await pageOrFrame.getByLabel("Email address").fill(email);
  await pageOrFrame.getByRole("button", { name: "Join the waitlist" }).click();
  if (!isSecondStep) {
    await pageOrFrame.locator(".ticket").or(questions).waitFor({ state: "attached" });
    if (await questions.count()) await pageOrFrame.getByRole("button", { name: "Join the waitlist" }).click();
  }
  await seeHeading(pageOrFrame, "You are number");
}

export async function submitCredentials(page, button) {
  await page.getByLabel("Email address").fill(OWNER.email);
  await page.getByLabel("Password").fill(OWNER.password);
  await page.getByRole("button", { name: button }).click();
  await page.locator("#sidebar").waitFor({ state: "attached" });
}

export function seeHeading(pageOrFrame, name) {
  return pageOrFrame.getByRole("heading", { level: 1, name }).waitFor();
}

/** The rank on the status page, such as "#7". */
export function shownRank(page) {
  return page.locator(".standing h1 strong").textContent();
}
