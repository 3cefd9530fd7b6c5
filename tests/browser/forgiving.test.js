// The ways in which people get from typing an address to holding a place, on a phone, and what each costs them.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { ADMIN_TOKEN, PHONE, WITH_CODE, freePorts, seeHeading, shownRank, useWaitlist } from "./support/index.js";
import { openList, place } from "./support/list.js";
import { CLIENT, startProvider } from "./support/oidc-provider.js";
import { Person, otherCode, readTicket, seeConfirmedTicket } from "./support/person.js";

const [googlePort] = await freePorts(1);
let google;

const app = useWaitlist(
  {
    ADMIN_TOKEN,
    CAPTCHA: "builtin",
    CAPTCHA_DIFFICULTY: "20",
    TRUSTED_PROXIES: "127.0.0.1/32",
    SIGN_IN_GOOGLE_ISSUER: `http://localhost:${googlePort}`,
    SIGN_IN_GOOGLE_CLIENT_ID: CLIENT.client_id,
    SIGN_IN_GOOGLE_CLIENT_SECRET: CLIENT.client_secret,
  },
  async () => (google = await startProvider(app.url("/sign-in/google/callback"), googlePort)),
);
after(() => google?.stop());

const NETWORKS = { carrier: "198.51.100.1", home: "203.0.113.1", elsewhere: "192.0.2.1" };
const on = (network) => ({ extraHTTPHeaders: { "x-forwarded-for": NETWORKS[network] } });
const openPhone = (network = "carrier") => app.visitor({ ...PHONE, ...on(network) });
const openLaptop = () => app.visitor(on("home"));

/** Ann came by the host's link, and kept her turn and her answer. So did the friend who came by hers. */
const ANN_AND_HER_FRIEND = {
  host: place(1, { friends: 1 }),
  ann: place(2, { role: "Baker", referrer: "host", friends: 1 }),
  friend: place(3, { referrer: "ann" }),
};

/** Ann opens the host's link on her phone, and joins. */
async function annJoins({ typing = "ann", network = "carrier" } = {}) {
  const [list, ann, phone] = [await openList(app), new Person(), await openPhone(network)];
  await ann.open(phone, list.hostLink);
  const ticket = await ann.join(phone, list.address(typing), "Baker");
  return { list, ann, phone, ticket, email: list.address("ann") };
}

async function signInWithGoogle(person, page, account) {
  await person.tap(page, "Continue with Google");
  await person.type(page, "Account", account);
  await person.tap(page, "Allow");
}

test("in an app's own browser, the code from a notification gives the place, and the app is never left", async () => {
  const { list, ann, phone, ticket, email } = await annJoins();
  assert.equal(ticket.number, 2);
  await list.member("friend", ticket.link);

  await ann.enterCode(phone, await app.mail.code(email));
  await seeHeading(phone, "Your place in line");
  assert.equal(await shownRank(phone), "#2");
  assert.equal(phone.context().pages().length, 1);
  assert.deepEqual(await list.everyone(), ANN_AND_HER_FRIEND);
  assert.deepEqual(ann.actions, { pages: 1, fields: 3, taps: 2 });
});

test("she joins on a phone and confirms on a laptop, and the phone's ticket turns to Confirmed by itself", async () => {
  const { list, ann, phone, ticket, email } = await annJoins();
  await list.member("friend", ticket.link);

  const laptop = await openLaptop();
  await ann.open(laptop, await app.confirmLink(email));
  await laptop.getByText("Baker").waitFor();
  await ann.tap(laptop, "Confirm my place");
  await seeHeading(laptop, "Your place in line");
  await seeConfirmedTicket(phone);
  assert.deepEqual(await list.everyone(), ANN_AND_HER_FRIEND);
  assert.deepEqual(ann.actions, { pages: 2, fields: 2, taps: 3 });
});

for (const [device, role, actions] of [
  ["phone", "Baker", { pages: 2, fields: 5, taps: 4 }],
  ["laptop", "Pastry cook", { pages: 3, fields: 4, taps: 4 }],
]) {
  test(`she joins on both at once and confirms on the ${device}, and has the first turn and the friends of both`, async () => {
    const { list, ann, phone, ticket, email } = await annJoins({ network: "home" });
    await list.member("friend", ticket.link);
    const laptop = await openLaptop();
    await ann.open(laptop, list.url);
    const second = await ann.join(laptop, email, "Pastry cook");
    await list.member("colleague", second.link);

    if (device === "phone") await ann.enterCode(phone, await app.mail.code(email));
    else await ann.open(laptop, await app.confirmLink(email));
    await seeHeading({ phone, laptop }[device], "Your place in line");
    assert.deepEqual(await list.everyone(), {
      ...ANN_AND_HER_FRIEND,
      ann: place(2, { role, referrer: "host", friends: 2 }),
      colleague: place(4, { referrer: "ann" }),
    });
    assert.deepEqual(ann.actions, actions);
  });
}

test("a code that she types just after pressing the link elsewhere is not called wrong", async () => {
  const { list, ann, phone, ticket, email } = await annJoins();
  await list.member("friend", ticket.link);
  // The phone has not heard of the link yet.
  await phone.route("**/v1/waitlist/ticket?*", (route) => route.abort());
  const laptop = await openLaptop();
  await ann.open(laptop, await app.confirmLink(email));
  await ann.tap(laptop, "Confirm my place");
  await seeHeading(laptop, "Your place in line");

  await ann.enterCode(phone, await app.mail.code(email));
  await seeConfirmedTicket(phone);
  assert.equal(await phone.locator(".error").count(), 0);
  assert.deepEqual(await list.everyone(), ANN_AND_HER_FRIEND);
  assert.deepEqual(ann.actions, { pages: 2, fields: 3, taps: 3 });
});

test("a typo that she corrects after sharing keeps her number, her link and her friend", async () => {
  const { list, ann, phone, ticket, email } = await annJoins({ typing: "anm" });
  await list.member("friend", ticket.link);
  const typosCode = await app.mail.code(list.address("anm"));

  assert.deepEqual(await ann.correct(phone, email), ticket);
  assert.equal(await phone.locator("[data-friends]").textContent(), "1");
  await ann.enterCode(phone, await app.mail.code(email));
  await seeHeading(phone, "Your place in line");
  assert.deepEqual(await list.everyone(), ANN_AND_HER_FRIEND);
  assert.deepEqual(ann.actions, { pages: 1, fields: 4, taps: 4 });
  assert.equal(await app.mail.code(list.address("anm")), typosCode);

  await list.member("latecomer", ticket.link);
  assert.deepEqual((await list.everyone()).latecomer, place(4, { referrer: "ann" }));
});

// Where nothing shows which ticket is hers and they name different referrers, the owner reviews the credit.
for (const [way, hostsFriends, actions] of [
  ["by the code", 1, { pages: 1, fields: 3, taps: 2 }],
  ["in her mail app", 0, { pages: 2, fields: 2, taps: 3 }],
]) {
  test(`a stranger who types her address first takes nothing when she confirms ${way}`, async () => {
    const list = await openList(app);
    const [email, { shareUrl }] = [list.address("ann"), await list.member("stranger")];
    const [stranger, strangersPhone] = [new Person(), await openPhone("elsewhere")];
    await stranger.open(strangersPhone, shareUrl);
    const strangersTicket = await stranger.join(strangersPhone, email, "STRANGER WORDS");

    const [ann, phone] = [new Person(), await openPhone()];
    await ann.open(phone, list.hostLink);
    await list.member("friend", (await ann.join(phone, email, "Baker")).link);
    if (way === "by the code") {
      await ann.enterCode(phone, await app.mail.code(email));
      await seeHeading(phone, "Your place in line");
    } else {
      const mailApp = await openPhone();
      await ann.open(mailApp, await app.confirmLink(email));
      await mailApp.getByText("Baker").waitFor();
      await ann.tap(mailApp, "Confirm my place");
      await seeHeading(mailApp, "Your place in line");
      await seeConfirmedTicket(phone);
    }
    assert.deepEqual(await list.everyone(), {
      host: place(1, { friends: hostsFriends }),
      stranger: place(2),
      ann: place(3, { role: "Baker", referrer: "host", friends: 1 }),
      friend: place(4, { referrer: "ann" }),
    });
    assert.deepEqual(ann.actions, actions);

    await strangersPhone.reload();
    assert.deepEqual(await readTicket(strangersPhone), strangersTicket);
    await stranger.enterCode(strangersPhone, otherCode(await app.mail.code(email)));
    await strangersPhone.locator("#ticket-code[aria-invalid]").waitFor();
  });
}

test("on a shared computer, the next person leaves an open ticket behind, and takes nothing from it", async () => {
  const { list, ann, phone: computer, ticket, email } = await annJoins({ network: "home" });
  await list.member("friend", ticket.link);

  const bob = new Person();
  await bob.open(computer, list.url);
  await bob.tap(computer, "Not you?");
  await computer.getByRole("button", { name: "Join the waitlist" }).waitFor();
  assert.equal(await computer.getByLabel("Email address").inputValue(), "");
  await bob.join(computer, list.address("bob"), "");
  await bob.enterCode(computer, await app.mail.code(list.address("bob")));
  await seeHeading(computer, "Your place in line");
  assert.deepEqual(bob.actions, { pages: 1, fields: 3, taps: 3 });

  const annsPhone = await openPhone();
  await ann.open(annsPhone, await app.confirmLink(email));
  await ann.tap(annsPhone, "Confirm my place");
  await seeHeading(annsPhone, "Your place in line");
  assert.deepEqual(await list.everyone(), { ...ANN_AND_HER_FRIEND, bob: place(4) });
});

test("on a shared computer, the card says whose it is, and Google asks the next person for their account", async () => {
  const [list, ann, bob, computer] = [await openList(app), new Person(), new Person(), await openPhone("home")];
  await ann.open(computer, list.hostLink);
  await ann.join(computer, "annika@gmail.com", "Baker");
  await signInWithGoogle(ann, computer, "annika@gmail.com");
  await seeHeading(computer, "Your place in line");
  await computer.getByText("an•••@gmail.com").first().waitFor();
  const annsPage = computer.url();

  await bob.open(computer, list.url);
  await computer.locator(".standing").getByText("an•••@gmail.com").waitFor();
  await bob.tap(computer, "Not you?");
  await computer.getByLabel("Email address").waitFor();
  await computer.reload();
  await bob.type(computer, "Email address", "bobby@gmail.com");
  await signInWithGoogle(bob, computer, "bobby@gmail.com");
  await computer.getByText("bo•••@gmail.com").first().waitFor();
  assert.deepEqual(await list.everyone(), {
    host: place(1, { friends: 1 }),
    "annika@gmail.com": place(2, { role: "Baker", referrer: "host" }),
    "bobby@gmail.com": place(3),
  });
  assert.deepEqual(bob.actions, { pages: 1, fields: 2, taps: 3 });

  await computer.goto(annsPage);
  await computer.getByText("this browser keeps the page closed").waitFor();
});

test("Google's other spelling of her address confirms the entry that she has, and finds it again later", async () => {
  const [list, ann, phone] = [await openList(app), new Person(), await openPhone()];
  await ann.open(phone, list.hostLink);
  await list.member("friend", (await ann.join(phone, "annlee@gmail.com", "Baker")).link);
  await signInWithGoogle(ann, phone, "ann.lee@gmail.com");
  await seeHeading(phone, "Your place in line");
  assert.deepEqual(ann.actions, { pages: 1, fields: 3, taps: 4 });

  const laptop = await openLaptop();
  await ann.open(laptop, list.url);
  await signInWithGoogle(ann, laptop, "ann.lee@gmail.com");
  assert.equal(await shownRank(laptop), "#2");
  assert.deepEqual(await list.everyone(), {
    host: ANN_AND_HER_FRIEND.host,
    "annlee@gmail.com": ANN_AND_HER_FRIEND.ann,
    friend: place(3, { referrer: "annlee@gmail.com" }),
  });

  await app.manage("POST", `/products/${list.slug}/waves`, { size: 2 });
  assert.equal((await app.manage("POST", "/gate", { product: list.slug, email: "ann.lee@gmail.com" })).allowed, true);
});

test("Find my place ends in the same field, on a phone that has never been here", async () => {
  const [list, ann, phone] = [await openList(app), new Person(), await openPhone()];
  const email = list.address("host");
  const usedCode = await app.mail.code(email);
  await ann.open(phone, `${list.url}/find`);
  await ann.type(phone, "Email address", email);
  await ann.tap(phone, "Email me my link");
  const { subject } = await app.mail.waitFor(email, new RegExp(`(?!${usedCode})${WITH_CODE.source}`));
  // The whole subject, as it is when someone copies the notification.
  await ann.paste(phone, "Six-digit code", subject);
  await seeHeading(phone, "Your place in line");
  assert.deepEqual(await list.everyone(), { host: place(1) });
  assert.deepEqual(ann.actions, { pages: 1, fields: 2, taps: 1 });
});
