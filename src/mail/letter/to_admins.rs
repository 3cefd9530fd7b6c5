//! What the mails to the team say. Like the console, they are in English.

use super::layout::{Block, Words};
use super::writer::Writer;
use crate::facts::Person;
use domain::links;
use domain::mail::content::{AdminLink, Digest, DigestLine};
use domain::token::{Purpose, Token};
use i18n::Phrase;

impl Writer<'_> {
    pub(super) fn digest(&self, digest: &Digest) -> Words {
        let mut blocks = Vec::from_iter(digest.lines.iter().map(|line| match line {
            DigestLine::Heading(heading) => Block::Quote(heading.clone()),
            DigestLine::Text(text) => Block::Text(Phrase::english(text)),
        }));
        blocks.push(Block::Button(
            Phrase::english("Open the console"),
            self.config.base_url.url("/admin"),
        ));
        blocks.push(Block::Note(Phrase::english(
            "You asked for this digest under Notifications, where you can also stop it.",
        )));
        (Phrase::english(&digest.subject), blocks)
    }

    pub(super) fn password_reset(&self, link: &AdminLink) -> Words {
        let host = self.config.base_url.host();
        let life = Phrase::duration(self.link_life());
        let text = format!("Someone asked to reset your password for the console at {host}.");
        let url = self.console_url(link, Purpose::ResetPassword, links::reset_password);
        let note = format!(
            "The link works once, within {life}. If that was not you, ignore this mail, and nothing changes."
        );
        let blocks = vec![
            Block::Text(Phrase::english(text)),
            Block::Button(Phrase::english("Choose a new password"), url),
            Block::Note(Phrase::english(note)),
        ];
        (Phrase::english("Reset your waitlist password"), blocks)
    }

    pub(super) fn team_invitation(&self, link: &AdminLink) -> Words {
        let host = self.config.base_url.host();
        let life = Phrase::duration(self.link_life());
        let offer = self.facts.offer.as_deref().unwrap_or("You are invited to a waitlist's team");
        let text = format!("Choose a password, and you can open the waitlist's console at {host}.");
        let url = self.console_url(link, Purpose::JoinTeam, links::join_team);
        let note = format!(
            "The link works once, within {life} of the invitation. If you did not expect it, ignore this mail."
        );
        let blocks = vec![
            Block::Text(Phrase::english(text)),
            Block::Button(Phrase::english("Join the team"), url),
            Block::Note(Phrase::english(note)),
        ];
        (Phrase::english(offer), blocks)
    }

    /// A visitor's message to the owner. The owner reads it, so it holds no link that opens the
    /// person's page.
    pub(super) fn message(&self, message: &str) -> anyhow::Result<Words> {
        let Person { email, position, .. } = self.person()?;
        let subject = format!("A message from number {position} on {}", self.facts.brand.name);
        let text = format!("{email} wrote this on their status page. Reply to answer them.");
        let blocks = vec![Block::Text(Phrase::english(text)), Block::Quote(message.into())];
        Ok((Phrase::english(subject), blocks))
    }

    pub(super) fn test(&self) -> Words {
        let text =
            "Your waitlist can send email. If this landed in spam, check SPF, DKIM and DMARC.";
        (
            Phrase::english("A test email from your waitlist"),
            vec![Block::Text(Phrase::english(text))],
        )
    }

    fn console_url(&self, link: &AdminLink, purpose: Purpose, route: fn(&str) -> String) -> String {
        let token =
            Token::lasting(purpose, link.admin, link.generation).until(self.facts.expires_at);
        self.config.base_url.url(&route(&token.sign_with(self.keys, self.facts.key_id)))
    }
}
