//! Advice on how many places a referral should gain.

use crate::products::Settings;

/// Suggests a boost that moves people by about a fiftieth of the line, if the present boost is too
/// small to notice.
pub fn better_boost(settings: &Settings, waiting: i64) -> Option<i64> {
    let is_meant_to_move = settings.invites_sharing() && settings.boost > 0 && !settings.hide_ranks;
    if !is_meant_to_move || settings.boost * 300 >= waiting {
        return None;
    }
    let wanted = waiting / 50;
    // The suggestion is rounded down to one significant digit.
    Some(wanted - wanted % 10_i64.pow(wanted.ilog10()))
}
