//! The sections of a launch page, below its hero.

use std::borrow::Cow;
use std::sync::Arc;

use askama::Template;

use crate::Page;
use app::page_cache::{RenderedSections, SectionInputs};
use cache::FOREVER;
use clock::Time;
use domain::markdown;
use domain::page::Content;
use domain::page::icon::Icon;
use domain::page::section::{Item, Section, SectionKind};
use domain::products::Product;

#[derive(Template)]
#[template(path = "visitor/sections.html")]
pub struct Sections<'a> {
    pub page: &'a Page,
    pub product: &'a Product,
    pub content: &'a Content,
    pub waiting: i64,
    pub has_code: bool,
    pub is_draft: bool,
}

impl<'a> Sections<'a> {
    /// They are most of the page's work, and the same for all who come within a second.
    pub fn html(&self) -> askama::Result<Arc<str>> {
        // A page that is shown in an outage has no sections, which must not be cached for others.
        let can_be_shared = !self.is_draft && !self.content.sections.is_empty();
        let inputs = match self.inputs() {
            Some(inputs) if can_be_shared => inputs,
            _ => return self.render().map(Arc::from),
        };
        let cache = &self.page.app.pages.sections;
        let key = inputs.cache_key();
        if let Some(rendered) = cache.get_even_if_stale(&key)
            && rendered.inputs == inputs
        {
            return Ok(rendered.html.clone());
        }
        let html = Arc::<str>::from(self.render()?);
        let rendered = RenderedSections { inputs, html: html.clone() };
        cache.insert(&key, Arc::new(rendered), Time::LONG_AGO, FOREVER);
        Ok(html)
    }

    pub fn inputs(&self) -> Option<SectionInputs> {
        Some(SectionInputs {
            product: self.page.product.clone()?,
            language: self.page.language(),
            has_code: self.has_code,
            waiting: self.waiting,
            second: self.page.app.clock.now().seconds(),
        })
    }

    fn visible(&self) -> impl Iterator<Item = &'a Section> + use<'a> {
        let Self { product, waiting, .. } = *self;
        let now = self.page.app.clock.now();
        self.content
            .sections
            .iter()
            .filter(move |it| it.why_unseen(&product.settings, waiting, now).is_none())
    }

    pub fn shown(&self) -> Vec<&'a Section> {
        // Our own sections explain the line, which someone with a code skips.
        let is_about_the_line = |it: &Section| {
            matches!(it.kind, SectionKind::Features | SectionKind::Questions) && it.items.is_empty()
        };
        self.visible()
            .filter(|it| {
                it.kind != SectionKind::Footer && !(self.has_code && is_about_the_line(it))
            })
            .collect()
    }

    pub fn footer(&self) -> Option<&'a Section> {
        self.visible().find(|section| section.kind == SectionKind::Footer)
    }

    fn heading(&self, section: &Section) -> Option<String> {
        if !section.title.is_empty() {
            return Some(section.title.clone());
        }
        let ours = match section.kind {
            SectionKind::Features if section.items.is_empty() => "how-title",
            SectionKind::Features => "features-title",
            SectionKind::Questions => "questions-title",
            SectionKind::Rewards => "rewards-offer",
            SectionKind::Countdown => "countdown-title",
            _ => return None,
        };
        Some(self.page.say(ours).to_string())
    }

    /// The owner's, or else ours on how this waitlist works.
    fn items<'s>(&self, section: &'s Section) -> Cow<'s, [Item]> {
        if !section.items.is_empty() {
            return Cow::Borrowed(&section.items);
        }
        let settings = &self.product.settings;
        let ours: &[_] = match section.kind {
            SectionKind::Features => &[
                (Icon::Ticket, "how-join", "how-join-text"),
                (Icon::People, "how-share", "how-share-text"),
                (Icon::Envelope, "how-invite", "how-invite-text"),
            ],
            _ => &[
                (Icon::Clock, "question-when", "question-when-text"),
                (Icon::People, "question-sooner", "how-share-text"),
                (Icon::Lock, "question-address", "question-address-text"),
            ],
        };
        let say = |key| self.page.say(key).number("boost", settings.boost).to_string();
        // The items with the `People` icon promise that friends move a person up the line.
        let friends_help = settings.referrals && settings.boost > 0 && !settings.hide_ranks;
        ours.iter()
            .filter(|(icon, ..)| friends_help || *icon != Icon::People)
            .map(|&(icon, title, text)| Item {
                icon: Some(icon),
                title: say(title),
                text: say(text),
                ..Item::default()
            })
            .collect()
    }

    /// Each number, with the key of its unit.
    fn time_left(&self, section: &Section) -> [(u64, &'static str); 4] {
        let left = section.ends_at().unwrap_or_default().since(self.page.app.clock.now()).as_secs();
        [
            (left / 86_400, "countdown-days"),
            (left / 3600 % 24, "countdown-hours"),
            (left / 60 % 60, "countdown-minutes"),
            (left % 60, "countdown-seconds"),
        ]
    }
}
