//! Why a queued mail is no longer wanted when its turn comes.

use super::subjects::Subject;
use crate::clock::Time;
use crate::db::outbox::Mail;
use crate::domain::broadcast::BroadcastState;
use crate::domain::invite::InviteState;
use crate::domain::life::Status;
use crate::domain::mail_kind::{Recipient, WantedWhile};
use crate::mail::facts::Facts;

pub fn reason(
    mail: &Mail,
    subject: Subject<'_>,
    frozen: Option<&Facts>,
    now: Time,
) -> Option<&'static str> {
    let kind = mail.kind;
    if mail.broadcast_id.is_some() && subject.broadcast.is_none() {
        return Some("its broadcast has been deleted");
    }
    let entry = subject.entry?;

    let has_left = entry.status() == Status::Left;
    let is_let_in = entry.status() == Status::Admitted
        || subject.product.is_some_and(|it| it.settings.launched);
    let invite_is_open =
        subject.invite.is_some_and(|invite| invite.state_at(now) == InviteState::Open);
    Some(match () {
        _ if subject.product.is_none() => "its product has been deleted",
        _ if entry.status() == Status::Erased => "the person has been erased",
        _ if kind.recipient() != Recipient::Entry => return None,
        _ if subject
            .broadcast
            .is_some_and(|broadcast| broadcast.state == BroadcastState::Cancelled) =>
        {
            "its broadcast was cancelled"
        }
        _ if kind.is_update() && has_left => "the person has left",
        _ if kind.is_update() && entry.standing.unsubscribed_at.is_some() => {
            "the person has stopped updates"
        }
        // Its batch may have arrived, and without it would be a new one that mails everyone again.
        // So it stays although it is needless, unless someone has asked for it not to be sent.
        _ if mail.parcel_id.is_some() => return None,
        _ if frozen.is_some_and(|facts| has_dead_links(facts, subject)) => {
            "its link has been replaced"
        }
        _ => match kind.wanted_while() {
            WantedWhile::Pending => {
                (entry.status() != Status::Pending).then_some("already confirmed")?
            }
            WantedWhile::InviteIsOpen => {
                (!invite_is_open).then_some("its invite is no longer open")?
            }
            WantedWhile::HasLeft => (!has_left).then_some("the person has come back")?,
            WantedWhile::StillToBeLetIn if has_left => "the person has left",
            WantedWhile::StillToBeLetIn => is_let_in.then_some("the person has been let in")?,
            WantedWhile::Always => return None,
        },
    })
}

pub fn has_dead_links(facts: &Facts, subject: Subject<'_>) -> bool {
    let both = facts.person.as_ref().zip(subject.entry);
    both.is_some_and(|(then, now)| then.generation != now.standing.generation)
}
