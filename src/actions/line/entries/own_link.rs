//! Mails a person their own link again: the confirm link, the invite or the status link.

use crate::access::invites;
use app::UnitOfWork;
use db::mail::outbox::NewMail;
use domain::access::invite::{Invite, InviteState};
use domain::id::Id;
use domain::line::life::Status;
use domain::mail::content::MailContent;
use domain::mail::lane::Round;

/// Mails each of these loaded entries its confirm link, its invite or its status link, whichever it
/// needs, and starts its cooldown. The number beside each ID counts the earlier joins from the
/// network that asked, which decides the round that a confirmation is sent in.
pub async fn mail(work: &mut UnitOfWork<'_>, asked: &[(Id, i64)]) -> db::Result<()> {
    let status = |work: &UnitOfWork<'_>, id| work.locked.entry(id).map(|entry| entry.status());
    let mut let_in = Vec::from_iter(asked.iter().map(|(id, _)| *id));
    let_in.retain(|id| matches!(status(work, *id), Some(Status::Invited | Status::Admitted)));
    let mut held = db::access::invites::of_entries(&mut work.tx, &let_in).await?;
    let mut supplied = Vec::new();
    for &(id, earlier_joins) in asked {
        let mut invite = held.remove(&id);
        if invites::needs_code(work, id, invite.as_ref()) {
            invite = Some(Invite::new(id, None, None));
            supplied.extend(invite.clone());
        }
        work.mail_link(match invite.filter(|it| it.state_at(work.now) == InviteState::Open) {
            Some(open) => invites::mail_of(&open, MailContent::InviteAgain),
            None if status(work, id) == Some(Status::Pending) => NewMail {
                round: Round::After(earlier_joins),
                ..NewMail::to(id, MailContent::Confirmation)
            },
            None => NewMail::to(id, MailContent::Reminder),
        });
    }
    db::access::invites::save(&mut work.tx, &supplied).await
}

/// Mails the confirm link to an entry that is pending, and `otherwise` to any other. The owner
/// need not wait for the entry's cooldown, but the mail starts a new one.
pub fn mail_for_owner(work: &mut UnitOfWork<'_>, id: Id, otherwise: MailContent) {
    let is_pending = work.locked.entry(id).is_some_and(|entry| entry.status() == Status::Pending);
    let mail = if is_pending {
        // The mail is outside the rounds, or resending to thousands would hold up every newcomer.
        NewMail { round: Round::None, ..NewMail::to(id, MailContent::Confirmation) }
    } else {
        NewMail::to(id, otherwise)
    };
    work.mail_link(mail);
}
