//! Credit for referrals: giving it, taking it back, and the rewards that it earns.

use std::collections::BTreeMap;

use super::{Actor, App, Error, Result, Work};
use crate::db::credits::{self, Mailbox};
use crate::db::lines::Lines;
use crate::db::outbox::NewMail;
use crate::db::{self, labels};
use crate::domain::credit::{Credit, CreditState};
use crate::domain::entry::{Entry, Status};
use crate::domain::event::{Event, EventKind};
use crate::domain::id::Id;
use crate::domain::label::{Label, LabelKind};
use crate::domain::mail::MailKind;
use crate::domain::product::Slug;

const CREDITS_PER_STEP: i64 = 500;

/// `None` once the entry is erased.
pub(super) fn mailbox(app: &App, entry: &Entry) -> Option<Mailbox> {
    Some((entry.product.clone(), app.keys.hash("mailbox", &entry.address()?.mailbox())))
}

/// Records a credit, counted or not, for each of these just-confirmed entries that was referred.
pub(super) async fn award(work: &mut Work<'_>, confirmed: &[Id]) -> db::Result<()> {
    let referred: Vec<(Id, Id, Mailbox)> =
        (confirmed.iter().filter_map(|id| work.lines.entry(*id)))
            .filter_map(|friend| Some((friend.id, friend.referred_by?, mailbox(work.app, friend)?)))
            .collect();
    let (friends, referrers, mailboxes): (Vec<_>, Vec<_>, Vec<_>) =
        referred.iter().cloned().collect();
    work.lines.load(&mut work.tx, &referrers).await?;
    let mut spent = credits::spent_among(&mut work.tx, &mailboxes).await?;
    let flags = credits::flags(&mut work.tx, &friends).await?;

    let (mut new_credits, mut newly_spent) = (Vec::new(), Vec::new());
    for (friend_id, referrer_id, friend_mailbox) in referred {
        let product = friend_mailbox.0.clone();
        let Some((referrer, line)) =
            work.lines.entry(referrer_id).zip(work.lines.product(&product))
        else {
            continue;
        };
        let state = if !line.settings.referrals {
            CreditState::ReferralsOff
        } else if matches!(referrer.status, Status::Left | Status::Erased) {
            CreditState::ReferrerAway
        } else if mailbox(work.app, referrer).as_ref() == Some(&friend_mailbox) {
            CreditState::OwnMailbox
        } else {
            spent.get(&friend_mailbox).copied().unwrap_or(CreditState::Counted)
        };
        let counted = state == CreditState::Counted;
        if counted {
            spent.insert(friend_mailbox.clone(), CreditState::MailboxCounted);
            newly_spent.push(friend_mailbox);
            work.events.push(
                Event::about(referrer_id, EventKind::ReferralCredited)
                    .with("friend_id", friend_id.to_string()),
            );
            add_referrals(work, referrer_id, 1);
        }
        let flag = flags.get(&friend_id).copied().filter(|_| counted);
        new_credits.push(Credit {
            friend_id,
            referrer_id,
            product,
            state,
            flag,
            created_at: work.now,
        });
    }
    labels::add(&mut work.tx, &flag_labels(&work.lines, &new_credits)).await?;
    credits::insert(&mut work.tx, &new_credits).await?;
    credits::spend(&mut work.tx, &newly_spent, CreditState::MailboxCounted).await
}

/// What the owner decides about a credit.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    strum::Display,
    strum::VariantArray,
    serde::Deserialize,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    /// It goes on counting, and is no longer flagged.
    Accept,
    Withdraw,
    /// Undoes a withdrawal. A flagged credit then awaits review again.
    Restore,
}

impl Verdict {
    fn applies_to(self) -> CreditState {
        if self == Self::Restore { CreditState::Withdrawn } else { CreditState::Counted }
    }

    pub fn past_tense(self) -> &'static str {
        match self {
            Self::Accept => "Accepted",
            Self::Withdraw => "Withdrew",
            Self::Restore => "Restored",
        }
    }
}

/// Decides these friends' credits, and gives how many changed. Ranks follow at once.
pub async fn review(
    app: &App,
    actor: &Actor,
    product: &Slug,
    friends: &[Id],
    verdict: Verdict,
) -> Result<usize> {
    let mut work = Work::on_product(app, product).await?;
    work.lines.product(product).ok_or(Error::NotFound)?;
    let mut decided = credits::for_friends(&mut work.tx, friends).await?;
    decided.retain(|credit| {
        credit.product == *product
            && credit.state == verdict.applies_to()
            && (verdict != Verdict::Accept || credit.flag.is_some())
    });
    let (friends, referrers): (Vec<_>, Vec<_>) =
        decided.iter().map(|credit| (credit.friend_id, credit.referrer_id)).unzip();
    work.lines.load(&mut work.tx, &[&friends[..], &referrers].concat()).await?;

    let flags = flag_labels(&work.lines, &decided);
    if verdict == Verdict::Restore {
        labels::add(&mut work.tx, &flags).await?;
    } else {
        let flags: Vec<_> = flags.into_iter().map(|(entry, label)| (entry.id, label)).collect();
        labels::remove(&mut work.tx, &flags).await?;
    }
    let by = match verdict {
        Verdict::Accept => {
            credits::clear_flags(&mut work.tx, &friends).await?;
            0
        }
        Verdict::Withdraw => {
            credits::set_state(&mut work.tx, &friends, CreditState::Withdrawn).await?;
            -1
        }
        Verdict::Restore => {
            credits::set_state(&mut work.tx, &friends, CreditState::Counted).await?;
            1
        }
    };

    let mut counts = BTreeMap::<Id, i64>::new();
    referrers.into_iter().for_each(|referrer| *counts.entry(referrer).or_default() += 1);
    for (referrer, count) in counts {
        add_referrals(&mut work, referrer, by * count);
        let deed = format!("{} {count} of an entry's referrals", verdict.past_tense());
        work.record(actor, referrer, deed);
    }
    work.commit().await?;
    Ok(decided.len())
}

/// Decides all of one referrer's flagged credits, in short transactions.
pub async fn review_flagged(
    app: &App,
    actor: &Actor,
    product: &Slug,
    referrer: Id,
    verdict: Verdict,
) -> Result<usize> {
    let mut total = 0;
    loop {
        let (mut conn, state) = (app.db.read().await?, verdict.applies_to());
        let flagged =
            credits::flagged(&mut conn, product, referrer, state, CREDITS_PER_STEP).await?;
        drop(conn);
        let friends: Vec<_> = flagged.iter().map(|friend| friend.credit.friend_id).collect();
        total += review(app, actor, product, &friends, verdict).await?;
        if friends.len() < CREDITS_PER_STEP as usize {
            return Ok(total);
        }
    }
}

/// The labels that let the owner filter by these credits' flags.
fn flag_labels<'a>(lines: &'a Lines, credits: &[Credit]) -> Vec<(&'a Entry, Label)> {
    let label = |credit: &Credit| {
        let friend = lines.entry(credit.friend_id).filter(|entry| entry.status != Status::Erased);
        Some((friend?, Label::new(LabelKind::Flag, credit.flag?)))
    };
    credits.iter().filter_map(label).collect()
}

/// Also mails each reward that is reached for the first time.
fn add_referrals(work: &mut Work<'_>, id: Id, by: i64) {
    let product = work.lines.entry(id).and_then(|entry| work.lines.product(&entry.product));
    let rewards = product.map(|product| product.settings.rewards.clone()).unwrap_or_default();
    let Some(referrer) = work.lines.change(id) else { return };
    referrer.referrals += by;
    let referrer_is_known = referrer.status != Status::Erased;
    for reward in rewards.iter().filter(|_| by > 0 && referrer_is_known) {
        if (referrer.rewarded + 1..=referrer.referrals).contains(&reward.referrals) {
            referrer.rewarded = reward.referrals;
            work.mails.push(NewMail::to(id, MailKind::Reward).with_detail(&reward.title));
            work.events
                .push(Event::about(id, EventKind::RewardReached).with("reward", &*reward.title));
        }
    }
}
