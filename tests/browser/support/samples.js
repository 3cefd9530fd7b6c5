// A product with every option in use.

export const LANTERN = {
  name: "Lantern",
  description: "A reading light for your notes. **Lantern** finds what you wrote last year, just when you need it.",
  rewards: [
    { referrals: 1, title: "A thank-you in the credits" },
    { referrals: 3, title: "Early access" },
    { referrals: 10, title: "A year for free" },
  ],
  privacyUrl: "https://example.com/privacy",
  replyTo: "team@example.com",
  showCount: true,
  leaderboard: true,
};

export const EVERY_KIND_OF_QUESTION = [
  { key: "company", label: "Company", kind: "short_text" },
  { key: "use", label: "What would you use it for?", kind: "long_text" },
  { key: "size", label: "Team size", kind: "one_choice", required: true, choices: ["Just me", "2 to 10", "More"] },
  {
    key: "region",
    label: "Region",
    kind: "one_choice",
    choices: ["Africa", "Asia", "Europe", "North America", "Oceania", "South America"],
  },
  { key: "devices", label: "Devices", kind: "several_choices", required: true, choices: ["Phone", "Laptop"] },
  { key: "beta", label: "I would like to test early versions", kind: "tick_box" },
];
