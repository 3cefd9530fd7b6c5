//! The six digits in a mail, which prove its mailbox to a ticket. They are derived, not stored.

use std::time::Duration;

use crate::id::Id;
use crate::keys::Key;
use clock::DAY;

/// How long a code works after its mail has left.
pub const LIFE: Duration = DAY;
const DIGITS: usize = 6;
/// Room for a whole pasted mail.
const MAX_TYPED_BYTES: usize = 4096;

/// The entry's generation is part of it, so whatever kills the links kills the code.
pub fn of_mail(key: &Key, mail_id: Id, generation: i64) -> String {
    let message = [&mail_id.to_bytes()[..], &generation.to_be_bytes()].concat();
    let number = u128::from_be_bytes(key.mac("mailed code", &message)) % 10_u128.pow(DIGITS as u32);
    format!("{number:0DIGITS$}")
}

/// The code in what someone has typed or pasted: its only six digits, however they are spaced, or
/// else the first six that stand together, as in a whole subject line.
pub fn find_in(typed: &str) -> Option<String> {
    if typed.len() > MAX_TYPED_BYTES {
        return None;
    }
    // Keyboards for Japanese or Arabic have digits of their own.
    let text = deunicode::deunicode(typed);
    let runs = Vec::from_iter(text.split(|c: char| !c.is_ascii_digit()));
    let all_digits = runs.concat();
    if all_digits.len() == DIGITS {
        return Some(all_digits);
    }
    runs.into_iter().find(|run| run.len() == DIGITS).map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_found_however_it_is_typed_or_pasted() {
        for typed in [
            "012345",
            " 012 345\n",
            "01-23-45",
            "０１２３４５",
            "٠١٢٣٤٥",
            "012345 is your code for Orbit 2027",
        ] {
            assert_eq!(find_in(typed).as_deref(), Some("012345"), "{typed}");
        }
        for typed in ["", "01234", "0123456", "code"] {
            assert_eq!(find_in(typed), None, "{typed}");
        }
    }
}
