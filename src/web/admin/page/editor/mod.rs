//! The launch page's editor. Every button saves the draft, and one publishes it.

mod button;
pub mod discard;
mod form;
pub mod preview;
mod rewards;
mod saving;

use std::borrow::Borrow;

use askama::Template;
use strum::VariantArray;

use self::form::{LOGO, SECTIONS, UPLOAD};
use self::rewards::REWARDS;
pub use self::saving::save;
use crate::console::Console;
use actions::page::{self, link_preview};
use db::referrals::coupons::{self, Pools};
use domain::field_error::FieldError;
use domain::links;
use domain::page::Design;
use domain::page::icon::Icon;
use domain::page::logo::LogoTraits;
use domain::page::look::{MAX_BUTTON_CHARS, MAX_HEADLINE_CHARS, MAX_TAGLINE_CHARS, Theme};
use domain::page::picture::PictureId;
use domain::page::section::{Item, MAX_ITEMS, MAX_SECTIONS, Section, SectionKind, field_name};
use domain::products::{MAX_REWARD_CHARS, MAX_REWARDS, Product};
use domain::referrals::reward::RewardDraft;
use web::Answer;
use web::extract::Segments;
use web::problem::Kind;

/// Rows for more items, below those that a section has.
const SPARE_ROWS: usize = 3;

#[derive(Template)]
#[template(path = "admin/page/editor.html")]
struct Editor<'a> {
    console: &'a Console,
    product: &'a Product,
    design: Design,
    has_draft: bool,
    /// Whether the other cards are hidden, for someone who has come to change a reward.
    shows_only_rewards: bool,
    pictures: Vec<PictureId>,
    pools: Pools,
    waiting: i64,
}

impl Editor<'_> {
    fn name(&self, section: impl Borrow<usize>, field: &str) -> String {
        field_name(*section.borrow(), None, field)
    }

    fn item_name(
        &self,
        section: impl Borrow<usize>,
        item: impl Borrow<usize>,
        field: &str,
    ) -> String {
        field_name(*section.borrow(), Some(*item.borrow()), field)
    }

    fn rows(&self, section: &Section) -> Vec<Item> {
        let spare = std::iter::repeat_n(
            Item::default(),
            SPARE_ROWS.min(MAX_ITEMS.saturating_sub(section.items.len())),
        );
        section.items.iter().cloned().chain(spare).collect()
    }

    fn is_open(&self, section: impl Borrow<usize>) -> bool {
        let section = *section.borrow();
        let is_refused = |error: &FieldError| error.field.starts_with(&self.name(section, ""));
        self.console.query.holds("open", &section.to_string())
            || self.console.problem.iter().flat_map(|it| &it.fields).any(is_refused)
    }

    /// Whether a folded card has just been saved, or holds a field that was refused.
    fn is_unfolded(&self, card: &str, fields: &[&str]) -> bool {
        self.console.query.holds("open", card)
            || fields.iter().any(|name| self.console.error(name).is_some())
    }

    fn is_adding_reward(&self) -> bool {
        self.console.query.holds("open", "new-reward")
    }

    /// The draft's rewards, and a blank row where one is wanted.
    fn reward_rows(&self) -> Vec<RewardDraft> {
        let mut rows = self.design.rewards.clone();
        if (rows.is_empty() || self.is_adding_reward()) && rows.len() < MAX_REWARDS {
            rows.push(RewardDraft::default());
        }
        rows
    }

    fn reward_usage(&self, reward: &RewardDraft) -> Option<String> {
        rewards::usage(&self.product.settings, &self.pools, reward.id?)
    }

    fn reward_removals(&self) -> Vec<rewards::Removal> {
        rewards::removals(&self.product.settings, &self.pools, &self.design.rewards)
    }

    fn is_conflict(&self) -> bool {
        self.console.problem.as_ref().is_some_and(|problem| problem.kind == Kind::Conflict)
    }

    fn logo_traits(&self) -> Option<LogoTraits> {
        LogoTraits::in_version(self.design.logo_version.as_ref()?)
    }

    fn thumbnail(&self, id: &PictureId) -> String {
        self.console.app.config.base_url.path(&links::small_picture(self.product.address(), id))
    }

    fn why_unseen(&self, section: &Section) -> Option<&'static str> {
        let mut settings = self.product.settings.clone();
        self.design.apply_to(&mut settings);
        section.why_unseen(&settings, self.waiting, self.console.app.clock.now())
    }

    fn addable(&self) -> Vec<SectionKind> {
        let sections = &self.design.content.sections;
        let has_room = |kind: &SectionKind| {
            sections.len() < MAX_SECTIONS
                && !(kind.is_single() && sections.iter().any(|it| it.kind == *kind))
        };
        SectionKind::VARIANTS.iter().copied().filter(has_room).collect()
    }

    fn local_time(&self, section: &Section) -> String {
        section.ends_at().map_or(section.at.clone(), |time| self.console.time_in_field(time))
    }

    fn link_preview(&self) -> String {
        let route = format!(
            "{}/preview.jpg?v={}",
            links::join(self.product.address()),
            link_preview::version(&self.product.settings)
        );
        self.console.app.config.base_url.path(&route)
    }
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let mut conn = console.read().await?;
    let draft = page::draft(&mut conn, product).await?;
    let published = page::published(&mut conn, product).await?;
    let has_draft = draft != published;
    // Publishing takes the whole draft, so none of its other changes may be out of sight.
    let shows_only_rewards = rewards::are_wanted_alone(&console)
        && Design { rewards: published.rewards.clone(), ..draft.clone() } == published;
    let pictures = db::page::pictures::of_product(&mut conn, &product.slug).await?;
    let pools = coupons::pools(&mut conn, &product.slug).await?;
    let waiting = db::products::waiting(&mut conn, &product.slug).await?;
    drop(conn);
    let console = &console.editing(&form::to_fields(&draft));
    let (design, _) = form::to_design(&console.form, &draft);
    console.answer(&Editor {
        console,
        product,
        design,
        has_draft,
        shows_only_rewards,
        pictures,
        pools,
        waiting,
    })
}
