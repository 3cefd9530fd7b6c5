//! A product's settings, as one form.

use askama::Template;

use crate::actions::products::{self, LogoChange};
use crate::domain::field_error::FieldError;
use crate::domain::links;
use crate::domain::product::{Product, Reward, Settings};
use crate::i18n::Phrase;
use crate::web::Answer;
use crate::web::admin::Console;
use crate::web::extract::Segments;
use crate::web::fields::{Fields, Form};

#[derive(Template)]
#[template(path = "admin/settings.html")]
struct SettingsPage<'a> {
    console: &'a Console,
    product: &'a Product,
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let console = &console.showing(to_form(&product.settings));
    console.answer(&SettingsPage { console, product })
}

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let logo = match form.file("logo") {
        Some(bytes) => LogoChange::Replace(bytes.to_vec()),
        None if form.has("remove_logo") => LogoChange::Remove,
        None => LogoChange::Keep,
    };
    match products::update(&console.app, &console.actor(), &product.slug, logo, |settings| {
        apply(&form, settings)
    })
    .await
    {
        Ok(_) => console.done(&format!("/products/{}/settings", product.slug), "Saved."),
        Err(error) => {
            let console = &console.refusing(form, error);
            console.answer(&SettingsPage { console, product })
        }
    }
}

fn optional_texts(settings: &mut Settings) -> [(&'static str, &mut Option<String>); 6] {
    [
        ("privacy_url", &mut settings.privacy_url),
        ("site_url", &mut settings.site_url),
        ("sender_name", &mut settings.sender_name),
        ("reply_to", &mut settings.reply_to),
        ("postal_address", &mut settings.postal_address),
        ("consent", &mut settings.consent),
    ]
}

fn switches(settings: &mut Settings) -> [(&'static str, &mut bool); 4] {
    [
        ("open", &mut settings.open),
        ("show_count", &mut settings.show_count),
        ("referrals", &mut settings.referrals),
        ("leaderboard", &mut settings.leaderboard),
    ]
}

fn to_form(settings: &Settings) -> Fields {
    let mut settings = settings.clone();
    let rewards =
        settings.rewards.iter().map(|reward| format!("{}: {}\n", reward.referrals, reward.title));
    let mut form = Fields::from_iter([
        ("name", settings.name.clone()),
        ("description", settings.description.clone()),
        ("accent", settings.accent.to_string()),
        ("boost", settings.boost.to_string()),
        ("rewards", rewards.collect()),
    ]);
    for (name, text) in optional_texts(&mut settings) {
        form.push(name, text.as_deref().unwrap_or_default());
    }
    for (name, on) in switches(&mut settings) {
        form.push(name, if *on { "on" } else { "" });
    }
    form
}

/// Gives the fields that could not be read. The product's own rules are checked after this.
fn apply(form: &Fields, settings: &mut Settings) -> Vec<FieldError> {
    settings.name = form.get("name").into();
    settings.description = form.get("description").into();
    for (name, text) in optional_texts(settings) {
        *text = form.find(name).map(String::from);
    }
    for (name, on) in switches(settings) {
        *on = form.has(name);
    }
    let accent = form.get("accent").parse().map(|accent| settings.accent = accent);
    let boost = form.get("boost").trim().parse().map(|boost| settings.boost = boost);
    let unreadable = [
        ("accent", accent.map_err(|error| error.to_string())),
        ("boost", boost.map_err(|_| "Use a whole number, such as 3.".into())),
        ("rewards", rewards(form.get("rewards")).map(|rewards| settings.rewards = rewards)),
    ];
    (unreadable.into_iter())
        .filter_map(|(field, result)| Some(FieldError::new(field, Phrase::english(result.err()?))))
        .collect()
}

/// Reads lines like `3: Early access`, or `3 referrals: Early access`.
fn rewards(text: &str) -> Result<Vec<Reward>, String> {
    let reward = |line: &str| {
        let (count, title) = line.split_once(':')?;
        let referrals =
            count.trim().trim_end_matches(|c: char| c.is_alphabetic() || c == ' ').parse().ok()?;
        Some(Reward { referrals, title: title.into() })
    };
    (text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()))
        .map(|(index, line)| {
            reward(line).ok_or(format!("Write line {} like this: 3: Early access", index + 1))
        })
        .collect()
}
