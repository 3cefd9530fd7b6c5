//! Chooses a mail's words, and adds its code, footer and headers.

use anyhow::Context;
use askama::Template;

use super::layout::{Block, Html, Letter, Text, Words};
use super::writer::Writer;
use crate::Outgoing;
use crate::facts::Facts;
use domain::id::Id;
use domain::line::ticket;
use domain::mail::content::MailContent;
use domain::mail::kind::MailKind;
use domain::products::Wording;

/// The code in a preview, which has no ID to derive one from.
const SAMPLE_CODE: &str = "123456";

impl Writer<'_> {
    pub fn write(&self, id: Id, content: &MailContent) -> anyhow::Result<Outgoing> {
        if let MailContent::AutomaticTest { sample, .. } = content {
            return self.write(id, sample);
        }
        let Facts { brand, person, .. } = self.facts;
        let words = self.words(content)?;
        // A test of a campaign has to look as the campaign will, with its sender and footer.
        let (kind, (heading, mut blocks)) = match content.campaign() {
            Some(_) => (MailKind::Broadcast, words),
            None => (content.kind(), self.reworded(words)),
        };
        let mut preview = None;
        if kind.has_code() {
            let code = self.code(id)?;
            preview = Some(self.say("mail-digits-preview").text("code", &code));
            self.add_code(&mut blocks, code);
        }
        let unsubscribe_url = match person {
            Some(person) if kind.has_unsubscribe_link() => {
                Some(self.config.base_url.url(&self.facts.unsubscribe_route(person, self.keys)))
            }
            _ => None,
        };
        let letter = Letter {
            t: self.language(),
            brand,
            logo_url: brand.logo_route.as_deref().map(|route| self.config.base_url.url(route)),
            heading,
            preview,
            blocks,
            postal_address: if kind.is_bulk() { brand.postal_address.as_deref() } else { None },
            unsubscribe_url,
        };

        let has_own_subject = self.facts.wording.subject.is_some();
        let subject =
            if has_own_subject { letter.heading.to_string() } else { letter.first_line() };
        let reply_to = match kind {
            MailKind::Message => Some(&self.person()?.email),
            _ => brand.reply_to.as_ref(),
        };
        let from = self.senders.of(kind.is_bulk(), brand.sender_name.as_deref(), &brand.name);
        let list_label = if kind.is_bulk() { brand.list_label.as_ref() } else { None };
        Ok(Outgoing {
            is_bulk: kind.is_bulk(),
            list_id: list_label.map(|label| format!("{label}.waitlist.{}", from.email.domain())),
            id,
            date: self.facts.date,
            from,
            to: self.facts.to.parse().context("the recipient cannot be written in SMTP")?,
            reply_to: reply_to.map(|address| address.parse()).transpose()?,
            subject,
            text: Text { letter: &letter }.render()?,
            html: Html { letter: &letter }.render()?,
            unsubscribe_url: letter.unsubscribe_url,
        })
    }

    /// Our own subject and opening text, which the owner's wording would replace.
    pub fn standard_wording(&self, content: &MailContent) -> anyhow::Result<Wording> {
        let (subject, blocks) = self.words(content)?;
        let text = match blocks.first() {
            Some(Block::Text(text)) => Some(text.to_string()),
            _ => None,
        };
        Ok(Wording { subject: Some(subject.to_string()), text })
    }

    fn words(&self, content: &MailContent) -> anyhow::Result<Words> {
        match content {
            MailContent::Confirmation => {
                self.confirmation("mail-confirm-subject", "mail-confirm-text", "confirm-button")
            }
            MailContent::ConfirmationWithCode => {
                self.confirmation("mail-code-subject", "mail-code-text", "code-button")
            }
            MailContent::ConfirmationReminder => self.confirmation(
                "mail-confirm-again-subject",
                "mail-confirm-again-text",
                "confirm-button",
            ),
            MailContent::ImportConfirmation => {
                self.confirmation("mail-confirm-subject", "mail-import-text", "confirm-button")
            }
            MailContent::LastCall => self.confirmation(
                "mail-last-call-subject",
                "mail-last-call-text",
                "mail-last-call-button",
            ),
            MailContent::CodeConfirmation => self.code_confirmation(),
            MailContent::Welcome => self.welcome(),
            MailContent::Reminder => self.reminder(),
            MailContent::Reward(reward) | MailContent::RewardAgain(reward) => {
                self.reward(&reward.title)
            }
            MailContent::Invite(_) | MailContent::InviteAgain(_) => {
                self.invite("mail-invite-subject", "invite-text")
            }
            MailContent::InviteReminder(_) => {
                self.invite("mail-invite-reminder-subject", "mail-invite-reminder-text")
            }
            MailContent::Admission(_) => self.admission(),
            MailContent::Passes | MailContent::PassesAgain => self.passes(),
            MailContent::Rejection => self.rejection(),
            MailContent::NewLinks => self.new_links(),
            MailContent::Left => self.left(),
            MailContent::DataLink => self.data_link(),
            MailContent::Prize(prize) => self.prize(prize),
            MailContent::PrizeDeclined(prize) => self.prize_declined(prize),
            MailContent::Broadcast(_) | MailContent::Step(_) | MailContent::CampaignTest { .. } => {
                Ok(self.campaign())
            }
            MailContent::Digest(digest) => Ok(self.digest(digest)),
            MailContent::PasswordReset(link) => Ok(self.password_reset(link)),
            MailContent::TeamInvitation(link) => Ok(self.team_invitation(link)),
            MailContent::Message(message) => self.message(message),
            MailContent::Test { .. } => Ok(self.test()),
            MailContent::AutomaticTest { sample, .. } => self.words(sample),
        }
    }

    /// The six-digit code. It is derived from the stored facts, so that a retry has the same code.
    fn code(&self, mail_id: Id) -> anyhow::Result<String> {
        if mail_id == Id::MIN {
            return Ok(SAMPLE_CODE.into());
        }
        let (_, key) = self.keys.signing(self.facts.key_id);
        Ok(ticket::code::of_mail(key, mail_id, self.person()?.generation))
    }

    /// Puts the six-digit code after the button and any invite code, since those also serve a
    /// reader who has no ticket.
    fn add_code(&self, blocks: &mut Vec<Block>, code: String) {
        let last_way_in =
            blocks.iter().rposition(|block| matches!(block, Block::Button(..) | Block::Code(_)));
        let at = last_way_in.map_or(blocks.len(), |index| index + 1);
        let added = [
            Block::Text(self.say("mail-digits-text")),
            Block::Digits(code),
            Block::Note(self.say("mail-digits-note")),
        ];
        blocks.splice(at..at, added);
    }
}
