//! Shows on every run that the checks can fail, by spoiling evidence that has passed them.

use anyhow::{Context, Result, ensure};

use super::*;
use crate::post::Mail;
use crate::site::Site;

/// `None` if the run has produced nothing of the kind to spoil.
type Spoil = fn(&mut Evidence) -> Option<()>;

const CASES: &[(&str, Check, Spoil)] = &[
    ("a request that hung", answers, |it| {
        it.tally.complaints.push("hung".into());
        Some(())
    }),
    ("a lost join", joins, |it| {
        let (email, _) = it.record.people.iter().find(|(_, it)| it.answered.is_some())?;
        it.entries.retain(|entry| entry.email != *email);
        Some(())
    }),
    ("a lost confirmation mail", joins, |it| lose_mail(it, Kind::Confirmation)),
    ("a friend too many on a ticket", tickets, |it| {
        it.tickets.values_mut().next().map(|ticket| ticket.friends += 1)
    }),
    ("turns in the wrong order", turns, |it| {
        let last = it.turns.len() as i64;
        it.turns.values_mut().for_each(|turn| *turn = last + 1 - *turn);
        Some(())
    }),
    ("a lost confirm", confirms, |it| {
        first(it, "confirmed").map(|it| it.status = "pending".into())
    }),
    ("a gap in the positions", positions, |it| first(it, "admitted")?.position.take().map(drop)),
    ("a credit too many", credits, |it| first(it, "confirmed").map(|it| it.referrals += 1)),
    ("a wrong rank", ranks, |it| {
        it.places.values_mut().find_map(|place| place.rank.as_mut()).map(|rank| *rank += 1)
    }),
    ("a lost invite mail", invites, |it| lose_mail(it, Kind::Invite)),
    ("a wave that nobody asked for", invites, |it| it.record.waves.pop().map(drop)),
    ("a code redeemed twice", redemptions, |it| {
        let person = it.record.people.values_mut().find(|it| !it.redemptions.is_empty());
        person.map(|person| person.redemptions.fill(200))
    }),
    ("a subscriber left out", broadcast, |it| {
        let subscriber = it.record.subscribers.first()?;
        it.mails.retain(|mail| mail.to != *subscriber);
        Some(())
    }),
    ("a second invite", repeats, |it| {
        let invite = first_mail(it, Kind::Invite)?;
        it.mails.push(Mail { message_id: "another".into(), ..invite });
        Some(())
    }),
    ("more repeats than were in flight", repeats, |it| {
        it.mails.extend(vec![first_mail(it, Kind::Broadcast)?; it.mails_in_doubt + 1]);
        Some(())
    }),
];

fn first<'a>(evidence: &'a mut Evidence, status: &str) -> Option<&'a mut Entry> {
    evidence.entries.iter_mut().find(|entry| entry.status == status)
}

fn first_mail(evidence: &Evidence, kind: Kind) -> Option<Mail> {
    evidence.mails.iter().find(|mail| mail.kind == kind).cloned()
}

fn lose_mail(evidence: &mut Evidence, kind: Kind) -> Option<()> {
    let lost = first_mail(evidence, kind)?;
    evidence.mails.retain(|mail| mail.message_id != lost.message_id);
    Some(())
}

/// Gives how many sabotages were noticed, which is all of them. The last spoils the database.
pub async fn all_is_noticed(evidence: &Evidence, site: &Site) -> Result<usize> {
    for (what, check, spoil) in CASES {
        let mut spoilt = evidence.clone();
        spoil(&mut spoilt).with_context(|| format!("the run was too thin to stage {what}"))?;
        ensure!(check(&spoilt).is_err(), "the checks do not notice {what}");
    }
    let sql = "UPDATE entries SET referrals = referrals + 1 WHERE position = 1";
    sqlx::query(sql).execute(&mut site.connect().await?).await?;
    let (is_content, _) = site.doctor().await?;
    ensure!(!is_content, "the doctor does not notice a credit too many");
    Ok(CASES.len() + 1)
}
