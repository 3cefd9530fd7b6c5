//! Which of an address's tickets speaks for its person when they confirm. Anyone can type an
//! address, so being first to type it decides nothing.

use super::tie::Tie;
use crate::id::Id;

/// Whose link a ticket came through.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Named {
    Entry(Id),
    /// A member, by a ticket that does not credit them yet. Two such tickets name one person, as
    /// they would if the address were pending.
    Unproved(Id),
    /// The serial of a ticket that has no entry.
    Ticket(i64),
}

pub struct Candidate<'a> {
    pub tie: &'a Tie,
    pub is_proved: bool,
    pub has_answers: bool,
    pub referrer: Option<Named>,
}

pub struct Choice<'a> {
    pub speaker: &'a Candidate<'a>,
    pub answers_from: Option<&'a Candidate<'a>>,
    pub referrer_from: Option<&'a Candidate<'a>>,
    /// The credit counts only after the owner's review.
    pub is_disputed: bool,
}

/// `network_hash` is that of whoever confirms.
pub fn choose<'a>(
    candidates: &'a [Candidate<'a>],
    network_hash: Option<&str>,
) -> Option<Choice<'a>> {
    let newest = |fits: &dyn Fn(&Candidate<'_>) -> bool| {
        candidates.iter().filter(|it| fits(it)).max_by_key(|it| it.tie.recency())
    };
    let speaker = newest(&|it| it.is_proved)
        .or_else(|| newest(&|it| it.tie.is_from(network_hash)))
        .or_else(|| newest(&|_| true))?;
    let is_beside_speaker = |it: &Candidate<'_>| {
        it.tie.serial == speaker.tie.serial || it.tie.is_from(speaker.tie.network_hash.as_deref())
    };

    let answers_from = if speaker.has_answers {
        Some(speaker)
    } else if speaker.is_proved {
        newest(&|it| it.has_answers && it.is_proved)
    } else {
        newest(&|it| it.has_answers && is_beside_speaker(it))
    };
    let referrer_from = if speaker.referrer.is_some() {
        Some(speaker)
    } else {
        newest(&|it| it.referrer.is_some() && it.is_proved)
            .or_else(|| newest(&|it| it.referrer.is_some()))
    };
    let is_disputed = referrer_from.is_some_and(|from| {
        let names_another =
            |it: &Candidate<'_>| it.referrer.is_some() && it.referrer != from.referrer;
        !from.is_proved && (!is_beside_speaker(from) || candidates.iter().any(names_another))
    });
    Some(Choice { speaker, answers_from, referrer_from, is_disputed })
}
