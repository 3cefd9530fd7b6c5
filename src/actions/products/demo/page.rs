//! The page of a made-up product.

use crate::page;
use crate::products::{self, LogoChange};
use app::upload::Upload;
use app::{Actor, App, Error, Result};
use clock::days;
use domain::boxed;
use domain::field_error::FieldError;
use domain::page::icon::Icon;
use domain::page::look::Look;
use domain::page::section::{Item, Section, SectionKind};
use domain::page::{Content, Design};
use domain::products::{Settings, Slug};
use domain::referrals::reward::RewardDraft;
use i18n::Phrase;
use pictures::link_preview::draw_svg;
use pictures::resize;

const PICTURE: &str = include_str!("picture.svg");
const FEATURES: [(Icon, &str, &str); 3] = [
    (
        Icon::Search,
        "Finds what you meant",
        "Ask in your own words, and get the note that you half remember.",
    ),
    (
        Icon::Lightning,
        "Opens before you blink",
        "Everything lives on your device, so there is nothing to wait for.",
    ),
    (
        Icon::Lock,
        "Yours alone",
        "Plain files that you can take with you, encrypted when they sync.",
    ),
];
const REWARDS: [(i64, &str); 3] =
    [(1, "A thank-you in the credits"), (3, "Early access"), (10, "A year for free")];

#[boxed]
pub async fn give(app: &App, slug: &Slug) -> Result<()> {
    let actor = &Actor::named("waitlist demo");
    let drawn =
        tokio::task::spawn_blocking(|| draw_svg(PICTURE).and_then(|it| Ok(resize::jpeg(&it)?)));
    let drawn = drawn.await.map_err(Error::fault)?.map_err(Error::Fault)?;
    let picture =
        page::pictures::add(app, actor, slug, "picture", Upload::of(drawn).await?).await?;
    let look = Look {
        headline: Some("Your notes, back when you need them".into()),
        tagline: Some("A notebook that remembers what you wrote last year, and brings it up as you write today.".into()),
        picture: Some(picture),
        picture_text: Some("A note, with three earlier ones that bear on it".into()),
        ..Look::default()
    };
    let feature = |(icon, title, text): (Icon, &str, &str)| Item {
        icon: Some(icon),
        title: title.into(),
        text: text.into(),
        ..Item::default()
    };
    let sections = vec![
        Section {
            title: "Write it once. Find it always.".into(),
            items: FEATURES.map(feature).into(),
            ..Section::new(SectionKind::Features)
        },
        Section::new(SectionKind::Rewards),
        Section {
            at: (app.clock.now() + days(30)).start_of_day().to_string(),
            ..Section::new(SectionKind::Countdown)
        },
        Section::new(SectionKind::Waiting),
        Section::new(SectionKind::Questions),
        Section {
            text: "This is a sample page, about a made-up product.".into(),
            ..Section::new(SectionKind::Footer)
        },
    ];
    let rewards =
        REWARDS.map(|(referrals, title)| RewardDraft { id: None, referrals, title: title.into() });
    let offer = |settings: &mut Settings| match settings.set_rewards(rewards.into()) {
        Ok(()) => Vec::new(),
        Err(why) => vec![FieldError::new("rewards", Phrase::english(why))],
    };
    let product = products::update(app, actor, slug, LogoChange::Keep, offer).await?;
    let content = Content { sections, ..Content::default() };
    page::publish(app, actor, slug, Design { look, ..Design::of(&product.settings, content) }).await
}
