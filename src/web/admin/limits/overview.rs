//! The page that lists every limit and how often it was hit, and sets the share of the mail quota
//! that bulk mail must leave unused.

use askama::Template;
use strum::VariantArray;

use crate::console::Console;
use crate::edit::Edit;
use actions::limits::proxies::{self, Proxies};
use actions::mail::senders;
use app::Error;
use app::write_queue::QUEUE_LENGTH;
use clock::days;
use config::{CaptchaConfig, Config, Rate};
use db::products::tallies;
use domain::line::standing::COOLDOWN;
use i18n::Phrase;
use limits::allowance::{self, Allowance, Window};
use limits::hits::Limit;
use limits::stock::{self, Part};
use web::Answer;
use web::body::Form;
use web::fields::Fields;

struct Row {
    name: &'static str,
    rule: String,
    today: i64,
    month: i64,
}

#[derive(Template)]
#[template(path = "admin/limits/limits.html")]
struct Limits<'a> {
    console: &'a Console,
    /// The limits that were hit in the last 30 days, the most often first.
    hit: Vec<Row>,
    unused: Vec<Row>,
    limiter_is_up: bool,
    proxies: Proxies,
}

async fn stored(console: &Console) -> Result<Fields, Error> {
    let reserve =
        console.app.mail_setup().await?.reserve.min(senders::largest_reserve(&console.app));
    Ok(Fields::from_iter([("reserve", reserve.to_string())]))
}

pub async fn show(console: Console) -> Answer {
    let stored = stored(&console).await?;
    let console = console.editing(&stored);
    let app = console.app.clone();
    let now = app.clock.now();
    app.hits.save(&app.db, now).await?;
    let limiter_is_up = app.limiter.probe().await.is_ok();
    let proxies = proxies::read(&app).await?;
    let mut conn = app.db.read().await?;
    let today = tallies::totals_from(&mut conn, now).await?;
    let month = tallies::totals_from(&mut conn, now - days(29)).await?;

    let row = |limit: &Limit| {
        let (name, rule) = describe(*limit, &app.config);
        let key: &str = limit.into();
        Row {
            name,
            rule,
            today: *today.get(key).unwrap_or(&0),
            month: *month.get(key).unwrap_or(&0),
        }
    };
    let (mut hit, unused): (Vec<_>, Vec<_>) =
        Limit::VARIANTS.iter().map(row).partition(|row| row.month > 0);
    hit.sort_by_key(|row| -row.month);
    console.answer(&Limits { console: &console, hit, unused, limiter_is_up, proxies })
}

pub async fn set_reserve(console: Console, Form(form): Form) -> Answer {
    let edit = Edit::new(&form, &stored(&console).await?);
    let saved = async {
        let reserve = edit.checked()?.parsed("reserve", "a whole number")?;
        senders::set_reserve(&console.app, &console.actor(), reserve.unwrap_or(0)).await
    };
    match saved.await {
        Ok(()) => console.done("/rate-limits", &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error)).await,
    }
}

fn describe(limit: Limit, config: &Config) -> (&'static str, String) {
    let rate = |rate: Option<Rate>, setting: &str| match rate {
        Some(Rate { count, period }) => {
            format!("{count} in {} ({setting})", Phrase::duration(period))
        }
        None => format!("Off ({setting})"),
    };
    let uses = |Allowance { uses, window, .. }| match window {
        Window::Sliding(length) => format!("{uses} in {}", Phrase::duration(length)),
        Window::Day => format!("{uses} a day, from midnight UTC"),
    };
    let write_rate = rate(config.limits.write, "RATE_LIMIT_WRITE");
    let unless_off = |rule: String| match config.limits.write {
        Some(_) => rule,
        None => write_rate.clone(),
    };
    match limit {
        Limit::NetworkJoins => (
            "Unconfirmed joins per network",
            match config.captcha {
                CaptchaConfig::None => "Without a captcha, joins count as writes".into(),
                _ => unless_off(format!("{} an hour, then {write_rate}", stock::JOINS)),
            },
        ),
        Limit::ProxyStock => (
            "Visitors behind an unconfirmed proxy",
            format!("As much as {} networks, then as one client", stock::PER_UNCONFIRMED_PROXY),
        ),
        Limit::NetworkCodes => (
            "Wrong six-digit codes per network",
            unless_off(format!("At most {} an hour", Part::WrongCodes.size())),
        ),
        Limit::CaptchaOutage => {
            ("Captchas with no verdict", "A hosted captcha must answer in 5 seconds".into())
        }
        Limit::WriteRequests => {
            ("Writes per client", rate(config.limits.write, "RATE_LIMIT_WRITE"))
        }
        Limit::ReadRequests => ("Reads per client", rate(config.limits.read, "RATE_LIMIT_READ")),
        Limit::AddressRequests => {
            ("Joins per email", rate(config.limits.write, "RATE_LIMIT_WRITE"))
        }
        Limit::Captcha => {
            let kind = match &config.captcha {
                CaptchaConfig::None => "Off",
                CaptchaConfig::Builtin { .. } => "Proof of work",
                CaptchaConfig::Hosted { provider, .. } => provider.name,
            };
            ("Captcha", format!("{kind} (CAPTCHA)"))
        }
        Limit::Honeypot => ("Honeypot", "A hidden field must stay empty".into()),
        Limit::BlockedDomain => ("Blocked domains", "Your list, under Suppressions".into()),
        Limit::Cooldown => {
            ("Emails per person and product", format!("1 in {}", Phrase::duration(COOLDOWN)))
        }
        Limit::Mailbox => ("Unrequested emails per mailbox", uses(allowance::MAILBOX)),
        Limit::SignInsPerClient => {
            ("Failed sign-ins per client", uses(allowance::SIGN_INS_PER_CLIENT))
        }
        Limit::SignInsPerAccount => (
            "Failed sign-ins per account, from new browsers",
            uses(allowance::SIGN_INS_PER_ACCOUNT),
        ),
        Limit::CodeGuesses => (
            "Wrong access codes per client, or per mailbox at the gate",
            uses(allowance::CODE_GUESSES),
        ),
        Limit::WrongCodes => ("Wrong six-digit codes per email", uses(allowance::WRONG_CODES)),
        Limit::PasswordResets => ("Password resets per email", uses(allowance::PASSWORD_RESETS)),
        Limit::DataRequests => ("Data requests per person", uses(allowance::DATA_REQUESTS)),
        Limit::OwnerMessages => ("Messages to you per person", uses(allowance::OWNER_MESSAGES)),
        Limit::TestMails => ("Test emails", uses(allowance::TEST_MAILS)),
        Limit::ApiCalls => ("Calls per API key", "By its tier, from midnight UTC".into()),
        Limit::SendBudget => (
            "Times that email had to wait",
            "Each provider's rate and quotas, under Email delivery".into(),
        ),
        Limit::WriteQueue => {
            ("Joins and confirms waiting to commit", format!("{QUEUE_LENGTH} on each node"))
        }
    }
}
