//! Credit for referrals: giving it, and the rewards that it earns.

use crate::app::{App, UnitOfWork};
use crate::db::credits::{self, Mailbox};
use crate::db::locked_entries::LockedEntries;
use crate::db::outbox::NewMail;
use crate::db::{self, labels};
use crate::domain::credit::{Credit, CreditState};
use crate::domain::entry::Entry;
use crate::domain::event::{Event, EventKind};
use crate::domain::id::Id;
use crate::domain::label::{Label, LabelKind};
use crate::domain::life::Status;
use crate::domain::mail_kind::MailKind;

/// `None` once the entry is erased.
pub(crate) fn mailbox(app: &App, entry: &Entry) -> Option<Mailbox> {
    Some((entry.product.clone(), app.keys.hash("mailbox", &entry.address()?.mailbox())))
}

/// Whether mails and webhooks tell of a credit and its rewards. An import is silent.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Telling {
    Aloud,
    Silent,
}

/// Records a credit, counted or not, for each of these just-confirmed entries that was referred.
pub(crate) async fn award(
    work: &mut UnitOfWork<'_>,
    confirmed: &[Id],
    telling: Telling,
) -> db::Result<()> {
    let referred: Vec<(Id, Id, Mailbox)> =
        (confirmed.iter().filter_map(|id| work.locked.entry(*id)))
            .filter_map(|friend| Some((friend.id, friend.referred_by?, mailbox(work.app, friend)?)))
            .collect();
    let (friends, referrers, mailboxes): (Vec<_>, Vec<_>, Vec<_>) =
        referred.iter().cloned().collect();
    work.locked.load(&mut work.tx, &referrers).await?;
    let mut spent = credits::spent_among(&mut work.tx, &mailboxes).await?;
    let flags = credits::flags(&mut work.tx, &friends).await?;

    let (mut new_credits, mut newly_spent) = (Vec::new(), Vec::new());
    for (friend_id, referrer_id, friend_mailbox) in referred {
        let product = friend_mailbox.0.clone();
        let Some((referrer, line)) =
            work.locked.entry(referrer_id).zip(work.locked.product(&product))
        else {
            continue;
        };
        let state = if !line.settings.referrals {
            CreditState::ReferralsOff
        } else if matches!(referrer.status(), Status::Left | Status::Erased) {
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
            if telling == Telling::Aloud {
                let credited = Event::about(referrer_id, EventKind::ReferralCredited);
                work.announce(credited.with("friend_id", friend_id.to_string()));
            }
            add_referrals(work, referrer_id, 1, telling);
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
    labels::add(&mut work.tx, &flag_labels(&work.locked, &new_credits)).await?;
    credits::insert(&mut work.tx, &new_credits).await?;
    credits::spend(&mut work.tx, &newly_spent, CreditState::MailboxCounted).await
}

/// The labels that let the owner filter by these credits' flags.
pub(super) fn flag_labels<'a>(
    locked: &'a LockedEntries,
    credits: &[Credit],
) -> Vec<(&'a Entry, Label)> {
    let label = |credit: &Credit| {
        let friend =
            locked.entry(credit.friend_id).filter(|entry| entry.status() != Status::Erased);
        Some((friend?, Label::new(LabelKind::Flag, credit.flag?)))
    };
    credits.iter().filter_map(label).collect()
}

/// Also mails each reward that is reached for the first time.
pub(super) fn add_referrals(work: &mut UnitOfWork<'_>, id: Id, by: i64, telling: Telling) {
    let product = work.locked.entry(id).and_then(|entry| work.locked.product(&entry.product));
    let mut rewards = product.map(|product| product.settings.rewards.clone()).unwrap_or_default();
    let Some(referrer) = work.locked.change_standing(id) else { return };
    referrer.referrals += by;
    if by <= 0 || referrer.status() == Status::Erased {
        return;
    }
    rewards
        .retain(|reward| (referrer.rewarded + 1..=referrer.referrals).contains(&reward.referrals));
    referrer.rewarded = rewards.last().map_or(referrer.rewarded, |highest| highest.referrals);
    for reward in rewards.iter().filter(|_| telling == Telling::Aloud) {
        work.queue_mail(NewMail::to(id, MailKind::Reward).with_detail(&reward.title));
        work.announce(Event::about(id, EventKind::RewardReached).with("reward", &*reward.title));
    }
}
