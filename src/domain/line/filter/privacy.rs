//! Keeps what could name a person out of stored filters and the audit log.

use std::collections::HashSet;

use super::Filter;
use crate::line::address::EmailAddress;
use crate::line::label::LabelKind;
use crate::privacy::mentions::{self, BLANK};

impl Filter {
    /// The filter in words that cannot say who someone is.
    pub fn discreet(&self) -> String {
        self.anonymous().to_string()
    }

    /// A copy with a mark in place of each search, domain, network, tag, source and answer.
    pub fn anonymous(&self) -> Self {
        let mut filter = self.clone();
        let Self {
            search,
            answer_text,
            labels,
            alternatives,
            domain,
            networks,
            // The other conditions hold no text that could name a person.
            status: _,
            min_referrals: _,
            max_referrals: _,
            flood: _,
            joined_since: _,
            joined_until: _,
            sort: _,
            without_revoked: _,
            without_step: _,
        } = &mut filter;
        for text in search.iter_mut().chain(answer_text).chain(domain).chain(networks) {
            *text = BLANK.into();
        }
        for label in labels.iter_mut().chain(alternatives) {
            if label.kind != LabelKind::Flag {
                label.name = BLANK.into();
            }
        }
        filter
    }

    /// Blanks the searches of a filter that is kept after its work is done, since even a part of
    /// an address can name someone.
    pub fn forget_search(&mut self) {
        for text in self.search.iter_mut().chain(&mut self.answer_text) {
            *text = BLANK.into();
        }
    }

    pub fn searches_for(&self, address: &EmailAddress) -> bool {
        let searched = self.search.as_ref().and_then(|text| text.parse::<EmailAddress>().ok());
        searched.is_some_and(|searched| searched.key() == address.key())
    }

    /// The texts that can hold an address.
    pub fn texts(&self) -> impl Iterator<Item = &String> {
        let labels = self.labels.iter().chain(&self.alternatives).map(|label| &label.name);
        self.search.iter().chain(&self.answer_text).chain(labels)
    }

    /// Blanks the addresses that have these keys, so that they match nobody. Returns whether the
    /// filter named any.
    pub fn forget_addresses(&mut self, keys: &HashSet<String>) -> bool {
        let mut is_changed = false;
        for text in self.search.iter_mut().chain(&mut self.answer_text) {
            is_changed |= mentions::blank(text, keys);
        }
        // An answer may hold the blank's character, but no address does. So only a blank search
        // is sure to match nobody.
        if is_changed {
            self.search = Some(BLANK.into());
        }
        for label in self.labels.iter_mut().chain(&mut self.alternatives) {
            is_changed |= mentions::blank(&mut label.name, keys);
        }
        is_changed
    }
}
