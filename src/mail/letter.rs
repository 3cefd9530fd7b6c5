//! What each kind of mail says.

use anyhow::Context;
use askama::Template;
use lettre::message::Mailbox;

use super::Outgoing;
use super::facts::{Brand, Facts, Person};
use super::prose::{self, Merged, Prose};
use crate::config::Config;
use crate::domain::id::Id;
use crate::domain::keys::Keys;
use crate::domain::life::Status;
use crate::domain::mail_kind::MailKind;
use crate::domain::product::{MAX_SUBJECT_CHARS, Wording};
use crate::domain::token::{Purpose, Token};
use crate::domain::{links, merge};
use crate::i18n::{Language, Phrase};

enum Block {
    Text(Phrase),
    /// Somebody else's words, set apart from ours.
    Quote(String),
    Button(Phrase, String),
    /// A URL to copy rather than to follow.
    Url(String),
    Code(String),
    Note(Phrase),
    Prose(Prose),
}

struct Letter<'a> {
    t: Language,
    brand: &'a Brand,
    logo_url: Option<String>,
    subject: Phrase,
    blocks: Vec<Block>,
    unsubscribe_url: Option<String>,
    postal_address: Option<&'a str>,
}

#[derive(Template)]
#[template(path = "mail/letter.html")]
struct Html<'a> {
    letter: &'a Letter<'a>,
}

#[derive(Template)]
#[template(path = "mail/letter.txt")]
struct Text<'a> {
    letter: &'a Letter<'a>,
}

pub struct Writer<'a> {
    pub config: &'a Config,
    pub keys: &'a Keys,
    pub facts: &'a Facts,
}

impl Writer<'_> {
    pub fn write(&self, id: Id, kind: MailKind, detail: &str) -> anyhow::Result<Outgoing> {
        let Facts { brand, person, .. } = self.facts;
        let words = self.words(kind, detail)?;
        let (subject, blocks) =
            if kind == MailKind::Broadcast { words } else { self.reworded(words) };
        let letter = Letter {
            t: self.language(),
            brand,
            logo_url: brand.logo_route.as_deref().map(|route| self.config.base_url.url(route)),
            subject,
            blocks,
            postal_address: brand.postal_address.as_deref().filter(|_| kind.is_bulk()),
            unsubscribe_url: (person.as_ref().filter(|_| kind.has_unsubscribe_link()))
                .map(|person| self.link(person, Purpose::Unsubscribe, links::unsubscribe)),
        };
        let sender = &self.config.mail.from;
        let name = brand.sender_name.as_ref().or(sender.name.as_ref()).unwrap_or(&brand.name);
        let reply_to = match kind {
            MailKind::Message => Some(&self.person()?.email),
            _ => brand.reply_to.as_ref(),
        };
        Ok(Outgoing {
            id,
            date: self.facts.date,
            from: Mailbox::new(Some(name.clone()), sender.email.clone()),
            to: self.facts.to.parse().context("the recipient cannot be written in SMTP")?,
            reply_to: reply_to.map(|address| address.parse()).transpose()?,
            subject: letter.subject.to_string(),
            text: Text { letter: &letter }.render()?,
            html: Html { letter: &letter }.render()?,
            unsubscribe_url: letter.unsubscribe_url,
        })
    }

    /// Puts the owner's words in place of our subject and our opening text.
    fn reworded(&self, (subject, mut blocks): (Phrase, Vec<Block>)) -> (Phrase, Vec<Block>) {
        let Wording { subject: own_subject, text } = &self.facts.wording;
        let merged = |text: &str| Phrase::english(self.merged(text));
        if let Some(text) = text {
            blocks.splice(..1, text.split("\n\n").map(|paragraph| Block::Text(merged(paragraph))));
        }
        (own_subject.as_deref().map_or(subject, merged), blocks)
    }

    fn broadcast(&self) -> (Phrase, Vec<Block>) {
        let Wording { subject, text } = &self.facts.wording;
        let subject = self.merged(subject.as_deref().unwrap_or_default());
        // An answer can be long, and hold line breaks.
        let subject: String = subject
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .chars()
            .take(MAX_SUBJECT_CHARS)
            .collect();
        let body =
            prose::render(text.as_deref().unwrap_or_default(), |name| self.merge_field(name));
        (Phrase::english(subject), vec![Block::Prose(body)])
    }

    fn merged(&self, text: &str) -> String {
        merge::fill(text, |name| {
            let (Merged::Link(value) | Merged::Text(value)) = self.merge_field(name);
            value
        })
    }

    fn merge_field(&self, name: &str) -> Merged {
        let Some(person) = &self.facts.person else { return Merged::Text(String::new()) };
        let number = |number: i64| self.say("plain-number").number("number", number).to_string();
        Merged::Text(match (name, &person.share_route) {
            ("status_url", _) => {
                return Merged::Link(self.link(person, Purpose::Status, links::status));
            }
            ("share_url", Some(route)) => return Merged::Link(self.config.base_url.url(route)),
            ("product", _) => self.facts.brand.name.clone(),
            ("position", _) => number(person.position),
            ("rank", _) => person.rank.map(number).unwrap_or_default(),
            ("referrals", _) => number(person.referrals),
            _ => person.answers.get(name).cloned().unwrap_or_default(),
        })
    }

    /// The subject, which is also the heading, and what follows it.
    fn words(&self, kind: MailKind, detail: &str) -> anyhow::Result<(Phrase, Vec<Block>)> {
        use Block::{Button, Note, Quote, Text};
        let say = |key| self.say(key);
        let life = self.facts.expires_at.since(self.facts.date);
        let english = Phrase::english;
        if kind == MailKind::Test {
            let text =
                "Your waitlist can send mail. If this landed in spam, check SPF, DKIM and DMARC.";
            return Ok((english("A test mail from your waitlist"), vec![Text(english(text))]));
        }

        let person = self.person()?;
        let status_link = self.link(person, Purpose::Status, links::status);
        let is_away = matches!(person.status, Status::Left | Status::Expired);
        let open_page =
            Button(say(if is_away { "come-back" } else { "see-your-place" }), status_link);
        let private = Note(say("mail-keep-private"));
        Ok(match kind {
            MailKind::Confirmation | MailKind::ImportConfirmation => {
                let text = if kind == MailKind::Confirmation {
                    "mail-confirm-text"
                } else {
                    "mail-import-text"
                };
                let link = self.link(person, Purpose::Confirm, links::confirm);
                let mut blocks = vec![Text(say(text)), Button(say("confirm-button"), link)];
                blocks.extend(person.consent.iter().map(|wording| Note(Phrase::english(wording))));
                blocks.push(Note(say("mail-confirm-note").time_left("life", life)));
                (say("mail-confirm-subject"), blocks)
            }
            MailKind::Welcome => {
                let mut blocks = vec![Text(say("mail-welcome-text"))];
                let moved = person.rank.filter(|rank| *rank != person.position);
                blocks.extend(moved.map(|rank| Text(say("mail-rank").number("rank", rank))));
                blocks.push(open_page);
                blocks.extend(self.invitation_to_share(person));
                blocks.push(private);
                (say("mail-welcome-subject").number("position", person.position), blocks)
            }
            MailKind::Reminder => {
                let text = match person.status {
                    Status::Left => "mail-reminder-left",
                    Status::Expired => "invite-expired-text",
                    Status::Admitted => "admitted-text",
                    _ => "mail-reminder-text",
                };
                let mut blocks = vec![Text(say(text))];
                blocks.extend(person.rank.map(|rank| Text(say("mail-rank").number("rank", rank))));
                blocks.push(open_page);
                blocks.extend(self.invitation_to_share(person));
                blocks.push(Note(say("mail-not-you")));
                (say("mail-reminder-subject"), blocks)
            }
            MailKind::NewLinks => (
                say("mail-new-links-subject"),
                vec![Text(say("mail-new-links-text")), open_page, private],
            ),
            MailKind::Left => {
                (say("mail-left-subject"), vec![Text(say("mail-left-text")), open_page])
            }
            MailKind::DataLink => {
                let link = self.link(person, Purpose::Data, links::data);
                let text = Text(say("mail-data-text").time_left("life", life));
                (
                    say("mail-data-subject"),
                    vec![text, Button(say("data-title"), link), Note(say("mail-not-you"))],
                )
            }
            MailKind::Reward => {
                let text = Text(say("mail-reward-text").number("count", person.referrals));
                (say("mail-reward-subject"), vec![text, Quote(detail.into()), open_page])
            }
            MailKind::Invite | MailKind::InviteReminder | MailKind::InviteAgain => {
                let (subject, text) = match kind {
                    MailKind::InviteReminder => {
                        ("mail-invite-reminder-subject", "mail-invite-reminder-text")
                    }
                    _ => ("mail-invite-subject", "invite-text"),
                };
                let accept =
                    Button(say("invite-button"), self.link(person, Purpose::Invite, links::invite));
                let mut blocks = vec![
                    Text(say(text)),
                    accept,
                    Text(say("invite-code")),
                    Block::Code(person.invite_code.clone()),
                ];
                blocks.extend(
                    person
                        .invite_time_left
                        .map(|left| Note(say("invite-life").time_left("life", left))),
                );
                (say(subject), blocks)
            }
            MailKind::Broadcast => self.broadcast(),
            // For the owner, so it holds no link that opens the person's page.
            MailKind::Message | MailKind::Test => {
                let Person { email, position, .. } = person;
                let subject =
                    format!("A message from number {position} on {}", self.facts.brand.name);
                let text =
                    format!("{email} wrote this on their status page. Reply to answer them.");
                (Phrase::english(subject), vec![Text(Phrase::english(text)), Quote(detail.into())])
            }
        })
    }

    fn invitation_to_share(&self, person: &Person) -> Vec<Block> {
        let Some(route) = &person.share_route else {
            return Vec::new();
        };
        let text = self.say("share-text").number("boost", self.facts.brand.boost);
        vec![Block::Text(text), Block::Url(self.config.base_url.url(route))]
    }

    fn language(&self) -> Language {
        Language::find(&self.facts.locale).unwrap_or_default()
    }

    fn say(&self, key: &'static str) -> Phrase {
        self.language().say(key).text("product", &self.facts.brand.name)
    }

    fn person(&self) -> anyhow::Result<&Person> {
        self.facts.person.as_ref().context("the mail has no entry")
    }

    fn link(&self, person: &Person, purpose: Purpose, route: fn(&str) -> String) -> String {
        let mut token = Token::lasting(purpose, person.id, person.generation);
        if matches!(purpose, Purpose::Confirm | Purpose::Data) {
            token = token.until(self.facts.expires_at);
        }
        self.config.base_url.url(&route(&token.sign_with(self.keys, self.facts.key_id)))
    }
}
