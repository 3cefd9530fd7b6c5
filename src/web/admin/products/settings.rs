//! A product's settings, as one form.

use askama::Template;
use data_encoding::BASE64;

use crate::Console;
use crate::edit::Edit;
use crate::paths::route;
use crate::referrals::reward_lines;
use actions::page::logo;
use actions::products::{self, LogoChange};
use app::Error;
use app::upload::Upload;
use db::page::logos::Logo;
use domain::field_error::FieldError;
use domain::links;
use domain::markdown::Document;
use domain::page::accent::Accent;
use domain::products::{Product, Settings};
use i18n::Phrase;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

/// A browser does not fill a file's field again, so a refused form carries the logo in this one.
const KEPT_LOGO: &str = "kept_logo";

#[derive(Template)]
#[template(path = "admin/products/settings.html")]
struct SettingsPage<'a> {
    console: &'a Console,
    product: &'a Product,
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let console = &console.editing(&to_form(&product.settings));
    console.answer(&SettingsPage { console, product })
}

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let mut edit = Edit::new(&form.without(KEPT_LOGO), &to_form(&product.settings)).with_markdown(
        "description",
        &product.settings.description,
        Document::read,
    );
    let (chosen, refusals) = match chosen_logo(&console, &form).await {
        Err(Error::Invalid(refusals)) => (None, refusals),
        other => (other?, Vec::new()),
    };
    let logo = match chosen.clone() {
        Some(logo) => LogoChange::Replace(logo),
        None if form.has("remove_logo") => LogoChange::Remove,
        None => LogoChange::Keep,
    };
    let saved = async {
        let form = edit.checked()?;
        let actor = console.actor();
        reward_lines::ask_about_removals(&console, product, form).await?;
        let change = |settings: &mut Settings| [apply(form, settings), refusals].concat();
        products::update(&console.app, &actor, &product.slug, logo, change).await
    };
    match saved.await {
        Ok(_) => console.done(&route(&product.slug, "/settings"), &edit.notice("Saved.")),
        Err(error) => {
            if let Some(logo) = chosen {
                edit.form.push(KEPT_LOGO, BASE64.encode(&logo.bytes));
            }
            show(edit.refused(console, error), Segments(slug)).await
        }
    }
}

async fn chosen_logo(console: &Console, form: &Fields) -> Result<Option<Logo>, Error> {
    let kept = form.find(KEPT_LOGO).and_then(|text| BASE64.decode(text.as_bytes()).ok());
    let upload = match (form.file("logo"), kept) {
        (Some(upload), _) => upload.clone(),
        (None, Some(bytes)) => Upload::of(bytes).await?,
        (None, None) => return Ok(None),
    };
    logo::prepare(&console.app, upload).await.map(Some)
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

fn switches(settings: &mut Settings) -> [(&'static str, &mut bool); 7] {
    [
        ("keep_unconfirmed", &mut settings.keep_unconfirmed),
        ("remind_unconfirmed", &mut settings.remind_unconfirmed),
        ("open", &mut settings.open),
        ("show_count", &mut settings.show_count),
        ("hide_ranks", &mut settings.hide_ranks),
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
        ("order", settings.order.to_string()),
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
    settings.order = form.get("order").parse().unwrap_or(settings.order);
    let mut errors = Vec::new();
    match form.get("accent").parse::<Accent>() {
        Ok(accent) => settings.accent = accent,
        Err(why) => errors.push(FieldError::new("accent", Phrase::english(why))),
    }
    match form.get("boost").trim().parse() {
        Ok(boost) => settings.boost = boost,
        Err(_) => {
            errors.push(FieldError::new("boost", Phrase::english("Use a whole number, such as 3.")))
        }
    }
    if let Err(why) = reward_lines::apply(form, settings) {
        errors.push(FieldError::new("rewards", Phrase::english(why)));
    }
    errors
}
