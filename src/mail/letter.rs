//! What each kind of mail says.

use anyhow::Context;
use askama::Template;

use super::Outgoing;
use super::Senders;
use super::facts::{Brand, Facts, Person};
use super::prose::{self, Prose};
use crate::config::Config;
use crate::domain::id::Id;
use crate::domain::keys::Keys;
use crate::domain::life::Status;
use crate::domain::mail_kind::MailKind;
use crate::domain::mail_kind::WITH_CODE;
use crate::domain::markdown::Merged;
use crate::domain::page::own_pictures::OwnPictures;
use crate::domain::product::{MAX_SUBJECT_CHARS, Order, Wording};
use crate::domain::token::{Purpose, Token};
use crate::domain::{links, merge, reward, ticket};
use crate::i18n::{Language, Phrase};

/// The code in a preview, which has no ID to derive one from.
const SAMPLE_CODE: &str = "123456";

pub(super) enum Block {
    Text(Phrase),
    /// Somebody else's words, set apart from ours.
    Quote(String),
    Button(Phrase, String),
    /// A URL to copy rather than to follow.
    Url(String),
    Code(String),
    /// The code that a ticket takes.
    Digits(String),
    Note(Phrase),
    Prose(Prose),
}

struct Letter<'a> {
    t: Language,
    brand: &'a Brand,
    logo_url: Option<String>,
    heading: Phrase,
    /// Tells the code. It comes first in both parts, so that a notification shows it.
    preview: Option<Phrase>,
    blocks: Vec<Block>,
    unsubscribe_url: Option<String>,
    postal_address: Option<&'a str>,
}

impl Letter<'_> {
    fn first_line(&self) -> String {
        match &self.preview {
            Some(preview) => format!("{preview} {}", self.heading),
            None => self.heading.to_string(),
        }
    }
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
    pub own_pictures: &'a OwnPictures,
    pub senders: &'a Senders,
    pub facts: &'a Facts,
}

impl Writer<'_> {
    pub fn write(&self, id: Id, kind: MailKind, detail: &str) -> anyhow::Result<Outgoing> {
        let Facts { brand, person, .. } = self.facts;
        let words = self.words(kind, detail)?;
        let (heading, mut blocks) =
            if kind == MailKind::Broadcast { words } else { self.reworded(words) };
        let mut preview = None;
        if kind.has_code() {
            let code = self.code(id)?;
            preview = Some(self.say("mail-digits-preview").text("code", &code));
            self.add_code(&mut blocks, code);
        }
        let letter = Letter {
            t: self.language(),
            brand,
            logo_url: brand.logo_route.as_deref().map(|route| self.config.base_url.url(route)),
            heading,
            preview,
            blocks,
            postal_address: brand.postal_address.as_deref().filter(|_| kind.is_bulk()),
            unsubscribe_url: (person.as_ref().filter(|_| kind.has_unsubscribe_link()))
                .map(|it| self.config.base_url.url(&self.facts.unsubscribe_route(it, self.keys))),
        };

        let has_own_subject = self.facts.wording.subject.is_some();
        let subject =
            if has_own_subject { letter.heading.to_string() } else { letter.first_line() };
        let reply_to = match kind {
            MailKind::Message => Some(&self.person()?.email),
            _ => brand.reply_to.as_ref(),
        };
        let from = self.senders.of(kind.is_bulk(), brand.sender_name.as_deref(), &brand.name);
        let list_label = brand.list_label.as_ref().filter(|_| kind.is_bulk());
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

    /// From the key and generation of the first attempt, so that a retry has the same.
    fn code(&self, mail_id: Id) -> anyhow::Result<String> {
        if mail_id == Id::MIN {
            return Ok(SAMPLE_CODE.into());
        }
        let (_, key) = self.keys.signing(self.facts.key_id);
        Ok(ticket::code::of_mail(key, mail_id, self.person()?.generation))
    }

    /// Puts it after the button and any invite code, which also serve a reader who has no ticket.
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

    fn reworded(&self, (subject, mut blocks): (Phrase, Vec<Block>)) -> (Phrase, Vec<Block>) {
        let Wording { subject: own_subject, text } = &self.facts.wording;
        if let Some(text) = text {
            blocks.splice(..1, [self.prose(text)]);
        }
        (own_subject.as_deref().map_or(subject, |it| self.subject(it)), blocks)
    }

    fn broadcast(&self) -> (Phrase, Vec<Block>) {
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

        if kind.opens_the_console() {
            return self.way_into_the_console(kind, detail);
        }
        if kind == MailKind::Digest {
            return Ok(self.digest(detail));
        }
        let person = self.person()?;
        let status_link = self.link(person, Purpose::Status, links::status);
        let is_away = matches!(person.status, Status::Left | Status::Expired);
        let is_waiting = matches!(person.status, Status::Confirmed | Status::Pending);
        let label = if is_away {
            "come-back"
        } else if is_waiting {
            "see-your-place"
        } else {
            "open-my-page"
        };
        let open_page = Button(say(label), status_link.clone());
        let private = Note(say("mail-keep-private"));
        Ok(match kind {
            MailKind::Confirmation
            | MailKind::ConfirmationReminder
            | MailKind::ImportConfirmation => {
                let (subject, text) = match kind {
                    MailKind::ConfirmationReminder => {
                        ("mail-confirm-again-subject", "mail-confirm-again-text")
                    }
                    MailKind::ImportConfirmation => ("mail-confirm-subject", "mail-import-text"),
                    _ if detail == WITH_CODE => ("mail-code-subject", "mail-code-text"),
                    _ => ("mail-confirm-subject", "mail-confirm-text"),
                };
                let link = self.link(person, Purpose::Confirm, links::confirm);
                let mut blocks = vec![
                    Text(say(text)),
                    Button(
                        say(if detail == WITH_CODE { "code-button" } else { "confirm-button" }),
                        link,
                    ),
                ];
                blocks.extend(person.consent.iter().map(|wording| Note(Phrase::english(wording))));
                blocks.push(Note(say("mail-confirm-note").time_left("life", life)));
                (say(subject), blocks)
            }
            MailKind::CodeConfirmation => {
                let link = self.link(person, Purpose::Confirm, links::confirm);
                (
                    say("mail-code-subject"),
                    vec![
                        Text(say("mail-code-text")),
                        Button(say("code-button"), link),
                        Note(say("mail-not-you")),
                    ],
                )
            }
            MailKind::LastCall => {
                let link = self.link(person, Purpose::Confirm, links::confirm);
                let mut blocks = vec![
                    Text(say("mail-last-call-text")),
                    Button(say("mail-last-call-button"), link),
                ];
                blocks.extend(person.consent.iter().map(|wording| Note(Phrase::english(wording))));
                blocks.push(Note(say("mail-confirm-note").time_left("life", life)));
                (say("mail-last-call-subject"), blocks)
            }
            MailKind::Passes | MailKind::PassesAgain => {
                let first = self.facts.brand.list_label.as_deref().unwrap_or_default().parse()?;
                let product = self.facts.brand.address.clone().unwrap_or(first);
                let link = |pass: &String| {
                    Block::Url(self.config.base_url.url(&links::code(&product, pass)))
                };
                let mut blocks =
                    vec![Text(say("mail-passes-text").number("count", person.passes.len() as i64))];
                blocks.extend(person.passes.iter().map(link));
                blocks.push(Note(say("mail-passes-note")));
                (say("mail-passes-subject"), blocks)
            }
            MailKind::Rejection => {
                (say("rejected-title"), vec![Text(say("rejected-text")), open_page, private])
            }
            MailKind::Welcome => {
                let mut blocks = vec![Text(say("mail-welcome-text"))];
                // Where tickets hold places, the order of confirming says nothing about the line.
                let is_held = self.facts.brand.order == Order::Joined;
                let number = person.rank.filter(|_| is_held).unwrap_or(person.position);
                let moved = person.rank.filter(|rank| *rank != number);
                blocks.extend(moved.map(|rank| Text(say("mail-rank").number("rank", rank))));
                blocks.extend([open_page, private]);
                blocks.extend(self.invitation_to_share(person));
                (say("mail-welcome-subject").number("position", number), blocks)
            }
            MailKind::Reminder => {
                let text = match person.status {
                    Status::Left => "mail-reminder-left",
                    Status::Expired => "mail-reminder-expired",
                    Status::Admitted if person.invite_is_given_away => "invite-given-away-text",
                    Status::Admitted => "admitted-text",
                    Status::Rejected => "mail-reminder-page",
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
            MailKind::Reward | MailKind::RewardAgain => {
                let text = Text(say("mail-reward-text").number("count", person.referrals));
                let mut blocks = vec![text, Quote(reward::title_in(detail).into())];
                match person.coupon.as_deref() {
                    Some("") => blocks.push(Text(say("coupon-owed"))),
                    Some(code) => {
                        blocks.extend([Text(say("coupon-code")), Block::Code(code.into())])
                    }
                    None => {}
                }
                blocks.push(open_page);
                (say("mail-reward-subject"), blocks)
            }
            MailKind::Prize => (
                say("mail-prize-subject"),
                vec![
                    Text(say("mail-prize-text")),
                    Quote(detail.into()),
                    Text(say("mail-prize-next")),
                    open_page,
                ],
            ),
            MailKind::PrizeDeclined => (
                say("mail-declined-subject"),
                vec![Text(say("mail-declined-text")), Quote(detail.into()), open_page],
            ),
            MailKind::Invite
            | MailKind::InviteReminder
            | MailKind::InviteAgain
            | MailKind::Admission => {
                let (subject, text) = match kind {
                    MailKind::InviteReminder => {
                        ("mail-invite-reminder-subject", "mail-invite-reminder-text")
                    }
                    MailKind::Admission => ("mail-invite-subject", "mail-admission-text"),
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
                // They get no welcome, which is where others find their page.
                if kind == MailKind::Admission {
                    blocks.extend([Note(say("mail-admission-page")), Block::Url(status_link)]);
                }
                (say(subject), blocks)
            }
            MailKind::Broadcast | MailKind::Step => self.broadcast(),
            // For the owner, so it holds no link that opens the person's page.
            MailKind::Message
            | MailKind::Test
            | MailKind::Digest
            | MailKind::PasswordReset
            | MailKind::TeamInvitation => {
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
        self.language()
            .say(key)
            .text("product", &self.facts.brand.name)
            .for_applicants(self.facts.brand.hide_ranks)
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
