//! "May this person have an account?" Every route that the owner's app calls comes through here.

use super::passes::{self, AdmittedAs};
use super::verdict::{self, AccessQuestion, Grounds, Verdict};
use super::{code_use, invites};
use crate::line::signup::confirm;
use crate::line::signup::enrol::Enrolment;
use app::write_queue::{Join, Signup};
use app::{Actor, App, Error, Result, UnitOfWork};
use db::access::{code_claims, gate};
use db::mail::suppressions;
use domain::access::gate::Reason;
use domain::access::invite::{Invite, REDEEMED_AT_GATE, REDEEMED_ON_PAGE};
use domain::boxed;
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::confirming::{Confirmer, Way};
use domain::line::entry::NO_ANSWERS;
use domain::line::life::{Status, Step};
use domain::products::{Product, Slug};
use limits::allowance::CODE_GUESSES;

/// Answers for an address that the app has verified. A first yes uses up the invite or the code
/// that it rests on, and is the answer for that entry from then on. A yes that rests on the launch
/// ends if the waitlist is reopened.
#[boxed]
pub async fn ask(
    app: &App,
    actor: &Actor,
    product: &Product,
    email: &str,
    code: Option<&str>,
) -> Result<Reason> {
    let Ok(address) = email.parse::<EmailAddress>() else {
        // The app may take addresses that we do not.
        return Ok(if product.settings.launched {
            Reason::Launched
        } else {
            Reason::InvalidAddress
        });
    };
    let code = code.filter(|code| !code.trim().is_empty());
    let question = AccessQuestion { address, code, is_verified: true };
    Ok(answer(app, actor, product, &question, Endpoint::Gate).await?.reason)
}

/// The route of the API that the app has called.
pub enum Endpoint {
    Gate,
    /// Lets nobody in.
    Check,
    /// Lets in only those who were not in before. It has the hash of its `Idempotency-Key`.
    Redeem(Option<String>),
}

impl Endpoint {
    /// The grounds of a yes, if giving it at this endpoint changes anything.
    fn grounds_to_use(&self, verdict: &Verdict) -> Option<Grounds> {
        let grounds = verdict.grounds.clone()?;
        let changes_something = match (self, &grounds) {
            (Self::Check, _) | (_, Grounds::EarlierYes) => false,
            (_, Grounds::Launch) => verdict.status().is_some_and(|it| it.allows(Step::Admit)),
            (_, Grounds::Admitted | Grounds::UnlistedYes) => matches!(self, Self::Gate),
            (_, Grounds::OwnInvite(_) | Grounds::AnothersInvite(_) | Grounds::Code(_)) => true,
        };
        changes_something.then_some(grounds)
    }

    /// The `redeemed_by` to store in the invite of someone who comes in through this route.
    fn redeemed_by(&self) -> Option<String> {
        match self {
            Self::Gate | Self::Check => Some(REDEEMED_AT_GATE.into()),
            Self::Redeem(key_hash) => key_hash.clone(),
        }
    }
}

/// Judges the question, and lets the person in if the answer is yes. The verdict tells how things
/// stood before that.
pub async fn answer(
    app: &App,
    actor: &Actor,
    product: &Product,
    question: &AccessQuestion<'_>,
    endpoint: Endpoint,
) -> Result<Verdict> {
    let now = app.clock.now();
    let seen = verdict::judge(app, &mut *app.db.read().await?, product, question, now).await?;
    // A no is judged again under the lock, since a double click can have used the code meanwhile.
    if seen.grounds.is_some() && endpoint.grounds_to_use(&seen).is_none() {
        return Ok(seen);
    }
    let mut work = UnitOfWork::on_product(app, &product.slug).await?;
    let locked = work.locked.product(&product.slug).ok_or(Error::UnknownProduct)?;
    let verdict = verdict::judge(app, &mut work.tx, locked, question, work.now).await?;
    if let Some(grounds) = endpoint.grounds_to_use(&verdict) {
        let id = match &verdict.entry {
            Some(entry) => {
                work.locked.track(vec![entry.clone()]);
                entry.id
            }
            None => add_entry_for(&mut work, &product.slug, &question.address).await?,
        };
        let hash = suppressions::hash(&app.keys, &question.address);
        gate::move_to_entry(&mut work.tx, &product.slug, &hash, id).await?;
        let_in(&mut work, actor, id, &verdict, grounds, endpoint.redeemed_by()).await?;
    } else if verdict.reason == Reason::CodeUnknown && question.is_verified {
        CODE_GUESSES.take(&mut work.tx, &app.keys, &question.address.mailbox(), work.now).await?;
    } else if verdict.reason == Reason::TooManyGuesses {
        app.count_hit(CODE_GUESSES.name);
    }
    work.commit().await?;
    Ok(verdict)
}

/// Adds an entry for an address that is not on the list, so that the person holds a seat, and can
/// be found and erased.
async fn add_entry_for(
    work: &mut UnitOfWork<'_>,
    product: &Slug,
    address: &EmailAddress,
) -> Result<Id> {
    let signup = Signup { answers: NO_ANSWERS.into(), ..Signup::default() };
    let join = Join::new(work.app, product, address, None);
    let mut enrolment = Enrolment::load(work, &[&join]).await?;
    let id = enrolment.create(work, &join, &signup);
    enrolment.finish(work).await?;
    work.save_entries().await?;
    Ok(id)
}

/// Uses up what the yes to this loaded entry rests on.
async fn let_in(
    work: &mut UnitOfWork<'_>,
    actor: &Actor,
    id: Id,
    verdict: &Verdict,
    grounds: Grounds,
    redeemed_by: Option<String>,
) -> db::Result<()> {
    let was_admitted = verdict.status() == Some(Status::Admitted);
    let mut deed = format!("Let in at the gate ({})", verdict.reason);
    match grounds {
        Grounds::EarlierYes => {}
        Grounds::OwnInvite(invite) => invites::use_up(work, invite, redeemed_by).await?,
        Grounds::Admitted => {
            // The person has an account, so they must not be sent a code that makes another.
            let invite = match verdict.own_invite.clone() {
                None => Invite::new(id, None, None).redeemed(redeemed_by, work.now),
                Some(accepted) if accepted.redeemed_by.as_deref() == Some(REDEEMED_ON_PAGE) => {
                    Invite { redeemed_by, ..accepted }
                }
                Some(redeemed) => redeemed,
            };
            db::access::invites::save(&mut work.tx, &[invite]).await?;
        }
        Grounds::UnlistedYes | Grounds::Launch => {
            make_admissible(work, id).await?;
            admit_with_used_invite(work, id, redeemed_by).await?;
        }
        Grounds::AnothersInvite(invite) => {
            deed = "Let in at the gate with another entry's invite".into();
            let brings_passes = invites::give_away(work, actor, invite).await?;
            make_admissible(work, id).await?;
            admit_with_used_invite(work, id, redeemed_by).await?;
            if brings_passes && !was_admitted {
                passes::give_on_admission(work, &[id], AdmittedAs::Members).await?;
            }
        }
        Grounds::Code(code) => {
            if was_admitted {
                code_use::spend(work, &[(id, code)]).await?;
            } else {
                make_admissible(work, id).await?;
                code_use::admit(work, &[(id, code)]).await?;
            }
            admit_with_used_invite(work, id, redeemed_by).await?;
        }
    }
    if verdict.reason != Reason::Launched {
        let spelling_hash = verdict.spelling_hash.as_deref();
        gate::add(&mut work.tx, id, verdict.reason, work.now, spelling_hash).await?;
    }
    work.record(actor, id, deed);
    Ok(())
}

/// Brings someone who has no open invite to a status from which they can be admitted.
async fn make_admissible(work: &mut UnitOfWork<'_>, id: Id) -> db::Result<()> {
    // An invite whose time has just run out still has to count towards its wave.
    invites::remind_or_expire_loaded(work, &[id]).await?;
    confirm::confirm_quietly(work, &[(id, &Confirmer::by(Way::Owner))]).await?;
    code_use::bring_back(work, id).await
}

/// Admits a loaded entry with an invite that is used already, so that it is never mailed a code.
async fn admit_with_used_invite(
    work: &mut UnitOfWork<'_>,
    id: Id,
    redeemed_by: Option<String>,
) -> db::Result<()> {
    invites::change_status(work, id, Step::Admit);
    code_claims::delete_for(&mut work.tx, &[id]).await?;
    let invite = Invite::new(id, None, None).redeemed(redeemed_by, work.now);
    db::access::invites::save(&mut work.tx, &[invite]).await
}
