//! Chooses the primary ticket of an address: the one that is taken to be the person's own when they
//! confirm. Anyone can type an address, so being first to type it decides nothing.

use super::record::TicketRecord;
use crate::id::Id;

/// Whose link a ticket came through.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TicketReferrer {
    Entry(Id),
    /// A member, by a ticket that does not credit them yet. Two such tickets name one person, as
    /// they would if the address were pending.
    Unproved(Id),
    /// The serial of a ticket that has no entry.
    Ticket(i64),
}

pub struct Candidate<'a> {
    pub record: &'a TicketRecord,
    pub is_proved: bool,
    pub has_answers: bool,
    pub referrer: Option<TicketReferrer>,
}

pub struct Choice<'a> {
    pub primary: &'a Candidate<'a>,
    pub answers_from: Option<&'a Candidate<'a>>,
    pub referrer_from: Option<&'a Candidate<'a>>,
    /// The credit counts only after the owner's review.
    pub is_disputed: bool,
}

/// Chooses the newest proved ticket, or else the newest from the network of the person who confirms
/// (`network_hash`), or else the newest of all. Other tickets can fill in missing answers or a
/// missing referrer.
pub fn choose<'a>(
    candidates: &'a [Candidate<'a>],
    network_hash: Option<&str>,
) -> Option<Choice<'a>> {
    let newest = |fits: &dyn Fn(&Candidate<'_>) -> bool| {
        candidates.iter().filter(|it| fits(it)).max_by_key(|it| it.record.recency())
    };
    let primary = newest(&|it| it.is_proved)
        .or_else(|| newest(&|it| it.record.is_from(network_hash)))
        .or_else(|| newest(&|_| true))?;
    let is_near_primary = |it: &Candidate<'_>| {
        it.record.serial == primary.record.serial
            || it.record.is_from(primary.record.network_hash.as_deref())
    };

    let answers_from = if primary.has_answers {
        Some(primary)
    } else if primary.is_proved {
        newest(&|it| it.has_answers && it.is_proved)
    } else {
        newest(&|it| it.has_answers && is_near_primary(it))
    };
    let referrer_from = if primary.referrer.is_some() {
        Some(primary)
    } else {
        newest(&|it| it.referrer.is_some() && it.is_proved)
            .or_else(|| newest(&|it| it.referrer.is_some()))
    };
    let is_disputed = referrer_from.is_some_and(|from| {
        let names_another =
            |it: &Candidate<'_>| it.referrer.is_some() && it.referrer != from.referrer;
        !from.is_proved && (!is_near_primary(from) || candidates.iter().any(names_another))
    });
    Some(Choice { primary, answers_from, referrer_from, is_disputed })
}
