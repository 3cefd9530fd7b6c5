//! Why a queued mail is no longer wanted when its turn comes.

use super::subjects::Subject;
use actions::mail::opt_outs;
use clock::Time;
use db::mail::outbox::Mail;
use domain::access::invite::InviteState;
use domain::campaigns::broadcast::BroadcastState;
use domain::line::life::Status;
use domain::mail::kind::{MailKind, Recipient, WantedWhile};
use mail::facts::Facts;

pub fn reason(
    mail: &Mail,
    subject: Subject<'_>,
    frozen: Option<&Facts>,
    now: Time,
) -> Option<&'static str> {
    let kind = mail.kind;
    if mail.campaign_id.is_some() && subject.broadcast.is_none() && subject.step.is_none() {
        return Some(if kind == MailKind::Step {
            "its step has been deleted"
        } else {
            "its broadcast has been deleted"
        });
    }
    let entry = subject.entry?;

    let has_left = entry.standing.shown_status(now) == Status::Left;
    let is_rejected = entry.status() == Status::Rejected;
    let has_launched = subject.product.is_some_and(|it| it.settings.launched);
    let is_let_in = entry.status() == Status::Admitted || has_launched;
    let invite_is_open =
        subject.invite.is_some_and(|invite| invite.state_at(now) == InviteState::Open);
    // An invite or a rejection outweighs an opt-out, unless someone else has put the address in line.
    let is_stopped_by_opt_out = kind.is_update()
        || kind == MailKind::Welcome
        || (kind.has_unsubscribe_link() && opt_outs::predates_join(entry));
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
        _ if kind.is_update() && is_rejected => "the person was rejected",
        _ if subject.has_opted_out && is_stopped_by_opt_out => "the person has stopped updates",
        // Its batch may have arrived, and without it would be a new one that mails everyone again.
        // So it stays although it is needless, unless someone has asked for it not to be sent.
        _ if mail.parcel_id.is_some() => return None,
        _ if subject
            .step
            .zip(subject.product)
            .is_some_and(|(step, product)| !step.fits(entry, &product.settings)) =>
        {
            "its step no longer fits them"
        }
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
            WantedWhile::CodeCouldAdmit => (!entry.status().can_use_a_code() || has_launched)
                .then_some("a code is of no more use to them")?,
            WantedWhile::HasPasses => (subject.passes.is_empty() || has_launched)
                .then_some("no guest pass is left to use")?,
            WantedWhile::IsToldOfRejection => {
                entry.standing.told_at.is_none().then_some("the rejection was undone")?
            }
            WantedWhile::StillToBeLetIn if is_rejected => "the person was rejected",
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
