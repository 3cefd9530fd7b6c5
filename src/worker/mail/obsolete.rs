//! Why a queued mail is no longer wanted when its turn comes.

use super::context::MailContext;
use actions::mail::opt_outs;
use clock::Time;
use db::mail::outbox::Mail;
use domain::access::invite::InviteState;
use domain::campaigns::broadcast::BroadcastState;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::mail::kind::{MailKind, Recipient, WantedWhile};
use mail::facts::Facts;

/// `None` if the mail is still wanted. `stored_facts` are those of an earlier attempt.
pub fn reason(
    mail: &Mail,
    context: MailContext<'_>,
    stored_facts: Option<&Facts>,
    now: Time,
) -> Option<&'static str> {
    let kind = mail.kind;
    if mail.campaign_id.is_some() && context.broadcast.is_none() && context.step.is_none() {
        return Some(if kind == MailKind::Step {
            "its step has been deleted"
        } else {
            "its broadcast has been deleted"
        });
    }
    if mail.tested_product().is_some() && context.product.is_none() {
        return Some("its product has been deleted");
    }
    let entry = context.entry?;
    let Some(product) = context.product else { return Some("its product has been deleted") };
    if entry.status() == Status::Erased {
        return Some("the person has been erased");
    }
    if kind.recipient() != Recipient::Entry {
        return None;
    }
    if context.broadcast.is_some_and(|broadcast| broadcast.state == BroadcastState::Cancelled) {
        return Some("its broadcast was cancelled");
    }
    if kind.is_update() && entry.standing.shown_status(now) == Status::Left {
        return Some("the person has left");
    }
    if kind.is_update() && entry.status() == Status::Rejected {
        return Some("the person was rejected");
    }
    if context.has_opted_out && is_stopped_by_opt_out(kind, entry) {
        return Some("the person has stopped updates");
    }
    // The mail's parcel may have arrived. Without this mail it would be a new request, which mails
    // everyone in it again. So only the reasons above, where someone has asked, take it out.
    if mail.parcel_id.is_some() {
        return None;
    }
    if context.step.is_some_and(|step| !step.fits(entry, &product.settings)) {
        return Some("its step no longer fits them");
    }
    if stored_facts.is_some_and(|facts| has_dead_links(facts, context)) {
        return Some("its link has been replaced");
    }
    unmet_condition(kind.wanted_while(), context, entry, product.settings.launched, now)
}

/// An invite or a rejection outweighs an opt-out, unless the address had opted out before it was
/// put in line, which someone else may have done.
fn is_stopped_by_opt_out(kind: MailKind, entry: &Entry) -> bool {
    kind.is_update()
        || kind == MailKind::Welcome
        || (kind.has_unsubscribe_link() && opt_outs::predates_join(entry))
}

/// Why the condition no longer holds, or `None` if it does.
fn unmet_condition(
    condition: WantedWhile,
    context: MailContext<'_>,
    entry: &Entry,
    has_launched: bool,
    now: Time,
) -> Option<&'static str> {
    let status = entry.status();
    let has_left = entry.standing.shown_status(now) == Status::Left;
    match condition {
        WantedWhile::Pending => (status != Status::Pending).then_some("already confirmed"),
        WantedWhile::InviteIsOpen => match context.invite {
            Some(invite) if invite.state_at(now) == InviteState::Open => None,
            _ => Some("its invite is no longer open"),
        },
        WantedWhile::HasLeft => (!has_left).then_some("the person has come back"),
        WantedWhile::CodeCouldAdmit => {
            (!status.can_use_a_code() || has_launched).then_some("a code is of no more use to them")
        }
        WantedWhile::HasPasses => {
            (context.passes.is_empty() || has_launched).then_some("no guest pass is left to use")
        }
        WantedWhile::IsToldOfRejection => {
            entry.standing.told_at.is_none().then_some("the rejection was undone")
        }
        WantedWhile::StillToBeLetIn if status == Status::Rejected => {
            Some("the person was rejected")
        }
        WantedWhile::StillToBeLetIn if has_left => Some("the person has left"),
        WantedWhile::StillToBeLetIn => {
            (status == Status::Admitted || has_launched).then_some("the person has been let in")
        }
        WantedWhile::Always => None,
    }
}

/// Whether the person's links have been replaced since these facts were stored.
pub fn has_dead_links(facts: &Facts, context: MailContext<'_>) -> bool {
    match (&facts.person, context.entry) {
        (Some(person), Some(entry)) => person.generation != entry.standing.generation,
        _ => false,
    }
}
