//! Hearing of bounces and complaints: how many there are, and how to have each provider report them.

use askama::Template;
use url::Url;

use crate::console::Console;
use actions::mail::reports;
use app::{Error, Result};
use clock::Time;
use config::Preset;
use db::mail::state;
use db::products::tallies;
use db::settings;
use domain::mail::brake::{BOUNCES, Brake, COMPLAINTS, Threshold};
use domain::mail::{MAIL_RETENTION, MailState};
use web::Answer;
use web::body::Form;

pub struct Rates {
    pub are_reported: bool,
    pub sent: i64,
    pub rows: [Row; 2],
}

pub struct Row {
    pub name: &'static str,
    pub threshold: Threshold,
    /// The share among all mail of the last 30 days. `of_bulk` is that among recent bulk mail.
    pub overall: Share,
    pub of_bulk: Share,
}

pub struct Share {
    pub count: i64,
    mails: i64,
}

impl Share {
    pub fn percent(&self) -> f64 {
        100.0 * self.count as f64 / self.mails.max(self.count).max(1) as f64
    }
}

impl Row {
    pub fn is_too_high(&self) -> bool {
        self.overall.percent() > self.threshold.providers_percent
    }
}

impl Rates {
    pub fn are_too_high(&self) -> bool {
        self.rows.iter().any(Row::is_too_high)
    }

    pub async fn read(console: &Console) -> Result<Self> {
        let are_reported = reports::are_connected(&console.app).await?;
        let conn = &mut *console.read().await?;
        let totals = tallies::totals_from(conn, console.app.clock.now() - MAIL_RETENTION).await?;
        let total = |name: &str| totals.get(name).copied().unwrap_or(0).max(0);
        let sent = total(MailState::Sent.into());
        let Brake { bulk_sent, bulk_bounced, bulk_sent_longer, bulk_complaints, .. } =
            state::get(conn).await?.brake;
        let row = |name, threshold: Threshold, count, mails| Row {
            name,
            overall: Share { count: total(threshold.tally), mails: sent },
            of_bulk: Share { count, mails },
            threshold,
        };
        let rows = [
            row("Bounces", BOUNCES, bulk_bounced, bulk_sent),
            row("Spam complaints", COMPLAINTS, bulk_complaints, bulk_sent_longer),
        ];
        Ok(Self { are_reported, sent, rows })
    }
}

struct Source {
    preset: Preset,
    is_in_use: bool,
    last_heard: Option<Time>,
    /// The URL to report to. It holds the password, so only an owner sees it.
    url: Option<String>,
}

#[derive(Template)]
#[template(path = "admin/mail/reports.html")]
struct Page<'a> {
    console: &'a Console,
    rates: Rates,
    sources: Vec<Source>,
    /// SNS's link, and whether it leads to Amazon.
    subscription: Option<(String, bool)>,
    has_resend_secret: bool,
}

fn steps(preset: &Preset) -> &'static [&'static str] {
    match preset {
        Preset::Ses => &[
            "In Amazon SNS, create a standard topic in the region of your SES.",
            "Give the topic a subscription with the protocol HTTPS, and this URL as its endpoint.",
            "Reload this page, and open the link that SNS has sent.",
            "In SES, open your identity's Notifications, and choose the topic for bounce and complaint feedback.",
            "Send a test email to bounce@simulator.amazonses.com.",
        ],
        Preset::Postmark => &[
            "In Postmark, open your server's transactional stream, then Webhooks, and add this URL.",
            "Tick Bounce and Spam Complaint, press “Send test”, and save.",
            "Do the same for the broadcast stream.",
        ],
        Preset::Mailgun => &[
            "In Mailgun, open your domain's Webhooks.",
            "Add this URL for Permanent Failure, and for Spam Complaints.",
            "Use the test on that page.",
        ],
        Preset::SendGrid => &[
            "In SendGrid's Mail Settings, create an Event Webhook with this URL.",
            "Tick Bounced, Dropped and Spam Reports.",
            "Press “Test Integration”, and save.",
        ],
        Preset::Brevo => &[
            "In Brevo, add an outbound webhook for transactional email, with this URL.",
            "Tick Hard Bounced, Invalid and Complaint, and save.",
        ],
        Preset::Resend => &[
            "In Resend, add a webhook with this URL.",
            "Choose the events email.bounced, email.complained and email.suppressed.",
            "Copy its signing secret into the field below.",
        ],
        Preset::Google | Preset::Smtp => &[],
    }
}

fn is_amazons(link: &str) -> bool {
    let is_sns = |host: &str| match host.split('.').collect::<Vec<_>>()[..] {
        // A storage bucket named "sns" has a name of the same shape.
        ["sns", region, "amazonaws", "com"] | ["sns", region, "amazonaws", "com", "cn"] => {
            !region.starts_with("s3")
        }
        _ => false,
    };
    Url::parse(link).is_ok_and(|url| url.scheme() == "https" && url.host_str().is_some_and(is_sns))
}

pub async fn show(console: Console) -> Answer {
    let app = &console.app;
    let setup = app.mail_setup().await?;
    let secret = if console.may_change() { Some(reports::secret(app).await?) } else { None };
    let mut sources = Vec::new();
    for (preset, last_heard) in reports::last_heard(app).await? {
        let mut url =
            Url::parse(&app.config.base_url.url(&format!("/v1/waitlist/webhooks/{preset}")))
                .map_err(Error::fault)?;
        if preset != Preset::Resend {
            // The URL's own encoding leaves a percent sign as it is.
            let password = secret.as_ref().map(|secret| secret.replace('%', "%25"));
            let _ = url.set_username("waitlist");
            let _ = url.set_password(password.as_deref());
        }
        let is_in_use = setup.providers.iter().any(|provider| provider.config.preset == preset);
        sources.push(Source {
            preset,
            is_in_use,
            last_heard,
            url: secret.as_ref().map(|_| url.into()),
        });
    }
    sources.sort_by_key(|source| !source.is_in_use);
    let mut link = None;
    if console.may_change() {
        link = settings::get(&mut *console.read().await?, settings::SNS_SUBSCRIPTION).await?;
    }
    console.answer(&Page {
        console: &console,
        rates: Rates::read(&console).await?,
        sources,
        subscription: link.map(|link| (link.clone(), is_amazons(&link))),
        has_resend_secret: reports::resend_key(app).await?.is_some(),
    })
}

pub async fn save_resend_secret(console: Console, Form(form): Form) -> Answer {
    match reports::set_resend_secret(&console.app, &console.actor(), form.get("signing_secret"))
        .await
    {
        Ok(()) => {
            console.done("/mail-reports", "Saved. Resend's reports are accepted from now on.")
        }
        Err(error) => show(console.refusing(form, error)).await,
    }
}
