//! The `Writer`, which holds what rendering one mail needs, and its helpers for phrases and links.

use std::time::Duration;

use anyhow::Context;

use crate::Senders;
use crate::facts::{Facts, Person};
use config::Config;
use domain::keys::Keys;
use domain::page::own_pictures::OwnPictures;
use domain::token::{Purpose, Token};
use i18n::{Language, Phrase};

pub struct Writer<'a> {
    pub config: &'a Config,
    pub keys: &'a Keys,
    pub own_pictures: &'a OwnPictures,
    pub senders: &'a Senders,
    pub facts: &'a Facts,
}

impl Writer<'_> {
    pub(super) fn language(&self) -> Language {
        Language::find(&self.facts.locale).unwrap_or_default()
    }

    pub(super) fn say(&self, key: &'static str) -> Phrase {
        self.language()
            .say(key)
            .text("product", &self.facts.brand.name)
            .for_applicants(self.facts.brand.hide_ranks)
    }

    pub(super) fn person(&self) -> anyhow::Result<&Person> {
        self.facts.person.as_ref().context("the mail has no entry")
    }

    pub(super) fn link_life(&self) -> Duration {
        self.facts.expires_at.since(self.facts.date)
    }

    pub(super) fn link(
        &self,
        person: &Person,
        purpose: Purpose,
        route: fn(&str) -> String,
    ) -> String {
        let mut token = Token::lasting(purpose, person.id, person.generation);
        if matches!(purpose, Purpose::Confirm | Purpose::Data) {
            token = token.until(self.facts.expires_at);
        }
        self.config.base_url.url(&route(&token.sign_with(self.keys, self.facts.key_id)))
    }
}
