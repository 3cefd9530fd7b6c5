//! The pages and settings that the search finds. A test opens each of them as its lowest role.

use crate::Console;
use domain::team::role::Role::{self, Editor, Owner, Reports, Viewer};

pub struct Destination {
    /// The route, and for a setting the ID of its field after a `#`.
    pub route: &'static str,
    pub title: &'static str,
    /// What else people would type for it.
    pub other_words: &'static str,
    pub role: Role,
    needs_all_products: bool,
}

impl Destination {
    pub fn is_open_to(&self, console: &Console) -> bool {
        console.admin.role >= self.role && (console.sees_server() || !self.needs_all_products)
    }
}

const fn page(
    role: Role,
    route: &'static str,
    title: &'static str,
    other_words: &'static str,
) -> Destination {
    Destination { route, title, other_words, role, needs_all_products: false }
}

const fn server_page(
    role: Role,
    route: &'static str,
    title: &'static str,
    other_words: &'static str,
) -> Destination {
    Destination { needs_all_products: true, ..page(role, route, title, other_words) }
}

/// Each section's name, and what is in it.
type Index = [(&'static str, &'static [Destination])];

/// The routes are below a product.
#[rustfmt::skip]
pub static PRODUCT: &Index = &[
    ("Overview", &[
        page(Reports, "", "Overview", "dashboard analytics statistics stats visitors chart funnel"),
        page(Reports, "#breakdown", "What converts", "sources referrers utm campaign conversion traffic language device answers"),
        page(Reports, "#your-link", "Your link", "copy url share"),
        page(Reports, "#confirming", "Confirmation rate by email provider", "confirming spam gmail outlook"),
    ]),
    ("People", &[
        page(Viewer, "/entries", "People", "entries list subscribers signups users contacts find filter bulk tag remove"),
        page(Editor, "/entries/new", "Add person", "add someone new subscriber by hand"),
        page(Editor, "/entries#columns", "Answers shown in the list", "columns"),
        page(Viewer, "/filters", "Saved filters", "segments audiences views groups"),
        page(Viewer, "/review", "Review people", "applications approve reject one by one"),
        page(Viewer, "/import", "Import", "upload csv excel mailchimp move in undo import"),
        page(Viewer, "/export", "Export", "download csv spreadsheet json"),
    ]),
    ("Page", &[
        page(Viewer, "/page", "Design", "editor launch page landing page publish draft preview"),
        page(Viewer, "/page#headline", "Headline", "title heading"),
        page(Viewer, "/page#tagline", "Tagline", "subtitle"),
        page(Viewer, "/page#button_text", "Button text", "call to action join button"),
        page(Viewer, "/page#description", "Description", "about summary"),
        page(Viewer, "/page#show_count", "Show how many people are waiting", "count counter social proof"),
        page(Viewer, "/page#theme", "Theme", "template style font spotlight editorial poster"),
        page(Viewer, "/page#scheme", "Light or dark", "dark mode"),
        page(Viewer, "/page#accent", "Accent colour", "color brand background"),
        page(Viewer, "/page#logo", "Logo", "icon favicon wordmark brand"),
        page(Viewer, "/page#picture", "Picture", "image photo screenshot hero fit crop alt text"),
        page(Viewer, "/page?only=rewards", "Edit rewards", "prize milestone friends needed add reward"),
        page(Viewer, "/page#sections", "Sections", "features faq quotes testimonials countdown footer"),
        page(Viewer, "/page?open=sharing#preview_picture", "Link preview", "og image social card open graph"),
        page(Viewer, "/page?open=sharing#share_message", "Share text", "tweet share message"),
        page(Viewer, "/page?open=own-css#css", "Custom CSS", "stylesheet styles"),
        page(Viewer, "/pictures", "Picture library", "images upload media"),
        page(Viewer, "/questions#questions", "Questions", "form fields survey ask"),
        page(Viewer, "/questions#consent", "Consent", "agree gdpr terms"),
        page(Viewer, "/questions#privacy_url", "Privacy policy", "gdpr legal"),
        page(Viewer, "/questions#languages", "Languages", "translation locale german french spanish"),
        page(Viewer, "/share#your-link", "Link to share", "url copy page page"),
        page(Viewer, "/share#campaign", "Campaign link", "utm source tracking"),
        page(Viewer, "/share#embed", "Embed", "widget snippet code iframe popup html framer webflow"),
        page(Viewer, "/share#site_url", "Site URL", "website own referral links"),
    ]),
    ("Settings", &[
        page(Viewer, "/settings#name", "Product name", "rename title"),
        page(Viewer, "/settings#slug", "URL", "slug address link"),
        page(Viewer, "/settings#open", "Open to new people", "close closed pause stop joins signups"),
        page(Viewer, "/settings#order", "Who goes first", "order queue line ticket"),
        page(Viewer, "/settings#hide_ranks", "Hide ranks", "applications position number"),
        page(Viewer, "/settings#keep_unconfirmed", "Keep unconfirmed people", "pending retention"),
        server_page(Viewer, "/settings#home-page", "Home page", "root listed unlisted hide default"),
        page(Owner, "/settings#analytics", "Analytics script", "plausible google tracking pixel tags"),
        page(Owner, "/settings/copy", "Copy product", "duplicate clone template"),
        page(Owner, "/settings/delete", "Delete product", "remove"),
    ]),
    ("Emails", &[
        page(Viewer, "/emails", "Emails", "mail messages campaigns templates"),
        page(Editor, "/broadcasts/new", "Write a broadcast", "newsletter announcement write to everyone email everyone send update schedule"),
        page(Viewer, "/emails/broadcasts", "Broadcasts", "newsletters sent emails drafts scheduled"),
        page(Viewer, "/emails#automatic", "Automatic emails", "templates wording transactional reward email"),
        page(Viewer, "/mails?kind=confirmation", "Confirmation email", "double opt-in verify wording"),
        page(Viewer, "/mails?kind=welcome", "Welcome email", "thank you wording"),
        page(Viewer, "/mails?kind=invite", "Invite email", "invitation access wording"),
        page(Viewer, "/mails?kind=reward", "Reward email", "referral coupon wording"),
        page(Viewer, "/mails?kind=rejection", "Rejection email", "decline wording"),
        page(Viewer, "/emails#sequence", "Sequence", "drip follow-up nudge automation steps"),
        page(Editor, "/sequence/new", "Add a sequence step", "drip follow-up automation"),
        page(Viewer, "/emails#sender_name", "Sender name", "from name"),
        page(Viewer, "/emails#reply_to", "Reply-to email", "replies contact support address"),
        page(Viewer, "/emails#postal_address", "Postal address", "footer can-spam mailing address"),
        page(Viewer, "/emails#remind_unconfirmed", "Remind people to confirm", "reminder unconfirmed pending"),
        page(Viewer, "/emails#several_steps_a_day", "More than one step a day", "frequency sequence limit"),
    ]),
    ("Referrals", &[
        page(Viewer, "/rewards", "Rewards", "referrals prizes milestones top referrers viral sharing"),
        page(Viewer, "/rewards", "Coupons", "discount promo voucher codes"),
        page(Viewer, "/rewards#referrals", "Referrals on or off", "share link refer a friend disable"),
        page(Viewer, "/rewards#boost", "Places gained per referral", "boost move up jump queue first come"),
        page(Viewer, "/rewards#leaderboard", "Leaderboard", "top referrers public ranking"),
        page(Viewer, "/rewards#hold", "Rewards that wait for review", "hold flagged fraud coupons"),
        page(Viewer, "/referrals", "Referral review", "flagged fraud cheating suspicious withdraw accept"),
        page(Viewer, "/contests", "Contests", "giveaway competition draw raffle prizes winners"),
        page(Editor, "/contests/new", "Start a contest", "new giveaway competition"),
    ]),
    ("Invites", &[
        page(Viewer, "/invites", "Invites", "access invite people wave batch let in"),
        page(Viewer, "/invites/autopilot", "Autopilot", "automatic invites daily schedule seats"),
        page(Viewer, "/invites/settings#launch_url", "App URL", "invite link redirect sign-up launch url"),
        page(Viewer, "/invites/settings#invite_days", "Invite expiry", "days expire lifetime"),
        page(Editor, "/invites/launch", "Admit everyone", "launch end waitlist open to all"),
        page(Viewer, "/codes", "Shared codes", "access code invite code skip the line press vip"),
        page(Editor, "/codes/new", "New code", "create access code"),
        page(Viewer, "/codes#asks_for_code", "“Have a code?” link", "type a code"),
        page(Viewer, "/passes", "Guest passes", "bring a friend plus one"),
        page(Viewer, "/passes#guest_passes", "Passes for each person", "guest passes number"),
        page(Viewer, "/passes#max_guest_passes", "Cap on guest passes", "limit maximum"),
        page(Viewer, "/passes#guests_get_passes", "Guests get passes too", "chain"),
    ]),
];

/// The routes are below `/admin`.
#[rustfmt::skip]
pub static SERVER: &Index = &[
    ("Products", &[
        page(Reports, "?all=1", "All products", "list waitlists export"),
        server_page(Owner, "/products", "New product", "create add waitlist"),
    ]),
    ("Notifications", &[
        page(Reports, "/notifications", "Notifications", "alerts"),
        page(Reports, "/notifications#digest", "Digest", "daily weekly summary report email"),
        server_page(Viewer, "/notifications#chats", "Slack and Discord", "chat channel alerts"),
        server_page(Owner, "/notifications/chats/new", "Connect Slack or Discord", "add chat channel mattermost"),
    ]),
    ("Email delivery", &[
        server_page(Viewer, "/mail", "Email delivery", "mail providers smtp sending quota"),
        server_page(Owner, "/mail/providers/new", "Connect a provider", "smtp resend ses postmark mailgun sendgrid brevo gmail google workspace"),
        server_page(Owner, "/mail", "Send test email", "test mail"),
        server_page(Viewer, "/mail#from", "Sender", "from address"),
        server_page(Viewer, "/mail#bulk_from", "Sender of invites and broadcasts", "bulk from subdomain"),
        server_page(Viewer, "/mail#check_domains", "Check domains before confirming", "mx typo"),
        server_page(Viewer, "/mail-domain", "Domain check", "spf dkim dmarc dns spam deliverability"),
        server_page(Viewer, "/mail-reports", "Bounce reports", "bounces spam complaints feedback sns"),
        server_page(Viewer, "/outbox", "Outbox", "queue sent failed waiting retry email log"),
        server_page(Viewer, "/suppressions", "Suppressions", "bounced complained lift"),
        server_page(Viewer, "/suppressions#domains", "Blocked domains", "block ban deny"),
    ]),
    ("Developers", &[
        server_page(Viewer, "/webhooks", "Webhooks", "events endpoints zapier integration"),
        server_page(Owner, "/webhooks/new", "Add webhook", "endpoint"),
        server_page(Viewer, "/api-keys", "API keys", "token bearer developers"),
    ]),
    ("System", &[
        server_page(Viewer, "/system", "System", "status health version server"),
        server_page(Viewer, "/backups", "Backups", "restore"),
        server_page(Owner, "/backups#download", "Download a backup", "export everything"),
        server_page(Owner, "/backups#bucket", "Off-site backups", "bucket s3 r2 b2"),
        server_page(Viewer, "/jobs", "Background jobs", "workers tasks"),
        server_page(Viewer, "/rate-limits", "Rate limits", "throttle captcha proxy cloudflare"),
        server_page(Owner, "/rate-limits#reserve", "Room for confirmations", "reserve burst"),
        server_page(Viewer, "/throwaway-domains", "Throwaway domains", "disposable temporary email fraud"),
        server_page(Viewer, "/visitor-sign-in", "Visitor sign-in", "google github oauth openid oidc social login"),
        server_page(Viewer, "/time-zone", "Time zone", "timezone clock utc dates"),
    ]),
    ("Team", &[
        server_page(Viewer, "/team-sign-in", "Single sign-on", "sso openid oidc okta"),
        server_page(Viewer, "/team", "Members", "team admins users people roles permissions"),
        server_page(Owner, "/team/invite", "Invite a member", "give add client colleague teammate user access role editor viewer reports"),
        server_page(Viewer, "/audit", "Audit log", "history activity changes who"),
    ]),
    ("Account", &[
        page(Reports, "/account", "Account", "profile email"),
        page(Reports, "/account#change-password", "Password", "account"),
        page(Reports, "/account#two-step", "Two-step sign-in", "2fa mfa totp authenticator recovery codes"),
        page(Reports, "/account#sessions", "Sign out everywhere", "sessions devices log out"),
    ]),
];
