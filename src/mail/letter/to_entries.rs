//! What the mails to people on a list say.

use anyhow::Result;

use super::layout::Block::{self, Button, Note, Quote, Text};
use super::layout::Words;
use super::writer::Writer;
use crate::facts::Person;
use domain::line::life::Status;
use domain::links;
use domain::products::Order;
use domain::token::Purpose;
use i18n::Phrase;

/// The key of a message in `locales/`.
type Key = &'static str;

impl Writer<'_> {
    pub(super) fn confirmation(&self, subject: Key, text: Key, button: Key) -> Result<Words> {
        let person = self.person()?;
        let link = self.link(person, Purpose::Confirm, links::confirm);
        let mut blocks = vec![Text(self.say(text)), Button(self.say(button), link)];
        blocks.extend(person.consent.iter().map(|wording| Note(Phrase::english(wording))));
        blocks.push(Note(self.say("mail-confirm-note").time_left("life", self.link_life())));
        Ok((self.say(subject), blocks))
    }

    pub(super) fn code_confirmation(&self) -> Result<Words> {
        let link = self.link(self.person()?, Purpose::Confirm, links::confirm);
        let blocks = vec![
            Text(self.say("mail-code-text")),
            Button(self.say("code-button"), link),
            Note(self.say("mail-not-you")),
        ];
        Ok((self.say("mail-code-subject"), blocks))
    }

    pub(super) fn welcome(&self) -> Result<Words> {
        let person = self.person()?;
        let mut blocks = vec![Text(self.say("mail-welcome-text"))];
        // Where tickets hold places, the order of confirming says nothing about the line.
        let number = match person.rank {
            Some(rank) if self.facts.brand.order == Order::Joined => rank,
            _ => person.position,
        };
        if let Some(rank) = person.rank
            && rank != number
        {
            blocks.push(Text(self.say("mail-rank").number("rank", rank)));
        }
        blocks.extend([self.status_button(person), Note(self.say("mail-keep-private"))]);
        blocks.extend(self.invitation_to_share(person));
        Ok((self.say("mail-welcome-subject").number("position", number), blocks))
    }

    pub(super) fn reminder(&self) -> Result<Words> {
        let person = self.person()?;
        let text = match person.status {
            Status::Left => "mail-reminder-left",
            Status::Expired => "mail-reminder-expired",
            Status::Admitted if person.invite_is_given_away => "invite-given-away-text",
            Status::Admitted => "admitted-text",
            Status::Rejected => "mail-reminder-page",
            _ => "mail-reminder-text",
        };
        let mut blocks = vec![Text(self.say(text))];
        blocks.extend(person.rank.map(|rank| Text(self.say("mail-rank").number("rank", rank))));
        blocks.push(self.status_button(person));
        blocks.extend(self.invitation_to_share(person));
        blocks.push(Note(self.say("mail-not-you")));
        Ok((self.say("mail-reminder-subject"), blocks))
    }

    pub(super) fn reward(&self, title: &str) -> Result<Words> {
        let person = self.person()?;
        let text = Text(self.say("mail-reward-text").number("count", person.referrals));
        let mut blocks = vec![text, Quote(title.into())];
        match person.coupon.as_deref() {
            Some("") => blocks.push(Text(self.say("coupon-owed"))),
            Some(code) => blocks.extend([Text(self.say("coupon-code")), Block::Code(code.into())]),
            None => {}
        }
        blocks.push(self.status_button(person));
        Ok((self.say("mail-reward-subject"), blocks))
    }

    pub(super) fn invite(&self, subject: Key, text: Key) -> Result<Words> {
        let person = self.person()?;
        let link = self.link(person, Purpose::Invite, links::invite);
        let mut blocks = vec![
            Text(self.say(text)),
            Button(self.say("invite-button"), link),
            Text(self.say("invite-code")),
            Block::Code(person.invite_code.clone()),
        ];
        if let Some(left) = person.invite_time_left {
            blocks.push(Note(self.say("invite-life").time_left("life", left)));
        }
        Ok((self.say(subject), blocks))
    }

    pub(super) fn admission(&self) -> Result<Words> {
        let (subject, mut blocks) = self.invite("mail-invite-subject", "mail-admission-text")?;
        // They get no welcome, which is where others find their page.
        let link = self.link(self.person()?, Purpose::Status, links::status);
        blocks.extend([Note(self.say("mail-admission-page")), Block::Url(link)]);
        Ok((subject, blocks))
    }

    pub(super) fn passes(&self) -> Result<Words> {
        let person = self.person()?;
        let first = self.facts.brand.list_label.as_deref().unwrap_or_default().parse()?;
        let product = self.facts.brand.address.clone().unwrap_or(first);
        let link =
            |pass: &String| Block::Url(self.config.base_url.url(&links::code(&product, pass)));
        let mut blocks =
            vec![Text(self.say("mail-passes-text").number("count", person.passes.len() as i64))];
        blocks.extend(person.passes.iter().map(link));
        blocks.push(Note(self.say("mail-passes-note")));
        Ok((self.say("mail-passes-subject"), blocks))
    }

    pub(super) fn rejection(&self) -> Result<Words> {
        let blocks = vec![
            Text(self.say("rejected-text")),
            self.status_button(self.person()?),
            Note(self.say("mail-keep-private")),
        ];
        Ok((self.say("rejected-title"), blocks))
    }

    pub(super) fn new_links(&self) -> Result<Words> {
        let blocks = vec![
            Text(self.say("mail-new-links-text")),
            self.status_button(self.person()?),
            Note(self.say("mail-keep-private")),
        ];
        Ok((self.say("mail-new-links-subject"), blocks))
    }

    pub(super) fn left(&self) -> Result<Words> {
        let blocks = vec![Text(self.say("mail-left-text")), self.status_button(self.person()?)];
        Ok((self.say("mail-left-subject"), blocks))
    }

    pub(super) fn data_link(&self) -> Result<Words> {
        let blocks = vec![
            Text(self.say("mail-data-text").time_left("life", self.link_life())),
            Button(self.say("data-title"), self.link(self.person()?, Purpose::Data, links::data)),
            Note(self.say("mail-not-you")),
        ];
        Ok((self.say("mail-data-subject"), blocks))
    }

    pub(super) fn prize(&self, prize: &str) -> Result<Words> {
        let blocks = vec![
            Text(self.say("mail-prize-text")),
            Quote(prize.into()),
            Text(self.say("mail-prize-next")),
            self.status_button(self.person()?),
        ];
        Ok((self.say("mail-prize-subject"), blocks))
    }

    pub(super) fn prize_declined(&self, prize: &str) -> Result<Words> {
        let blocks = vec![
            Text(self.say("mail-declined-text")),
            Quote(prize.into()),
            self.status_button(self.person()?),
        ];
        Ok((self.say("mail-declined-subject"), blocks))
    }

    fn status_button(&self, person: &Person) -> Block {
        let label = match person.status {
            Status::Left | Status::Expired => "come-back",
            Status::Confirmed | Status::Pending => "see-your-place",
            _ => "open-my-page",
        };
        Button(self.say(label), self.link(person, Purpose::Status, links::status))
    }

    fn invitation_to_share(&self, person: &Person) -> Vec<Block> {
        let Some(route) = &person.share_route else {
            return Vec::new();
        };
        let text = self.say("share-text").number("boost", self.facts.brand.boost);
        vec![Text(text), Block::Url(self.config.base_url.url(route))]
    }
}
