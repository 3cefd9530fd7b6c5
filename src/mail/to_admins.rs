//! What the mails to the team say. Like the console, they are in English.

use anyhow::Context;

use super::letter::{Block, Writer};
use crate::domain::admin_link::AdminLink;
use crate::domain::links;
use crate::domain::mail_kind::MailKind;
use crate::domain::token::{Purpose, Token};
use crate::i18n::Phrase;

impl Writer<'_> {
    /// Its lines are the address, the subject and the text. Strangers name the sources, so none is Markdown.
    pub(super) fn digest(&self, detail: &str) -> (Phrase, Vec<Block>) {
        let mut lines = detail.lines().skip(1);
        let subject = Phrase::english(lines.next().unwrap_or_default());
        let block = |line: &str| {
            line.strip_prefix("# ").map_or_else(
                || Block::Text(Phrase::english(line)),
                |name| Block::Quote(name.into()),
            )
        };
        let mut blocks = Vec::from_iter(lines.map(block));
        blocks.push(Block::Button(
            Phrase::english("Open the console"),
            self.config.base_url.url("/admin"),
        ));
        blocks.push(Block::Note(Phrase::english(
            "You asked for this digest under Account, where you can also stop it.",
        )));
        (subject, blocks)
    }

    pub(super) fn way_into_the_console(
        &self,
        kind: MailKind,
        detail: &str,
    ) -> anyhow::Result<(Phrase, Vec<Block>)> {
        let AdminLink { admin, generation } =
            AdminLink::from_detail(detail).context("the mail names no admin")?;
        let base = &self.config.base_url;
        let link = |purpose, route: fn(&str) -> String| {
            let token = Token::lasting(purpose, admin, generation).until(self.facts.expires_at);
            base.url(&route(&token.sign_with(self.keys, self.facts.key_id)))
        };
        let (host, life) =
            (base.host(), Phrase::duration(self.facts.expires_at.since(self.facts.date)));
        let (subject, text, button, link, note) = match kind {
            MailKind::PasswordReset => (
                "Reset your waitlist password",
                format!("Someone asked to reset your password for the console at {host}."),
                "Choose a new password",
                link(Purpose::ResetPassword, links::reset_password),
                format!(
                    "The link works once, within {life}. If that was not you, ignore this mail, and nothing changes."
                ),
            ),
            _ => (
                "You are invited to a waitlist's team",
                format!("An owner of the waitlist at {host} has invited you to its console."),
                "Join the team",
                link(Purpose::JoinTeam, links::join_team),
                format!(
                    "The link works once, within {life} of the invitation. If you did not expect it, ignore this mail."
                ),
            ),
        };
        let blocks = vec![
            Block::Text(Phrase::english(text)),
            Block::Button(Phrase::english(button), link),
            Block::Note(Phrase::english(note)),
        ];
        Ok((Phrase::english(subject), blocks))
    }
}
