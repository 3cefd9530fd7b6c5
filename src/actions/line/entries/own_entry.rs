//! What a person can do to their own entry, with no account.

use super::{own_link, status};
use crate::access::admission;
use crate::mail::{opt_outs, reach};
use crate::referrals::{credit, grants};
use app::{App, Error, Result, UnitOfWork};
use db::access::invites;
use db::mail::outbox::NewMail;
use db::referrals::credits;
use domain::boxed;
use domain::line::entry::Entry;
use domain::line::life::Step;
use domain::mail::content::MailContent;
use domain::referrals::credit::CreditState;
use domain::text;
use domain::token::Purpose;
use domain::webhooks::event::{Event, EventKind};
use i18n::Phrase;
use limits::allowance::{self, Allowance};

pub const MAX_MESSAGE_CHARS: usize = 5000;

async fn begin<'a>(app: &'a App, token: &str, purpose: Purpose) -> Result<(UnitOfWork<'a>, Entry)> {
    UnitOfWork::on_token(app, &app.verify(token, purpose)?).await
}

/// Stops or resumes updates. The place in line stays.
#[boxed]
pub async fn set_subscribed(app: &App, token: &str, subscribed: bool) -> Result<()> {
    let (mut work, before) = begin(app, token, Purpose::Status).await?;
    opt_outs::set_subscribed(&mut work, &before, subscribed).await?;
    Ok(work.commit().await?)
}

/// Takes the person out of the line, and mails them the way back. False if they were not in it.
#[boxed]
pub async fn leave(app: &App, token: &str) -> Result<bool> {
    let (mut work, before) = begin(app, token, Purpose::Status).await?;
    let has_left = if before.standing.is_rejected_in_silence(work.now) {
        withdraw_rejected(&mut work, &before).await?
    } else {
        take_out_of_line(&mut work, &before).await?
    };
    if has_left {
        work.queue_mail(NewMail::to(before.id, MailContent::Left));
    }
    work.commit().await?;
    Ok(has_left)
}

/// Handles "Leave" for someone who was rejected and not told. Their pages then show that they have
/// left, but the entry stays rejected, because otherwise coming back would put them in line.
async fn withdraw_rejected(work: &mut UnitOfWork<'_>, before: &Entry) -> Result<bool> {
    if before.standing.withdrew_at.is_some() {
        return Ok(false);
    }
    let standing = work.locked.change_standing(before.id).ok_or(Error::NotFound)?;
    standing.withdrew_at = Some(work.now);
    standing.end_links();
    bar_from_new_credit(work, [before]).await?;
    Ok(true)
}

/// Takes a loaded entry out of the line. Returns false if it is neither waiting nor invited.
pub async fn take_out_of_line(work: &mut UnitOfWork<'_>, before: &Entry) -> Result<bool> {
    if !work.locked.take_step(before.id, Step::Leave) {
        return Ok(false);
    }
    work.announce(Event::about(before.id, EventKind::Left));
    invites::delete(&mut work.tx, &[before.id]).await?;
    bar_from_new_credit(work, [before]).await?;
    Ok(true)
}

/// Marks these entries' mailboxes as spent. Otherwise leaving and joining again would earn a
/// referrer one credit after another.
pub async fn bar_from_new_credit(
    work: &mut UnitOfWork<'_>,
    entries: impl IntoIterator<Item = &Entry>,
) -> Result<()> {
    let mailboxes: Vec<_> =
        entries.into_iter().filter_map(|entry| credit::mailbox(work.app, entry)).collect();
    Ok(credits::spend(&mut work.tx, &mailboxes, CreditState::Rejoined).await?)
}

/// Puts someone who has left, or whose invite has expired, at the back of the line. Returns the
/// entry as it was before.
#[boxed]
pub async fn come_back(app: &App, token: &str, purpose: Purpose) -> Result<Entry> {
    let (mut work, before) = begin(app, token, purpose).await?;
    if before.status().allows(Step::ComeBack) {
        let turn = work.locked.take_turns(&before.product, 1).ok_or(Error::UnknownProduct)?;
        work.locked.change_standing(before.id).ok_or(Error::NotFound)?.come_back(turn, work.now);
        work.announce(Event::about(before.id, EventKind::Returned));
        admission::admit_if_launched(&mut work, &[before.id]).await?;
        grants::settle(&mut work, &[before.id]).await?;
    } else if before.standing.is_rejected_in_silence(work.now) {
        work.locked.change_standing(before.id).ok_or(Error::NotFound)?.withdrew_at = None;
    }
    work.commit().await?;
    Ok(before)
}

/// Sends the person their invite again. A status link may have been pasted anywhere, so the invite
/// goes by mail only and is never shown on the page.
#[boxed]
pub async fn mail_invite_again(app: &App, token: &str) -> Result<()> {
    let (mut work, entry) = begin(app, token, Purpose::Status).await?;
    reach::require_mailable(app, &mut work.tx, &entry).await?;
    let invite = invites::of_entry(&mut work.tx, entry.id).await?;
    let product = work.locked.product(&entry.product).ok_or(Error::NotFound)?;
    if !status::has_invite_to_mail(&entry, invite.as_ref(), product, work.now) {
        return Err(Error::Refused(Phrase::new("invite-none")));
    }
    reach::require_cooldown_over(app, &mut work.tx, &entry, work.now).await?;
    own_link::mail(&mut work, &[(entry.id, 0)]).await?;
    Ok(work.commit().await?)
}

/// Invalidates every link sent so far. The new link goes by mail only, since whoever asks may be
/// the stranger who found the old one.
#[boxed]
pub async fn replace_links(app: &App, token: &str) -> Result<()> {
    let (mut work, before) = begin(app, token, Purpose::Status).await?;
    reach::require_mailable(app, &mut work.tx, &before).await?;
    if let Some(standing) = work.locked.change_standing(before.id) {
        standing.end_links();
    }
    work.queue_mail(NewMail::to(before.id, MailContent::NewLinks));
    Ok(work.commit().await?)
}

/// Mails the short-lived link that downloads or erases the person's data.
#[boxed]
pub async fn request_data_link(app: &App, token: &str) -> Result<()> {
    queue_within(app, token, allowance::DATA_REQUESTS, MailContent::DataLink).await
}

#[boxed]
pub async fn message_owner(app: &App, token: &str, message: &str) -> Result<()> {
    let message = match text::paragraphs(message, MAX_MESSAGE_CHARS) {
        Ok(message) if message.is_empty() => Err(Phrase::new("message-empty")),
        checked => checked,
    };
    let message = message.map_err(|problem| Error::invalid("message", problem))?;
    queue_within(app, token, allowance::OWNER_MESSAGES, MailContent::Message(message)).await
}

/// Queues a mail that the person has asked for, unless they have used up this allowance.
async fn queue_within(
    app: &App,
    token: &str,
    allowance: Allowance,
    content: MailContent,
) -> Result<()> {
    let (mut work, entry) = begin(app, token, Purpose::Status).await?;
    let goes_to_owner = matches!(content, MailContent::Message(_));
    if goes_to_owner {
        let product = work.locked.product(&entry.product).ok_or(Error::NotFound)?;
        if !reach::takes_messages(app, &mut work.tx, product).await? {
            return Err(Error::Refused(Phrase::new("message-nobody")));
        }
    } else {
        reach::require_mailable(app, &mut work.tx, &entry).await?;
    }
    // The allowance is counted by mailbox, so that one person has one however many entries they
    // hold.
    let person = entry.address().ok_or(Error::InvalidToken)?.mailbox();
    app.allow(&mut work.tx, allowance, &person).await?;
    work.queue_mail(NewMail::to(entry.id, content));
    Ok(work.commit().await?)
}
