//! All that has happened to one person, from several tables, in one order.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::Console;
use crate::line::confirming::way_in_words;
use crate::referrals::credits;
use crate::text::who;
use actions::line::entries::EntryDetails;
use clock::{SECOND, Time};
use db::campaigns::{broadcasts, sequences};
use db::mail::outbox::Mail;
use db::referrals::credits::Referral;
use db::referrals::grants;
use db::team::audit::Record;
use domain::access::invite::InviteState;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::mail::MailState;
use domain::referrals::credit::{Credit, CreditState};
use icondata_bs as icons;
use icondata_core::Icon;

pub struct Event {
    pub at: Time,
    pub icon: Icon,
    pub title: String,
    /// Another person, who is named after the title.
    pub person: Option<(Id, String)>,
    /// The words of each tag, and its class.
    pub tags: Vec<(String, String)>,
    pub detail: String,
    /// The member or the key that did it.
    pub actor: Option<String>,
    pub note: Option<String>,
    /// A friend's credit, which the team can decide on.
    pub credit: Option<Credit>,
}

impl Event {
    fn new(at: Time, icon: Icon, title: impl Into<String>) -> Self {
        Self {
            at,
            icon,
            title: title.into(),
            person: None,
            tags: Vec::new(),
            detail: String::new(),
            actor: None,
            note: None,
            credit: None,
        }
    }
}

/// A person's events, the newest first, with one page of their friends.
pub async fn whole(
    console: &Console,
    details: &EntryDetails,
    friends: &[&Referral],
) -> db::Result<Vec<Event>> {
    let mut records = Vec::from_iter(&details.history);
    let mut events = own_steps(details, &mut records);
    for note in &details.notes {
        let at = note.id.made_at();
        take_actor(&mut records, &["Added a note to an entry"], at);
        events.push(Event {
            actor: Some(note.author.clone()),
            note: Some(note.text.clone()),
            ..Event::new(at, icons::BsChatLeftText, "Note")
        });
    }
    events.extend(records.into_iter().map(of_record));
    events.extend(friends.iter().rev().map(|friend| of_friend(friend)));
    events.extend(rewards(console, details).await?);
    events.extend(of_invite(console, details));
    let subjects = subjects(console, &details.mails).await?;
    events.extend(details.mails.iter().map(|mail| of_mail(console, mail, &subjects)));
    // Of the events of one moment, those that were added later are the consequences.
    events.reverse();
    events.sort_by_key(|event| Reverse(event.at));
    Ok(events)
}

/// Joining, confirming, and what else the person's own row has a time for.
fn own_steps(details: &EntryDetails, records: &mut Vec<&Record>) -> Vec<Event> {
    let Entry { created_at, person, standing, .. } = &details.entry;
    let mut joined = Event {
        actor: take_actor(records, &["Added an entry", "Joined an entry"], *created_at),
        detail: person.joined_by.map_or("", |way| way.in_words()).into(),
        ..Event::new(*created_at, icons::BsPersonPlus, "Joined")
    };
    if let Some(referrer) = &details.referrer {
        joined.title = "Joined, referred by".into();
        joined.person = Some((referrer.id, who(&referrer.person.email).into()));
    }
    let mut events = vec![joined];
    if let Some(at) = standing.confirmed_at {
        events.push(Event {
            actor: take_actor(records, &["Confirmed an entry"], at),
            detail: standing.confirmed_by.as_ref().map_or("", way_in_words).into(),
            ..Event::new(at, icons::BsCheckLg, "Confirmed")
        });
    }
    if let Some(at) = standing.unsubscribed_at {
        let actor = take_actor(records, &["Unsubscribed an entry"], at);
        events.push(Event { actor, ..Event::new(at, icons::BsBellSlash, "Unsubscribed") });
    }
    let came_back = "Came back, at the end of the line";
    events.extend(standing.came_back_at.map(|at| Event::new(at, icons::BsArrowRepeat, came_back)));
    events
        .extend(standing.withdrew_at.map(|at| Event::new(at, icons::BsBoxArrowRight, "Withdrew")));
    events
}

/// Takes out the audit log's record of an event that is shown anyway, and gives who did it.
fn take_actor(records: &mut Vec<&Record>, deeds: &[&str], at: Time) -> Option<String> {
    let index = records.iter().position(|record| {
        let made_at = record.id.made_at();
        deeds.contains(&record.deed.as_str())
            && made_at.since(at).max(at.since(made_at)) <= 2 * SECOND
    })?;
    Some(records.remove(index).actor.clone())
}

/// The audit log says "an entry", since it never names anyone.
fn of_record(record: &Record) -> Event {
    let title = record.deed.replace("an entry's", "their").replace("an entry", "them");
    let title = title.replace(" its link", " their link");
    let event = Event::new(record.id.made_at(), icons::BsPencil, title);
    Event { actor: Some(record.actor.clone()), ..event }
}

pub fn of_friend(friend: &Referral) -> Event {
    let credit = &friend.credit;
    Event {
        person: Some((credit.friend_id, who(&friend.friend_email).into())),
        tags: Vec::from_iter(credit.flag.map(|flag| (credits::reason(&flag).into(), "bad".into()))),
        detail: credit_in_words(&credit.state).into(),
        credit: Some(credit.clone()),
        ..Event::new(credit.created_at, icons::BsPeople, "Referred")
    }
}

pub fn credit_in_words(state: &CreditState) -> &'static str {
    match state {
        CreditState::Counted => "Counted",
        CreditState::Waiting => "Waits for the referrer to confirm",
        CreditState::InReview => "Counts once you accept it",
        CreditState::Withdrawn => "Withdrawn",
        CreditState::OwnMailbox => "Not counted: the referrer's own mailbox",
        CreditState::MailboxCounted => "Not counted: this mailbox has counted before",
        CreditState::Rejoined => "Not counted: had been on the list before",
        CreditState::ReferrerAway => "Not counted: the referrer had left",
        CreditState::ReferralsOff => "Not counted: referrals were off",
    }
}

async fn rewards(console: &Console, details: &EntryDetails) -> db::Result<Vec<Event>> {
    if details.rewards.is_empty() {
        return Ok(Vec::new());
    }
    let granted = grants::of_entries(&mut *console.read().await?, &[details.entry.id]).await?;
    let mut events = Vec::new();
    for earned in &details.rewards {
        let Some(grant) = granted.iter().find(|it| it.reward_id == earned.reward_id) else {
            continue;
        };
        let mut detail = String::from(earned.state.map_or("", |state| state.in_words()));
        // A coupon is worth something, which is more than a viewer may take.
        if let Some(code) = earned.code.as_ref().filter(|_| console.may_change()) {
            detail = format!("{detail}: {code}");
        }
        let title = format!("Earned {}", earned.title);
        events.push(Event { detail, ..Event::new(grant.granted.made_at(), icons::BsGift, title) });
    }
    Ok(events)
}

fn of_invite(console: &Console, details: &EntryDetails) -> Vec<Event> {
    let Some(invite) = &details.invite else { return Vec::new() };
    // The invite's mail is an event of its own for as long as the outbox keeps it.
    let has_mail = details.mails.iter().any(|mail| mail.kind.carries_invite());
    let has_expired = invite.state_at(console.app.clock.now()) == InviteState::Expired;
    let used =
        if invite.is_given_away() { "Someone else used their invite" } else { "Used their invite" };
    let steps = [
        (invite.sent_at.filter(|_| !has_mail), "Invite sent"),
        (invite.redeemed_at, used),
        (invite.expires_at.filter(|_| has_expired), "Invite expired"),
    ];
    let event = |(at, title): (Option<Time>, &str)| Some(Event::new(at?, icons::BsDoorOpen, title));
    steps.into_iter().filter_map(event).collect()
}

/// The subject of each broadcast and step that these mails belong to.
async fn subjects(console: &Console, mails: &[Mail]) -> db::Result<HashMap<Id, String>> {
    let ids = Vec::from_iter(mails.iter().filter_map(|mail| mail.campaign_id));
    let mut subjects = HashMap::new();
    if !ids.is_empty() {
        let conn = &mut *console.read().await?;
        let sent = broadcasts::by_ids(conn, &ids).await?;
        subjects.extend(sent.into_iter().map(|(id, it)| (id, it.content.subject)));
        let steps = sequences::by_ids(conn, &ids).await?;
        subjects.extend(steps.into_iter().map(|(id, step)| (id, step.subject)));
    }
    Ok(subjects)
}

fn of_mail(console: &Console, mail: &Mail, subjects: &HashMap<Id, String>) -> Event {
    let subject = mail.campaign_id.and_then(|id| subjects.get(&id));
    let title = match (subject, &console.switcher.chosen) {
        (Some(subject), Some(product)) => crate::campaigns::row::title(product, subject),
        _ => mail.kind.name().into(),
    };
    let title = format!("Email: {title}");
    let state = mail.state.to_string();
    let mut event = Event::new(mail.id.made_at(), icons::BsEnvelope, title);
    // A suppression, a mailbox's cap and a provider's refusal can all come from another product.
    if !console.sees_server() && is_undelivered(mail) {
        event.tags.push(("not delivered".into(), "bad".into()));
    } else if mail.was_printed() {
        event.tags.push(("not sent".into(), "warn".into()));
    } else {
        event.tags.push((state.clone(), state));
    }
    if console.sees_server() || mail.was_printed() {
        event.detail = mail.reason.clone().unwrap_or_default();
    }
    event
}

fn is_undelivered(mail: &Mail) -> bool {
    matches!(mail.state, MailState::Failed | MailState::Capped | MailState::Suppressed)
}
