//! The subjects and texts that the owner writes, with their merge fields filled in.

use super::layout::{Block, Words};
use super::writer::Writer;
use crate::prose;
use domain::links;
use domain::mail::merge;
use domain::markdown::Merged;
use domain::products::{MAX_SUBJECT_CHARS, Wording};
use domain::token::Purpose;
use i18n::Phrase;

impl Writer<'_> {
    /// The owner's text takes the place of our first block.
    pub(super) fn reworded(&self, (subject, mut blocks): Words) -> Words {
        let Wording { subject: own_subject, text } = &self.facts.wording;
        if let Some(text) = text {
            blocks.splice(..1, [self.prose(text)]);
        }
        (own_subject.as_deref().map_or(subject, |it| self.subject(it)), blocks)
    }

    pub(super) fn campaign(&self) -> Words {
        let Wording { subject, text } = &self.facts.wording;
        (
            self.subject(subject.as_deref().unwrap_or_default()),
            vec![self.prose(text.as_deref().unwrap_or_default())],
        )
    }

    fn prose(&self, markdown: &str) -> Block {
        Block::Prose(prose::render(markdown, self.facts.brand.accent, self.own_pictures, |name| {
            self.merge_field(name)
        }))
    }

    fn subject(&self, text: &str) -> Phrase {
        let subject = merge::fill(text, |name| self.merge_field(name).text().into());
        // An answer can be long, and hold line breaks.
        let words = Vec::from_iter(subject.split_whitespace());
        Phrase::english(String::from_iter(words.join(" ").chars().take(MAX_SUBJECT_CHARS)))
    }

    fn merge_field(&self, name: &str) -> Merged {
        let Some(person) = &self.facts.person else { return Merged::Text(String::new()) };
        let number = |number: i64| {
            Merged::Number(number, self.say("plain-number").number("number", number).to_string())
        };
        match (name, &person.share_route, person.rank) {
            ("status_url", ..) => Merged::Link(self.link(person, Purpose::Status, links::status)),
            ("share_url", Some(route), _) => Merged::Link(self.config.base_url.url(route)),
            ("product", ..) => Merged::Text(self.facts.brand.name.clone()),
            ("position", ..) if !self.facts.brand.hide_ranks => number(person.position),
            ("rank", _, Some(rank)) => number(rank),
            ("referrals", ..) => number(person.referrals),
            _ => Merged::Text(person.answers.get(name).cloned().unwrap_or_default()),
        }
    }
}
