//! Credit for referrals: giving it, taking it back, and the rewards that it earns.

use super::{App, Result, Work};
use crate::db::credits::{self, Mailbox};
use crate::db::outbox::NewMail;
use crate::db::{self, labels};
use crate::domain::credit::{Credit, CreditState};
use crate::domain::entry::{Entry, Status};
use crate::domain::event::{Event, EventKind};
use crate::domain::id::Id;
use crate::domain::label::{Label, LabelKind};
use crate::domain::mail::MailKind;
use crate::domain::product::Slug;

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
    let flagged: Vec<_> = (new_credits.iter())
        .filter_map(|credit| {
            Some((work.lines.entry(credit.friend_id)?, Label::new(LabelKind::Flag, credit.flag?)))
        })
        .collect();
    labels::add(&mut work.tx, &flagged).await?;
    credits::insert(&mut work.tx, &new_credits).await?;
    credits::spend(&mut work.tx, &newly_spent, CreditState::MailboxCounted).await
}

/// Withdraws these friends' credits, or restores them. Ranks follow at once.
pub async fn set_withdrawn(
    app: &App,
    product: &Slug,
    friends: &[Id],
    withdrawn: bool,
) -> Result<()> {
    let (from, to, by) = match withdrawn {
        true => (CreditState::Counted, CreditState::Withdrawn, -1),
        false => (CreditState::Withdrawn, CreditState::Counted, 1),
    };
    let mut work = Work::on_product(app, product).await?;
    let referrers = credits::change_state(&mut work.tx, product, friends, from, to).await?;
    work.lines.load(&mut work.tx, &referrers).await?;
    for referrer in referrers {
        add_referrals(&mut work, referrer, by);
    }
    Ok(work.commit().await?)
}

/// Also mails each reward that is reached for the first time.
fn add_referrals(work: &mut Work<'_>, id: Id, by: i64) {
    let product = work.lines.entry(id).and_then(|entry| work.lines.product(&entry.product));
    let rewards = product.map(|product| product.settings.rewards.clone()).unwrap_or_default();
    let Some(referrer) = work.lines.change(id) else { return };
    referrer.referrals += by;
    for reward in rewards.iter().filter(|_| by > 0) {
        if (referrer.rewarded + 1..=referrer.referrals).contains(&reward.referrals) {
            referrer.rewarded = reward.referrals;
            work.mails.push(NewMail::to(id, MailKind::Reward).with_detail(&reward.title));
            work.events
                .push(Event::about(id, EventKind::RewardReached).with("reward", &*reward.title));
        }
    }
}
