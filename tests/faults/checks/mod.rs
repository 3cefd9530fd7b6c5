//! What must be true afterwards. Counts and ranks are worked out afresh from the crowd's record.

pub mod sabotage;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};

use crate::calm::SEATS;
use crate::evidence::{Entry, Evidence};
use crate::post::{DEAD_DOMAIN, Kind};

pub type Check = fn(&Evidence) -> Result<()>;

const ALL: [Check; 12] = [
    answers,
    joins,
    tickets,
    turns,
    confirms,
    positions,
    credits,
    ranks,
    invites,
    redemptions,
    broadcast,
    repeats,
];

pub fn all(evidence: &Evidence) -> Result<()> {
    let failures = ALL.iter().filter_map(|check| check(evidence).err());
    let failures: Vec<_> = failures.map(|failure| failure.to_string()).collect();
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

impl Evidence {
    /// The addresses that got this kind of mail.
    pub fn got(&self, kind: Kind) -> BTreeSet<&str> {
        self.mails.iter().filter(|mail| mail.kind == kind).map(|mail| &*mail.to).collect()
    }

    /// Copies after the first.
    pub fn repeats(&self) -> usize {
        let causes = BTreeSet::from_iter(self.mails.iter().map(|mail| (&mail.to, mail.kind)));
        self.mails.len() - causes.len()
    }

    /// By address, how many confirmed after joining through the link of that person, who has too.
    pub fn credits_earned(&self) -> BTreeMap<&str, i64> {
        let friends = self.record.people.values().filter(|person| person.has_confirmed());
        let mut credits = BTreeMap::new();
        for referrer in friends
            .filter_map(|friend| friend.referrer.as_deref())
            .filter(|it| self.record.people[*it].has_confirmed())
        {
            *credits.entry(referrer).or_default() += 1;
        }
        credits
    }

    fn entries_by_address(&self) -> BTreeMap<&str, &Entry> {
        self.entries.iter().map(|entry| (&*entry.email, entry)).collect()
    }

    fn with_status(&self, statuses: &[&str]) -> BTreeSet<&str> {
        let entries = self.entries.iter().filter(|entry| statuses.contains(&&*entry.status));
        entries.map(|entry| &*entry.email).collect()
    }

    fn confirmed(&self) -> BTreeSet<&str> {
        let people = self.record.people.iter().filter(|(_, person)| person.has_confirmed());
        people.map(|(email, _)| &**email).collect()
    }
}

fn same(what: &str, left: &BTreeSet<&str>, right: &BTreeSet<&str>) -> Result<()> {
    let odd: Vec<_> = left.symmetric_difference(right).take(5).collect();
    ensure!(odd.is_empty(), "{what} differ, as in {odd:?}");
    Ok(())
}

fn answers(evidence: &Evidence) -> Result<()> {
    let complaints = &evidence.tally.complaints;
    let first = &complaints[..complaints.len().min(5)];
    ensure!(first.is_empty(), "{} answers were wrong, such as {first:#?}", complaints.len());
    Ok(())
}

fn joins(evidence: &Evidence) -> Result<()> {
    let (entries, mailed) = (evidence.entries_by_address(), evidence.got(Kind::Confirmation));
    ensure!(entries.len() == evidence.entries.len(), "an address has two entries");
    for (email, person) in &evidence.record.people {
        ensure!(person.answered.is_none() || entries.contains_key(&**email), "{email} is lost");
    }
    // A join whose answer was lost may exist, but then with its mail like any other.
    for email in entries.keys() {
        ensure!(evidence.record.people.contains_key(*email), "{email} never joined");
        let excuse = evidence.excuses.get(*email);
        let bounced = email.ends_with(DEAD_DOMAIN) && excuse.is_some_and(|it| it.contains("550"));
        ensure!(mailed.contains(email) || bounced, "{email} was not mailed; reason: {excuse:?}");
    }
    Ok(())
}

fn tickets(evidence: &Evidence) -> Result<()> {
    let (people, entries) = (&evidence.record.people, evidence.entries_by_address());
    let mut friends = BTreeMap::<_, usize>::new();
    for (_, person) in people.iter().filter(|(email, _)| entries.contains_key(email.as_str())) {
        *friends.entry(person.came_through.as_deref()).or_default() += 1;
    }
    for (email, told) in people.iter().filter_map(|(email, it)| Some((email, it.ticket.as_ref()?)))
    {
        let shown = evidence.tickets.get(email).map(|shown| (shown.number, shown.friends));
        let right = (told.number, friends.get(&Some(told.code())).copied().unwrap_or(0));
        ensure!(
            shown == Some(right),
            "{email}'s ticket has number and friends {shown:?}, not {right:?}"
        );
    }
    Ok(())
}

/// Whoever had been answered before someone else arrived has an earlier turn, whenever they confirmed.
fn turns(evidence: &Evidence) -> Result<()> {
    let mut line = Vec::from_iter(&evidence.turns);
    line.sort_by_key(|(_, turn)| **turn);
    let (mut latest_arrival, mut turn_before) = (0, None);
    for (email, turn) in line {
        // A join that is sent again takes a second turn, and so leaves a gap.
        ensure!(turn_before.replace(turn) != Some(turn), "turn {turn} was given twice");
        let Some(person) = evidence.record.people.get(email) else { continue };
        ensure!(
            person.answered.is_none_or(|it| it >= latest_arrival),
            "{email} has lost their turn"
        );
        latest_arrival = latest_arrival.max(person.arrived);
    }
    Ok(())
}

fn confirms(evidence: &Evidence) -> Result<()> {
    let confirmed = evidence.confirmed();
    let in_line = evidence.with_status(&["confirmed", "invited", "admitted"]);
    same("those who confirmed and those with a place", &confirmed, &in_line)?;
    same("those who confirmed and those welcomed", &confirmed, &evidence.got(Kind::Welcome))
}

fn positions(evidence: &Evidence) -> Result<()> {
    let mut positions: Vec<_> = evidence.entries.iter().filter_map(|it| it.position).collect();
    positions.sort_unstable();
    for (expected, position) in (1..).zip(positions) {
        ensure!(position == expected, "position {position} stands where {expected} should");
    }
    for Entry { email, position, .. } in &evidence.entries {
        let told = evidence.record.people.get(email).and_then(|person| person.position);
        ensure!(*position == told, "{email} was told {told:?}, and has position {position:?}");
    }
    Ok(())
}

fn credits(evidence: &Evidence) -> Result<()> {
    let (earned, entries) = (evidence.credits_earned(), evidence.entries_by_address());
    for Entry { email, referrals, referred_by, .. } in &evidence.entries {
        let earned = earned.get(&**email).copied().unwrap_or(0);
        ensure!(*referrals == earned, "{email} has {referrals} credits, and earned {earned}");
        let referrer = evidence.record.people.get(email).and_then(|it| it.referrer.as_deref());
        let referrer = referrer.and_then(|email| entries.get(email)).map(|entry| &entry.id);
        ensure!(referred_by.as_ref() == referrer, "{email} has the wrong referrer");
    }
    Ok(())
}

fn ranks(evidence: &Evidence) -> Result<()> {
    let (earned, waiting) = (evidence.credits_earned(), evidence.with_status(&["confirmed"]));
    let mut line: Vec<_> = evidence.places.iter().collect();
    // On equal scores, whoever has moved further goes first.
    line.sort_by_key(|(email, _)| {
        let gained = evidence.record.boost * earned.get(email.as_str()).unwrap_or(&0);
        (evidence.turns[*email] - gained, Reverse(gained))
    });
    let mut next = 1..;
    for (email, place) in line {
        let rank = waiting.contains(email.as_str()).then(|| next.next()).flatten();
        let (shown, counted) = ((place.rank, place.waiting), (rank, waiting.len()));
        ensure!(shown == counted, "{email} sees rank and length {shown:?}, not {counted:?}");
    }
    Ok(())
}

fn invites(evidence: &Evidence) -> Result<()> {
    let invited = evidence.with_status(&["invited", "admitted"]);
    same("those invited and those told so", &invited, &evidence.got(Kind::Invite))?;
    let mut stored = BTreeMap::from_iter(evidence.waves.iter().map(|it| (&it.id, it.invited)));
    let total: i64 = stored.values().sum();
    ensure!(total == invited.len() as i64, "{total} invites went to {} people", invited.len());
    for wave in &evidence.record.waves {
        let count = stored.remove(&wave.id).with_context(|| format!("wave {} is lost", wave.id))?;
        // A wave that takes long is answered before it ends.
        let fits = (wave.invited..=wave.size).contains(&count);
        ensure!(fits, "a wave of {} said {}, and invited {count}", wave.size, wave.invited);
    }
    let others = Vec::from_iter(stored.into_values());
    ensure!(others == [SEATS as i64], "in place of the autopilot's one wave there are {others:?}");
    Ok(())
}

fn redemptions(evidence: &Evidence) -> Result<()> {
    let mut redeemed = BTreeSet::new();
    for (email, person) in &evidence.record.people {
        match person.redemptions[..] {
            [] => {}
            [200, 409] | [409, 200] => drop(redeemed.insert(email.as_str())),
            _ => anyhow::bail!("two tries of {email}'s code got {:?}", person.redemptions),
        }
    }
    same("those who redeemed and those admitted", &redeemed, &evidence.with_status(&["admitted"]))
}

fn broadcast(evidence: &Evidence) -> Result<()> {
    let (got, confirmed) = (evidence.got(Kind::Broadcast), evidence.confirmed());
    for email in &evidence.record.subscribers {
        ensure!(got.contains(email.as_str()), "{email} did not get the broadcast");
    }
    ensure!(got.is_subset(&confirmed), "the broadcast went to someone who never confirmed");
    Ok(())
}

/// Nobody has cause for two mails of a kind, so this also finds a second invite or broadcast.
fn repeats(evidence: &Evidence) -> Result<()> {
    let mut firsts = BTreeMap::new();
    for mail in &evidence.mails {
        let (to, kind) = (&mail.to, mail.kind);
        ensure!(kind != Kind::Other, "{to} got a mail that nothing called for");
        let first = firsts.entry((to, kind)).or_insert(mail);
        ensure!(first.message_id == mail.message_id, "{to} got two different {kind:?} mails");
        ensure!(first.content == mail.content, "the copies of {to}'s {kind:?} mail differ");
    }
    let (repeats, most) = (evidence.repeats(), evidence.mails_in_doubt);
    ensure!(repeats <= most, "{repeats} mails came again, of at most {most} in flight");
    Ok(())
}
