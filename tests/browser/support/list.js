// A product of its own for each journey, so that they can share a server.

let listsOpened = 0;

/**
 * A list with one question and one member, the host, whose link people arrive by.
 * Its boost is 0, so that a rank shows the turn that someone held, whatever friends they bring.
 */
export async function openList(app) {
  listsOpened += 1;
  const slug = `list-${listsOpened}`;
  await app.manage("POST", "/products", { name: slug });
  await app.manage("PATCH", `/products/${slug}`, { boost: 0, questions: [{ key: "role", label: "Your role", kind: "short_text" }] });

  const domain = `@${slug}.example.com`;
  const address = (name) => name + domain;
  const nameOf = (entry) => entry?.email.replace(domain, "") ?? null;
  const member = (name, link) => app.member(address(name), { product: slug, ref: link && new URL(link).searchParams.get("ref") });
  const entries = async () => (await app.manage("GET", `/products/${slug}/entries`)).entries;

  /** Everyone on the list by name, as the management API tells of them. A pending entry has no rank. */
  async function everyone() {
    const all = await entries();
    const describe = ({ rank, answers, referredBy, referrals }) => ({
      rank,
      role: answers?.role ?? null,
      referrer: nameOf(all.find(({ id }) => id === referredBy)),
      friends: referrals,
    });
    return Object.fromEntries(all.map((entry) => [nameOf(entry), describe(entry)]));
  }

  const { shareUrl: hostLink } = await member("host");
  return { slug, url: app.url(`/waitlist/${slug}`), hostLink, address, member, entries, everyone };
}

/** What `everyone` should say of someone. */
export function place(rank, { role = null, referrer = null, friends = 0 } = {}) {
  return { rank, role, referrer, friends };
}
