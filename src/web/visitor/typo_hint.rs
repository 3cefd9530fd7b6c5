//! "Did you mean gmail.com?" for a browser without scripts, whose first press the server holds.

use domain::line::address::EmailAddress;
use domain::line::typo;
use domain::products::form_fields::EMAIL;
use web::fields::Fields;

/// A field inside `<noscript>`, so that scripts and other sites' forms are never held here.
pub const ASK: &str = "ask-about-typo";
/// The button that takes the hint.
pub const TAKE: &str = "take-hint";

fn suggested_domain(fields: &Fields) -> Option<String> {
    typo::suggest_domain(fields.get(EMAIL).parse::<EmailAddress>().ok()?.domain())
}

/// The domain to ask about before this form counts.
pub fn to_ask_about(fields: &Fields) -> Option<String> {
    if fields.has(ASK) { suggested_domain(fields) } else { None }
}

/// The fields with the address corrected, if the visitor has said so.
pub fn applied(fields: Fields) -> Fields {
    if !fields.has(TAKE) {
        return fields;
    }
    let Some(domain) = suggested_domain(&fields) else { return fields };
    let name = fields.get(EMAIL).split('@').next().unwrap_or_default();
    let mut corrected = fields.without(EMAIL);
    corrected.push(EMAIL, format!("{name}@{domain}"));
    corrected
}
