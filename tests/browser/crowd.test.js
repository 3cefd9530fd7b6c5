// A conference: 300 people on one address, at a public server behind a proxy that nobody listed.

import assert from "node:assert/strict";
import { pbkdf2Sync } from "node:crypto";
import { after, test } from "node:test";

import { ADMIN_TOKEN, PHONE, freePorts, seeHeading, shownRank, useWaitlist } from "./support/index.js";
import { Person } from "./support/person.js";
import { startProxy } from "./support/proxy.js";

const CROWD = 300;
const VENUE = "203.0.113.7";
/** Every limit is at its default. The captcha is cheaper, since one machine solves it for all 300. */
const DIFFICULTY = Number(process.env.CROWD_CAPTCHA_DIFFICULTY ?? 100);

const [httpsPort] = await freePorts(1);
const site = `https://wait.example.com:${httpsPort}`;
let proxy;

const app = useWaitlist(
  {
    ADMIN_TOKEN,
    WAITLIST_BASE_URL: site,
    WAITLIST_ALLOW_EPHEMERAL: "true",
    CAPTCHA_DIFFICULTY: `${DIFFICULTY}`,
    RATE_LIMIT_READ: undefined,
    RATE_LIMIT_WRITE: undefined,
  },
  async () => (proxy = await startProxy(httpsPort, app.server.url, VENUE)),
);
after(() => proxy?.stop());

/** A request from the venue, as the proxy passes it on. Any refusal fails the test. */
async function call(route, body) {
  const headers = { "x-forwarded-for": VENUE, "content-type": "application/json" };
  const response = await fetch(app.url(route), { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
  const text = await response.text();
  assert.ok(response.ok, `${route} answered ${response.status}: ${text}`);
  return response.headers.get("content-type").includes("json") ? JSON.parse(text) : text;
}

/** The answer is a number below the difficulty, so a captcha that has become harder shows in it. */
function solveAtBaseCost(challenge) {
  const { nonce, salt, cost, keyLength, keyPrefix } = challenge.parameters;
  for (let counter = 0; counter < DIFFICULTY; counter += 1) {
    const password = Buffer.from(nonce + counter.toString(16).padStart(8, "0"), "hex");
    const derivedKey = pbkdf2Sync(password, Buffer.from(salt, "hex"), cost, keyLength, "sha256").toString("hex");
    if (derivedKey.startsWith(keyPrefix)) return btoa(JSON.stringify({ challenge, solution: { counter, derivedKey } }));
  }
  assert.fail(`a captcha takes more than ${DIFFICULTY} guesses`);
}

/** Joins in a browser, and gives the way to finish there. */
async function joinOnPhone(link, email) {
  const [person, page] = [new Person(), await app.visitor({ ...PHONE, ignoreHTTPSErrors: true })];
  const challenge = page.waitForResponse("**/challenge").then((response) => response.json());
  await person.open(page, link);
  const ticket = await person.join(page, email, `Role of ${email}`);
  solveAtBaseCost(await challenge);
  async function confirm() {
    await person.enterCode(page, await app.mail.code(email));
    await seeHeading(page, "Your place in line");
    assert.deepEqual(person.actions, { pages: 1, fields: 3, taps: 2 });
    return shownRank(page);
  }
  return { ticket, confirm };
}

test("300 people who arrive together all join before any confirms, at the captcha's base cost, and all get their place", async () => {
  await app.manage("PATCH", "/products/launch", { boost: 0, questions: [{ key: "role", label: "Your role", kind: "short_text" }] });
  const emails = Array.from({ length: CROWD }, (_, index) => `guest-${index + 1}@example.com`);
  const [first, others, last] = [emails[0], emails.slice(1, -1), emails.at(-1)];
  const speaker = await joinOnPhone(`${site}/waitlist/launch`, first);
  const { pathname, search, searchParams } = new URL(speaker.ticket.link);

  const challenges = await Promise.all(others.map(() => call(pathname + search).then(() => call("/v1/waitlist/challenge"))));
  const captchaTokens = [];
  for (const challenge of challenges) {
    captchaTokens.push(solveAtBaseCost(challenge));
    // Lets Node notice the connections that the server has closed meanwhile.
    await new Promise(setImmediate);
  }
  const joins = others.map(async (email, index) => {
    const fields = { email, ref: searchParams.get("ref"), answers: { role: `Role of ${email}` }, captchaToken: captchaTokens[index] };
    const { ticket } = await call("/v1/waitlist", { product: "launch", ticket: true, ...fields });
    await call(`/v1/waitlist/ticket?token=${ticket.token}`);
    return { email, ...ticket };
  });
  const tickets = await Promise.all(joins);
  const latecomer = await joinOnPhone(speaker.ticket.link, last);
  assert.equal(latecomer.ticket.number, CROWD);

  assert.equal(await speaker.confirm(), "#1");
  for (const { email, token } of tickets) {
    const { statusUrl } = await call("/v1/waitlist/ticket/confirm", { token, code: await app.mail.code(email) });
    await call(statusUrl.replace(site, ""));
  }
  assert.equal(await latecomer.confirm(), `#${CROWD}`);

  const { entries } = await app.manage("GET", "/products/launch/entries?limit=1000");
  const speakerId = entries.find(({ email }) => email === first).id;
  const numbers = new Map([[first, 1], ...tickets.map(({ email, number }) => [email, number]), [last, CROWD]]);
  const found = entries.map(({ email, rank, answers, referredBy, referrals }) => [email, [rank, answers.role, referredBy, referrals]]);
  const expected = emails.map((email) => [email, [numbers.get(email), `Role of ${email}`, ...(email === first ? [null, CROWD - 1] : [speakerId, 0])]]);
  assert.deepEqual(Object.fromEntries(found), Object.fromEntries(expected));
});
