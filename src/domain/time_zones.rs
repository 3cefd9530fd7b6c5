//! Time zones by their IANA names.

use jiff::tz::TimeZone;

use i18n::Phrase;

pub fn time_zone(name: &str) -> Result<TimeZone, Phrase> {
    let known = TimeZone::get(name.trim()).ok().filter(|zone| !zone.is_unknown());
    known.ok_or_else(|| Phrase::english("Use a time zone such as Europe/Berlin or UTC."))
}

/// The zones that a form suggests: UTC, and those that are named for a place.
pub fn zone_names() -> Vec<String> {
    let names = jiff::tz::db().available().map(|name| name.to_string());
    names
        .filter(|name| name == "UTC" || (name.contains('/') && !name.starts_with("Etc/")))
        .collect()
}
