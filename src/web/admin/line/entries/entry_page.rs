//! One person's page.

use askama::Template;

use super::answers::{self, members};
use super::timeline::{self, Event};
use crate::Console;
use crate::referrals::credits;
use crate::text::who;
use actions::line::entries::{self, Change, EntryDetails, FRIENDS_PER_PAGE};
use app::Error;
use db::mail::outbox::Mail;
use domain::access::invite::InviteState;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::label::LabelKind;
use domain::line::life::Status;
use domain::line::ticket::HOLD;
use domain::mail::{MAIL_RETENTION, MailState, SuppressionReason};
use domain::products::Product;
use domain::referrals::credit::CreditState;
use web::Answer;
use web::extract::Segments;
use web::paged::{CURSOR, Paged};

#[derive(Template)]
#[template(path = "admin/line/entry.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    details: &'a EntryDetails,
    entry: &'a Entry,
    events: Vec<Event>,
    /// Whether this is a later page of friends, which has no other events.
    is_later_page: bool,
    /// The friend that the next page of friends starts after.
    friends_after: Option<Id>,
}

/// The one action that suits where a person stands.
#[derive(Clone, Copy, PartialEq)]
enum MainAction {
    ResendConfirmation,
    Invite,
    ResendInvite,
    ReplaceInvite,
    Reinstate,
    Nothing,
}

impl Page<'_> {
    fn can(&self, change: Change) -> bool {
        self.console.may_change() && change.suits(self.entry)
    }

    fn can_reject(&self) -> bool {
        self.can(Change::Reject { tell: false })
    }

    fn can_give_passes(&self) -> bool {
        self.can(Change::GivePasses(1)) && !self.product.settings.launched
    }

    fn has_open_invite(&self) -> bool {
        self.details.invite.as_ref().is_some_and(|invite| invite.state == InviteState::Open)
    }

    fn main_action(&self) -> MainAction {
        match self.entry.status() {
            Status::Pending => MainAction::ResendConfirmation,
            Status::Confirmed => MainAction::Invite,
            _ if self.details.has_lost_invite() => MainAction::ReplaceInvite,
            Status::Invited if self.has_open_invite() => MainAction::ResendInvite,
            _ if self.can(Change::Reinstate) => MainAction::Reinstate,
            _ => MainAction::Nothing,
        }
    }

    /// Whether the page shows the field for this change: it was chosen in the menu, or refused.
    fn asks_for(&self, action: &str) -> bool {
        self.console.may_change()
            && (self.console.query.holds("change", action)
                || self.console.form.holds("action", action))
    }

    fn own_path(&self) -> String {
        self.console.entry_path(self.product, self.entry.id)
    }

    /// Whether each sent mail with their invite went to the terminal, for want of a provider.
    fn is_invite_only_printed(&self) -> bool {
        let mails = self.details.mails.iter().filter(|mail| mail.state == MailState::Sent);
        let mut invites = mails.filter(|mail| mail.kind.carries_invite()).peekable();
        invites.peek().is_some() && invites.all(Mail::was_printed)
    }

    /// Where the person stands, in a sentence.
    fn standing(&self) -> String {
        let standing = &self.entry.standing;
        let invite = self.details.invite.as_ref();
        match self.entry.status() {
            Status::Pending => "Has not confirmed their email, so cannot be invited yet.".into(),
            Status::Confirmed => match self.details.rank {
                Some(rank) => format!("Number {} in line.", self.console.number(rank)),
                None => "Waiting in line.".into(),
            },
            Status::Invited if invite.is_some_and(|it| it.undelivered_at.is_some()) => {
                "Their invite was not delivered.".into()
            }
            Status::Invited if invite.is_some_and(|it| it.sent_at.is_none()) => {
                "The latest email with their invite has not been sent yet.".into()
            }
            Status::Invited if self.is_invite_only_printed() => {
                "Their invite has not reached them, since no email provider was connected.".into()
            }
            Status::Invited => "Has not used their invite.".into(),
            Status::Admitted => "Has access.".into(),
            Status::Expired if invite.is_some_and(|it| it.is_given_away()) => {
                "Someone else used their invite.".into()
            }
            Status::Expired => "Did not use their invite in time.".into(),
            Status::Left if standing.removed_at.is_some() => "Removed by your team.".into(),
            Status::Left => "Left the line.".into(),
            Status::Rejected if standing.told_at.is_some() => "Rejected, with an email.".into(),
            Status::Rejected => {
                "Rejected without an email. Their page reads as if they were still waiting.".into()
            }
            Status::Erased => "Their email and answers are gone for good.".into(),
        }
    }

    /// A suppression can come from any product, so only those who see the server are told of it.
    fn suppression(&self) -> Option<&'static str> {
        Some(match self.details.suppression.filter(|_| self.console.sees_server())? {
            SuppressionReason::Bounce => "it bounced",
            SuppressionReason::Complaint => "it marked an email as spam",
            SuppressionReason::Provider => "the email provider refuses it",
        })
    }

    fn has_unused_pass(&self) -> bool {
        self.details.passes.iter().any(|(pass, _)| pass.guest_id.is_none())
    }

    fn tags(&self) -> Vec<&str> {
        let tags = self.details.labels.iter().filter(|label| label.kind == LabelKind::Tag);
        let tags = tags.filter(|label| !self.console.hidden_codes.hides_label(label));
        tags.map(|label| label.name.as_str()).collect()
    }

    /// Each part of where they came from, under a title such as "Campaign" for `utm_campaign`.
    fn source(&self) -> Vec<(String, String)> {
        let mut fields = self.entry.person.source.as_deref().map(members).unwrap_or_default();
        for (name, value) in &mut fields {
            *name = name.replace("utm_", "").replace("referrer", "came from");
            *value = self.console.hidden_codes.masked(value).into();
        }
        fields
    }
}

pub async fn show(console: Console, Segments((slug, id)): Segments<(String, String)>) -> Answer {
    let product = &console.product(&slug).await?;
    let id = id.parse().map_err(|_| Error::NotFound)?;
    let before: Option<Id> = console.query.get(CURSOR).parse().ok();
    let details =
        &entries::details(&console.app, &product.slug, id, before.unwrap_or(Id::MAX)).await?;
    let friends = Paged::cut(details.friends.iter().collect(), FRIENDS_PER_PAGE);
    let events = match before {
        None => timeline::whole(&console, details, &friends.rows).await?,
        Some(_) => friends.rows.iter().map(|friend| timeline::of_friend(friend)).collect(),
    };
    console.answer(&Page {
        console: &console,
        product,
        details,
        entry: &details.entry,
        events,
        is_later_page: before.is_some(),
        friends_after: friends.continues_after().map(|last| last.credit.friend_id),
    })
}
