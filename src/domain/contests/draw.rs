//! Who wins a contest, from nothing but what is public. `docs/contests.md` gives the same rule.

use std::collections::HashSet;

use anyhow::{Context, bail, ensure};
use data_encoding::HEXLOWER_PERMISSIVE as HEX;
use drand_verify::{G2PubkeyRfc, Pubkey};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{MAX_DECLINES, MAX_PRIZES};
use clock::{HOUR, Time};

/// The chain hash of drand's quicknet, the public source of the draw's randomness.
pub const CHAIN: &str = "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971";
const PUBLIC_KEY: &str = "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c8c4b450b6a0a6c3ac6a5776a2d1064510d1fec758c921cc22b0e17e63aaf4bcb5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a";
const GENESIS: i64 = 1_692_803_367;
const ROUND_SECONDS: i64 = 3;

/// When drand publishes this round.
pub fn time_of(round: u32) -> Time {
    Time::from_seconds(GENESIS + (i64::from(round) - 1) * ROUND_SECONDS)
}

/// The first round that comes at least an hour after the list was published.
pub fn round_for(published_at: Time) -> u32 {
    let millis = (published_at + HOUR).since(time_of(1)).as_millis();
    u32::try_from(millis.div_ceil(ROUND_SECONDS as u128 * 1000) + 1).unwrap_or(u32::MAX)
}

/// A round's randomness, or `None` if `signature` is not drand's signature of that round.
pub fn randomness(round: u32, signature: &str) -> Option<[u8; 32]> {
    let key = G2PubkeyRfc::from_variable(&HEX.decode(PUBLIC_KEY.as_bytes()).ok()?).ok()?;
    let signature = HEX.decode(signature.as_bytes()).ok()?;
    let is_genuine = key.verify(round.into(), b"", &signature).ok()?;
    if is_genuine { Some(Sha256::digest(signature).into()) } else { None }
}

pub fn hash(list: &str) -> String {
    HEX.encode(&Sha256::digest(list))
}

/// Reads a published list, which has a code and a weight on each line, in the order of the
/// standings.
fn entrants(list: &str) -> anyhow::Result<Vec<(&str, u32)>> {
    let mut entrants = Vec::new();
    for (index, line) in list.lines().enumerate() {
        match line.split_once(',').map(|(code, weight)| (code, weight.parse::<u32>())) {
            Some((code, Ok(weight))) if weight > 0 => entrants.push((code, weight)),
            _ => bail!("line {} of the list is not a code and a weight", index + 1),
        }
    }
    Ok(entrants)
}

/// The index of the entrant who holds this ticket. Tickets are numbered from zero, and each entrant
/// in turn holds as many as their weight.
fn holder_of(mut ticket: u128, entrants: &[(&str, u32)]) -> Option<usize> {
    for (index, (_, weight)) in entrants.iter().enumerate() {
        let weight = u128::from(*weight);
        if ticket < weight {
            return Some(index);
        }
        ticket -= weight;
    }
    None
}

/// The entrants' codes in the order that they are drawn. Each turn picks one ticket among those of
/// the entrants who are left.
fn drawn<'a>(
    mut left: Vec<(&'a str, u32)>,
    list: &str,
    randomness: [u8; 32],
) -> impl Iterator<Item = &'a str> {
    let seed = Sha256::new().chain_update(Sha256::digest(list)).chain_update(randomness).finalize();
    (0_u64..).map_while(move |turn| {
        let bytes = Sha256::new().chain_update(seed).chain_update(turn.to_be_bytes()).finalize();
        let total: u128 = left.iter().map(|(_, weight)| u128::from(*weight)).sum();
        // With nobody left the total is zero, which ends the draw.
        let ticket = u128::from_be_bytes(*bytes.first_chunk()?).checked_rem(total)?;
        let index = holder_of(ticket, &left)?;
        Some(left.remove(index).0)
    })
}

/// The code that holds each prize, the top ones first, or `None` where the entrants ran out.
pub fn winners(
    list: &str,
    top: usize,
    by_draw: usize,
    randomness: [u8; 32],
    declined: &[String],
) -> anyhow::Result<Vec<Option<String>>> {
    let entrants = entrants(list)?;
    let mut by_standing = entrants.iter().map(|(code, _)| *code);
    let mut by_lot = drawn(entrants.clone(), list, randomness);
    let mut have_won = HashSet::new();
    let mut next_for = |prize: usize| loop {
        let code = if prize < top { by_standing.next()? } else { by_lot.next()? };
        // Nobody gets a second prize, even after declining the first.
        if have_won.insert(code) {
            return Some(code.to_owned());
        }
    };
    let mut holders = Vec::from_iter((0..top + by_draw).map(&mut next_for));
    for code in declined {
        let prize = holders.iter().position(|holder| holder.as_ref() == Some(code));
        let prize = prize
            .with_context(|| format!("{code:.40} is said to have declined, but held no prize"))?;
        holders[prize] = next_for(prize);
    }
    Ok(holders)
}

/// The file that anyone can download and check.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Results {
    pub title: String,
    pub top_prizes: Vec<String>,
    pub draw_prizes: Vec<String>,
    pub published_at: String,
    pub list_hash: String,
    /// The round and its signature are null where no prize is drawn.
    pub round: Option<u32>,
    pub signature: Option<String>,
    /// The codes that have declined a prize, in the order that they did.
    pub declined: Vec<String>,
    pub winners: Vec<Option<String>>,
    pub list: String,
}

impl Results {
    pub fn verify(&self) -> anyhow::Result<()> {
        let top = self.top_prizes.len();
        let by_draw = self.draw_prizes.len();
        ensure!(
            top.max(by_draw) <= MAX_PRIZES && self.declined.len() <= MAX_DECLINES,
            "it has more prizes or declines than a contest can"
        );
        ensure!(
            hash(&self.list) == self.list_hash,
            "the list does not have the hash that was published"
        );
        let mut round_randomness = [0; 32];
        if by_draw > 0 {
            let (round, signature) = self
                .round
                .zip(self.signature.as_ref())
                .context("the draw has not been made yet")?;
            let published: jiff::Timestamp =
                self.published_at.parse().context("publishedAt is not a time")?;
            let earliest = Time::from_seconds(published.as_second()) + HOUR;
            ensure!(
                time_of(round) >= earliest,
                "round {round} came less than an hour after the list"
            );
            round_randomness = randomness(round, signature)
                .with_context(|| format!("that is not drand's signature of round {round}"))?;
        }
        ensure!(
            winners(&self.list, top, by_draw, round_randomness, &self.declined)? == self.winners,
            "the winners are not those that the rule gives"
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIST: &str = "a,10\nb,5\nc,4\nd,1\n";

    fn seed(number: u32) -> [u8; 32] {
        Sha256::digest(number.to_be_bytes()).into()
    }

    #[test]
    fn over_many_seeds_wins_follow_the_weights() {
        let firsts = Vec::from_iter(
            (0..20_000)
                .map(|number| winners(LIST, 0, 1, seed(number), &[]).unwrap().remove(0).unwrap()),
        );
        let chi_squared: f64 = (entrants(LIST).unwrap().iter())
            .map(|(code, weight)| {
                let (seen, expected) = (
                    firsts.iter().filter(|first| first == code).count() as f64,
                    f64::from(*weight) * 1000.0,
                );
                (seen - expected).powi(2) / expected
            })
            .sum();
        // With three degrees of freedom, a fair draw passes this once in a thousand.
        assert!(chi_squared < 16.27, "{chi_squared}");
    }

    #[test]
    fn nobody_holds_two_prizes_and_a_declined_one_goes_down_the_same_order() {
        for number in 0..50 {
            let order = Vec::from_iter(
                drawn(entrants(LIST).unwrap(), LIST, seed(number))
                    .filter(|code| *code != "a")
                    .map(String::from),
            );
            let holders =
                |declined: &[String]| winners(LIST, 1, 1, seed(number), declined).unwrap();
            assert_eq!(holders(&[]), [Some("a".into()), Some(order[0].clone())]);
            assert_eq!(holders(&order[..1])[1], Some(order[1].clone()));
            assert_eq!(holders(&order)[1], None);
            assert_eq!(
                holders(&["a".into()])[0].as_deref(),
                Some(if order[0] == "b" { "c" } else { "b" })
            );
        }
    }

    #[test]
    fn the_round_is_the_first_that_is_an_hour_away() {
        let on_time = time_of(5000) - HOUR;
        assert_eq!(
            [on_time, on_time + std::time::Duration::from_millis(1)].map(round_for),
            [5000, 5001]
        );
    }
}
