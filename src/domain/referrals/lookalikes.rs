//! Finds friends of one referrer whose addresses look as if one person made them up.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::credit::Flag;
use crate::mail::webmail;

/// A group of at least this many similar addresses is flagged.
pub const ALIKE: usize = 3;
/// How many of a referrer's latest friends a new one is compared with.
pub const COMPARED: i64 = 50;

/// Gives, for each flag, the part of an address that others must share to raise that flag. It takes
/// an address's key.
fn marks(address: &str) -> [(Flag, Option<String>); 2] {
    let (local, domain) = address.rsplit_once('@').unwrap_or_default();
    let stem = local.replace(|c: char| c.is_ascii_digit(), "");
    // Addresses that are all digits are usual at some providers.
    let numbered = (stem != local && !stem.is_empty()).then(|| format!("{stem}@{domain}"));
    let uncommon =
        (!domain.is_empty() && webmail::of_domain(domain).is_none()).then(|| domain.into());
    [(Flag::Numbered, numbered), (Flag::SharedDomain, uncommon)]
}

/// Gives the friends to flag, by their index. Those from `first_new` on have just confirmed.
/// Earlier friends are flagged only as their group first grows large enough, so that a credit which
/// the owner has accepted stays accepted.
pub fn flags(addresses: &[&str], first_new: usize) -> Vec<(usize, Flag)> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (index, address) in addresses.iter().enumerate() {
        for (flag, mark) in marks(address) {
            if let Some(mark) = mark {
                groups.entry((Reverse(flag), mark)).or_default().push(index);
            }
        }
    }
    let mut flagged = BTreeMap::new();
    for ((Reverse(flag), _), members) in groups {
        if members.len() < ALIKE {
            continue;
        }
        let was_known = members[ALIKE - 1] < first_new;
        for index in members.into_iter().filter(|index| !was_known || *index >= first_new) {
            flagged.entry(index).or_insert(flag);
        }
    }
    flagged.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_third_alike_flags_all_three_and_a_fourth_only_itself() {
        let friends = [
            "kim1@gmail.com",
            "lee@gmail.com",
            "kim22@gmail.com",
            "3kim@gmail.com",
            "kim4@gmail.com",
        ];
        assert_eq!(flags(&friends[..3], 2), []);
        assert_eq!(flags(&friends[..4], 3), [0, 2, 3].map(|index| (index, Flag::Numbered)));
        assert_eq!(flags(&friends, 4), [(4, Flag::Numbered)]);
    }

    #[test]
    fn a_big_providers_domain_is_no_sign_and_a_small_one_is() {
        assert_eq!(flags(&["1234@qq.com", "5678@qq.com", "9012@qq.com"], 0), []);
        assert_eq!(flags(&["a@own.example", "b@own.example", "c@own.example"], 0).len(), 3);
    }
}
