// The way to a place without leaving the owner's site, in each embed and each browser, on a phone.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ADMIN_TOKEN, BROWSERS, PHONE, useWaitlist } from "./support/index.js";
import { openList, place } from "./support/list.js";
import { Person, otherCode, readTicket, seeConfirmedTicket } from "./support/person.js";

const app = useWaitlist({ ADMIN_TOKEN, CAPTCHA: "builtin", CAPTCHA_DIFFICULTY: "20" });

/** Each one's snippet, and how a person comes to what it shows. */
const EMBEDS = {
  element: {
    snippet: ({ slug }) => `<waitlist-form product="${slug}"></waitlist-form>`,
    reach: async (page) => page,
    tapsToOpen: 0,
  },
  "pop-up": {
    snippet: ({ slug }) => `<waitlist-form product="${slug}" popup><button>Early access</button></waitlist-form>`,
    async reach(page, person) {
      await page.locator("dialog").waitFor({ state: "attached" });
      await person.tap(page, "Early access");
      return page.getByRole("dialog");
    },
    tapsToOpen: 1,
  },
  iframe: {
    snippet: ({ url }) => `<iframe data-waitlist src="${url}/embed?views=script" title="Join" style="width: 100%; border: 0"></iframe>`,
    reach: async (page) => page.frameLocator("iframe"),
    tapsToOpen: 0,
  },
};

/** Ann follows the host's link to the owner's site. `comeBack` reloads it, which is not counted. */
async function arrive(browser, { snippet, reach }) {
  const [list, ann, page] = [await openList(app), new Person(), await app.visitor({ ...PHONE, browser })];
  const site = app.site.publish(`/${list.slug}`, `${snippet(list)}<script src="${app.url("/static/embed.js")}" defer></script>`);
  await ann.open(page, site + new URL(list.hostLink).search);
  const embed = await reach(page, ann);
  await embed.locator('input[name="ref"]').first().waitFor({ state: "attached" });
  const comeBack = async () => {
    await page.reload();
    await reach(page, new Person());
  };
  return { list, ann, page, embed, comeBack, email: list.address("ann") };
}

const ANN_AND_HER_FRIEND = {
  host: place(1, { friends: 1 }),
  ann: place(2, { role: "Baker", referrer: "host", friends: 1 }),
  friend: place(3, { referrer: "ann" }),
};

for (const browser of BROWSERS) {
  for (const [name, kind] of Object.entries(EMBEDS)) {
    test(`${browser}, ${name}: a typo, a wrong code and the right one end on her card, until "Not you?"`, async () => {
      const { list, ann, page, embed, comeBack, email } = await arrive(browser, kind);
      const ticket = await ann.join(embed, list.address("anm"), "Baker");
      await list.member("friend", ticket.link);
      assert.deepEqual(await ann.correct(embed, email), ticket);
      await comeBack();
      await embed.getByText(email).first().waitFor();
      assert.deepEqual(await readTicket(embed), ticket);

      const code = await app.mail.code(email);
      await ann.enterCode(embed, otherCode(code));
      await embed.locator("#ticket-code[aria-invalid]").waitFor();
      await ann.enterCode(embed, code);
      const seeHerCard = () => embed.getByRole("heading", { name: "Your place in line #2" }).waitFor();
      await seeHerCard();
      assert.equal(page.context().pages().length, 1);
      assert.deepEqual(await list.everyone(), ANN_AND_HER_FRIEND);
      assert.deepEqual(ann.actions, { pages: 1, fields: 5, taps: 4 + kind.tapsToOpen });

      await comeBack();
      await seeHerCard();
      await ann.tap(embed, "Not you?");
      const seeEmptyForm = async () => {
        await embed.getByRole("button", { name: "Join the waitlist" }).waitFor();
        assert.equal(await embed.getByLabel("Email address").inputValue(), "");
      };
      await seeEmptyForm();
      await comeBack();
      await seeEmptyForm();
    });

    test(`${browser}, ${name}: the ticket turns to Confirmed when she presses the link elsewhere`, async () => {
      const { list, ann, embed, comeBack, email } = await arrive(browser, kind);
      await list.member("friend", (await ann.join(embed, email, "Baker")).link);
      await fetch(await app.confirmLink(email), { method: "POST" });
      await seeConfirmedTicket(embed);
      assert.deepEqual(await list.everyone(), ANN_AND_HER_FRIEND);
      assert.deepEqual(ann.actions, { pages: 1, fields: 2, taps: 2 + kind.tapsToOpen });
      await comeBack();
      await seeConfirmedTicket(embed);
    });
  }
}
