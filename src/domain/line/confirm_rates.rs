//! How many people confirm at each mailbox provider, and when that is too few to be chance.

use super::address::EmailAddress;
use super::joined_by::JoinedBy;
use crate::mail::webmail;

/// Every domain that is not a large provider's.
pub const OTHER_PROVIDERS: &str = "Other";
/// A group with fewer people is never judged.
const FEWEST_PEOPLE: i64 = 5;
/// A gap counts if chance alone would give it less often than this.
const CHANCE: f64 = 1.0 / 200.0;

pub fn provider_of(address: &EmailAddress) -> String {
    webmail::of_domain(address.domain()).map_or(OTHER_PROVIDERS, |webmail| webmail.name).into()
}

/// The provider under which a new entry counts. Only someone who has asked for the mail is looking
/// for it, so nobody else says anything about the spam folder.
pub fn provider_to_count(joined_by: JoinedBy, address: &EmailAddress) -> Option<String> {
    match joined_by {
        JoinedBy::Form | JoinedBy::OtherForm | JoinedBy::Json => Some(provider_of(address)),
        JoinedBy::SignIn | JoinedBy::Owner | JoinedBy::Api | JoinedBy::Import => None,
    }
}

/// People who joined, and how many of them have confirmed since.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Cohort {
    pub joined: i64,
    pub confirmed: i64,
}

impl Cohort {
    pub fn rate(self) -> f64 {
        self.confirmed as f64 / self.joined.max(1) as f64
    }

    /// Whether these confirm at under half the rate of the rest, and that is hardly chance.
    pub fn is_far_below(self, rest: Self) -> bool {
        self.joined.min(rest.joined) >= FEWEST_PEOPLE
            && self.rate() < rest.rate() / 2.0
            && self.chance_of_so_few(rest) < CHANCE
    }

    /// Fisher's exact test, one-sided: if all the confirmations were dealt out at random among
    /// both groups, the chance that this one would get no more than it has.
    fn chance_of_so_few(self, rest: Self) -> f64 {
        let people = self.joined + rest.joined;
        let confirmations = self.confirmed + rest.confirmed;
        let ways = ln_choose(self.joined, self.confirmed) + ln_choose(rest.joined, rest.confirmed);
        let mut chance = (ways - ln_choose(people, confirmations)).exp();
        let mut total = chance;
        // Each step gives the chance of a deal with one confirmation fewer here, and one more there.
        let fewest = (confirmations - rest.joined).max(0);
        for here in (fewest + 1..=self.confirmed).rev() {
            let there = confirmations - here;
            chance *= here as f64 / (self.joined - here + 1) as f64;
            chance *= (rest.joined - there) as f64 / (there + 1) as f64;
            total += chance;
        }
        total
    }
}

/// The logarithm of the number of ways to choose `some` of `all`, which itself would overflow.
fn ln_choose(all: i64, some: i64) -> f64 {
    (1..=some.min(all - some)).map(|step| ((all - step + 1) as f64 / step as f64).ln()).sum()
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn of(confirmed: i64, joined: i64) -> Cohort {
        Cohort { joined, confirmed }
    }

    #[test]
    fn the_chance_is_that_of_counting_the_deals() {
        // Of the 70 ways to deal 4 confirmations to 8 people, 1 gives four of them none, and 16 one.
        assert!((of(0, 4).chance_of_so_few(of(4, 4)) - 1.0 / 70.0).abs() < 1e-12);
        assert!((of(1, 4).chance_of_so_few(of(3, 4)) - 17.0 / 70.0).abs() < 1e-12);
        assert!((of(9, 9).chance_of_so_few(of(2, 5)) - 1.0).abs() < 1e-12);
    }

    #[test]
    fn a_gap_must_be_both_wide_and_unlikely() {
        assert!(of(1, 14).is_far_below(of(30, 40)));
        assert!(of(0, 10).is_far_below(of(25, 50)));
        assert!(of(4_000, 20_000).is_far_below(of(50_000, 100_000)));
        assert!(!of(1, 6).is_far_below(of(27, 54)), "wide, but it may be chance");
        assert!(!of(9_000, 20_000).is_far_below(of(50_000, 100_000)), "certain, but narrow");
        assert!(!of(0, 2).is_far_below(of(58, 58)), "too few people");
        assert!(!of(0, 30).is_far_below(of(0, 30)));
    }

    #[test]
    fn under_one_in_a_hundred_lists_of_sixty_is_warned_by_chance() {
        let mut rng = StdRng::seed_from_u64(1);
        let mut warned = 0;
        for _ in 0..5000 {
            // The last group is the other domains, which are never named.
            let groups = [28, 12, 6, 5, 9].map(|joined| {
                of((0..joined).filter(|_| rng.random_bool(0.5)).count() as i64, joined)
            });
            let confirmed: i64 = groups.iter().map(|group| group.confirmed).sum();
            let is_named =
                |it: &Cohort| it.is_far_below(of(confirmed - it.confirmed, 60 - it.joined));
            warned += i32::from(groups[..4].iter().any(is_named));
        }
        assert!(warned < 50, "{warned} of 5,000");
    }
}
