//! "May this person have an account?" The owner's app asks for an address that it has verified.

use super::skipping;
use crate::actions::entries;
use crate::actions::launch::invites;
use crate::actions::signup::confirm;
use crate::actions::signup::enrol::Enrolment;
use crate::app::write_queue::{Join, Signup};
use crate::app::{Actor, App, Error, Result, UnitOfWork};
use crate::db::{self, codes, gate, suppressions};
use crate::domain::address::EmailAddress;
use crate::domain::code::{self, Code};
use crate::domain::entry::NO_ANSWERS;
use crate::domain::gate::Reason;
use crate::domain::id::Id;
use crate::domain::invite::{GATE, GATE_FOR_ANOTHER, Invite, InviteState};
use crate::domain::life::{Status, Step};
use crate::domain::product::Product;
use crate::limits::allowance::CODE_GUESSES;

/// A first yes uses up whatever it rests on, and is the answer for that address from then on.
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
    let (slug, hash) = (&product.slug, suppressions::hash(&app.keys, &address));
    if let Some((reason, _)) = gate::get(&mut *app.db.read().await?, slug, &hash).await? {
        return Ok(reason);
    }
    let mut work = UnitOfWork::on_product(app, slug).await?;
    if let Some((reason, _)) = gate::get(&mut work.tx, slug, &hash).await? {
        return Ok(reason);
    }
    let has_launched = work.locked.product(slug).ok_or(Error::UnknownProduct)?.settings.launched;
    let signup = Signup { answers: NO_ANSWERS.into(), ..Signup::default() };
    let join = Join {
        product: slug.clone(),
        address,
        solved: None,
        earlier_joins: 0,
        signup: Some(signup),
    };
    let enrolment = Enrolment::load(&mut work, &[&join]).await?;
    let mut visit = Visit { id: enrolment.entry_of(&join), work, actor, join: &join, enrolment };
    let reason = visit.judge(has_launched, code.filter(|code| !code.trim().is_empty())).await?;
    let Visit { mut work, id, .. } = visit;
    if reason.allows() {
        gate::add(&mut work.tx, slug, &hash, reason, work.now).await?;
        id.into_iter()
            .for_each(|id| work.record(actor, id, format!("Let in at the gate ({reason})")));
    }
    work.commit().await?;
    Ok(reason)
}

/// One question, under its product's lock.
struct Visit<'a> {
    work: UnitOfWork<'a>,
    actor: &'a Actor,
    join: &'a Join,
    enrolment: Enrolment<'a>,
    /// The address's entry.
    id: Option<Id>,
}

impl Visit<'_> {
    fn status(&self) -> Option<Status> {
        Some(self.work.locked.entry(self.id?)?.status())
    }

    /// What they have by themselves goes first, so that no code is spent without need.
    async fn judge(&mut self, has_launched: bool, code: Option<&str>) -> Result<Reason> {
        let (status, now) = (self.status(), self.work.now);
        let own = db::invites::of_entries(&mut self.work.tx, self.id.as_slice())
            .await?
            .into_values()
            .next();
        if let Some(invite) = own.clone().filter(|invite| invite.state_at(now) == InviteState::Open)
        {
            let way_in =
                codes::ways_in(&mut self.work.tx, &[invite.entry_id]).await?.into_values().next();
            invites::use_up(&mut self.work, invite, Some(GATE.into())).await?;
            return Ok(way_in.map_or(Reason::Invite, |it| by_code(it.host_id)));
        }
        let is_given_away =
            own.as_ref().is_some_and(|it| it.redeemed_by.as_deref() == Some(GATE_FOR_ANOTHER));
        if status == Some(Status::Admitted) && !is_given_away {
            return Ok(Reason::Admitted);
        }
        if has_launched {
            if let Some(id) = self.id.filter(|_| status.is_some_and(|it| it.allows(Step::Admit))) {
                invites::use_up(&mut self.work, Invite::new(id, None, None), Some(GATE.into()))
                    .await?;
            }
            return Ok(Reason::Launched);
        }
        let without_code = match status {
            Some(Status::Rejected) => return Ok(Reason::Rejected),
            Some(Status::Admitted) => Reason::CodeUsed,
            Some(Status::Confirmed) => Reason::Waiting,
            Some(Status::Invited | Status::Expired) => Reason::InviteExpired,
            Some(Status::Pending | Status::Left | Status::Erased) | None => Reason::NotInvited,
        };
        let reason = match code {
            Some(text) => self.try_code(text).await?,
            None => without_code,
        };
        if reason.allows() {
            return Ok(reason);
        }
        // They have joined through a code's link, and the app has done what confirming would.
        match skipping::settle_claims(&mut self.work, self.id.as_slice()).await?.pop() {
            Some((_, code)) => self.admit_with(code).await,
            None => Ok(reason),
        }
    }

    async fn try_code(&mut self, text: &str) -> Result<Reason> {
        let (work, guesser) = (&mut self.work, self.join.address.mailbox());
        if !CODE_GUESSES.wait(&mut work.tx, &work.app.keys, &guesser, work.now).await?.is_zero() {
            work.app.count_hit(CODE_GUESSES.name);
            return Ok(Reason::TooManyGuesses);
        }
        if let Some(code) =
            codes::find(&mut work.tx, &self.join.product, &code::key_of(text)).await?
        {
            return match code.refusal(work.now) {
                Some(refusal) => Ok(refusal.into()),
                None => self.admit_with(code).await,
            };
        }
        let holder = match text.parse() {
            Ok(code) => db::invites::holder_of(&mut work.tx, &code).await?,
            Err(_) => None,
        };
        work.locked.load(&mut work.tx, holder.as_slice()).await?;
        // One of another product is not loaded.
        let holder = holder.filter(|id| work.locked.entry(*id).is_some());
        let Some(invite) =
            db::invites::of_entries(&mut work.tx, holder.as_slice()).await?.into_values().next()
        else {
            CODE_GUESSES.take(&mut work.tx, &work.app.keys, &guesser, work.now).await?;
            return Ok(Reason::CodeUnknown);
        };
        Ok(match invite.state_at(work.now) {
            InviteState::Open => {
                work.record(
                    self.actor,
                    invite.entry_id,
                    "Another address used the invite at the gate",
                );
                invites::use_up(work, invite, Some(GATE_FOR_ANOTHER.into())).await?;
                Reason::Invite
            }
            InviteState::Redeemed => Reason::CodeUsed,
            InviteState::Expired => Reason::InviteExpired,
        })
    }

    /// Puts a stranger on the list first, so that they hold a seat, and can be found and erased.
    async fn admit_with(&mut self, code: Code) -> Result<Reason> {
        let Self { work, join, enrolment, .. } = self;
        if enrolment.is_blocked(&join.address) {
            return Ok(Reason::DomainBlocked);
        }
        let id = match (self.id, &join.signup) {
            (Some(id), _) => id,
            (None, signup) => {
                let id = enrolment.create(work, join, signup.as_ref().ok_or(Error::NotFound)?);
                let has_opted_out =
                    entries::has_opted_out(work, &join.product, &join.address).await?;
                work.locked.change_standing(id).ok_or(Error::NotFound)?.unsubscribed_at =
                    has_opted_out.then_some(work.now);
                work.save_entries().await?;
                id
            }
        };
        self.id = Some(id);
        let reason = by_code(code.host_id);
        if work.locked.entry(id).is_some_and(|entry| entry.status() == Status::Admitted) {
            // Their invite went to another address. An entry spends only one code.
            if !codes::ways_in(&mut work.tx, &[id]).await?.is_empty() {
                return Ok(Reason::CodeUsed);
            }
            skipping::spend(work, &[(id, code)]).await?;
            return Ok(reason);
        }
        confirm::confirm_quietly(work, &[id]).await?;
        skipping::admit(work, &[(id, code)]).await?;
        db::invites::save(
            &mut work.tx,
            &[Invite::new(id, None, None).redeemed(Some(GATE.into()), work.now)],
        )
        .await?;
        Ok(reason)
    }
}

fn by_code(host_id: Option<Id>) -> Reason {
    if host_id.is_some() { Reason::Pass } else { Reason::Code }
}
