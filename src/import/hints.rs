//! What a heading that we do not know may still say. Each function takes it [`plain`].
//!
//! [`plain`]: domain::export::columns::plain

const CONSENT: &[&str] = &[
    "subscri",
    "optin",
    "optedin",
    "consent",
    "marketing",
    "newsletter",
    "permission",
    "gdpr",
    "mailable",
    "confirm",
    "verif",
    "valid",
    "deliverab",
    "einwillig",
    "zustimm",
    "bestätig",
    "abonn",
    "suscri",
    "consenti",
];
const OPT_OUT: &[&str] = &[
    "unsub",
    "optout",
    "optedout",
    "bounce",
    "spam",
    "complain",
    "block",
    "blacklist",
    "banned",
    "suppress",
    "disabled",
    "delet",
    "remov",
    "archiv",
    "invalid",
    "reject",
    "cancel",
    "abgemeldet",
    "abmeld",
    "désabonn",
    "désinscri",
    "baja",
];
/// A column with one of these words is the same for everyone, or names someone else.
const NO_STATE: &[&str] = &["link", "url", "token", "invitedby"];
/// In the name of a file or a sheet, these words say that its people must not be mailed.
const OPT_OUT_LIST_WORDS: &[&str] = &[
    "unsub",
    "nonsub",
    "optout",
    "optedout",
    "cleaned",
    "bounce",
    "complain",
    "suppress",
    "blocklist",
    "blacklist",
    "donotemail",
    "donotmail",
    "donotcontact",
    "abgemeldet",
    "abmeld",
    "désabonn",
    "désinscri",
];
const LET_IN: &[&str] =
    &["approv", "admit", "invited", "onboard", "offboard", "granted", "redeemed"];
const STATUS: &[&str] =
    &["status", "statut", "estado", "lifecycle", "emailstate", "subscriptionstate"];
/// These count only above a column of yes and no.
const VAGUE: &[&str] = &[
    "mail", "contact", "agree", "accept", "allow", "receive", "updates", "news", "active",
    "enabled", "access", "dnc",
];
/// These name channels other than mail, so an opt-out from one may not be an opt-out from mail.
const BESIDES_MAIL: &[&str] = &[
    "sms", "text", "phone", "mobile", "whatsapp", "push", "postal", "billing", "payment", "plan",
    "order", "stripe",
];
/// These occur in many harmless words too, where the only cost is a question to the owner.
const NEGATIONS: &[&str] = &[
    "no", "dont", "never", "out", "un", "dis", "stop", "refus", "declin", "revok", "withdr",
    "nicht", "kein",
];

const SIGN_UP: &[&str] = &[
    "creat",
    "join",
    "appl",
    "sign",
    "regist",
    "added",
    "submi",
    "subscribed",
    "since",
    "erstellt",
    "anmeld",
    "angemeldet",
    "inscri",
    "alta",
];
const LATER: &[&str] =
    &["updat", "modif", "chang", "last", "edit", "expir", "open", "click", "seen", "sent"];
const BIRTH: &[&str] = &["birth", "dob", "geburt", "naissance", "nacimiento", "anniv"];

fn has(name: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| name.contains(part))
}

/// Which answer under a heading is sure to be harmless.
#[derive(Clone, Copy, PartialEq)]
pub enum Harmless {
    Yes,
    No,
    Neither,
}

/// Tells which answer is harmless, or `None` if the heading says nothing of consent or state.
pub fn harmless_answer(name: &str, is_yes_or_no: bool) -> Option<Harmless> {
    let is_denied = has(name, &NEGATIONS[..3]);
    let is_detail = has(name, NO_STATE) || has(name, &["reason", "campaign"]);
    if is_detail && !is_yes_or_no && !names_an_opt_out(name) {
        return None;
    }
    if has(name, OPT_OUT) || has(name, LET_IN) {
        let is_unclear = is_denied || has(name, STATUS);
        return Some(if is_unclear { Harmless::Neither } else { Harmless::No });
    }
    if has(name, CONSENT) || (is_yes_or_no && has(name, VAGUE)) {
        let is_unclear = has(name, NEGATIONS) || name.contains("inactiv");
        return Some(if is_unclear { Harmless::Neither } else { Harmless::Yes });
    }
    if has(name, STATUS) || (is_yes_or_no && name == "state") {
        return Some(Harmless::Neither);
    }
    None
}

pub fn names_a_status(name: &str) -> bool {
    has(name, STATUS)
}

/// Also `state` and `subscriber_type`, which are statuses only as whole headings.
pub fn names_only_a_status(name: &str) -> bool {
    names_a_status(name) || ["state", "subscribertype"].contains(&name)
}

/// Such as `opt_out_reason`, under which anything at all may mean that someone has gone.
pub fn names_an_opt_out(name: &str) -> bool {
    has(name, OPT_OUT) && !has(name, NO_STATE)
}

/// The word by which the name of a file or a sheet says that its people must not be mailed.
pub fn opt_out_list_word(name: &str) -> Option<&'static str> {
    OPT_OUT_LIST_WORDS.iter().copied().find(|word| name.contains(word))
}

/// Such as `sms_status`.
pub fn names_something_besides_mail(name: &str) -> bool {
    has(name, BESIDES_MAIL) && !name.contains("mail")
}

/// Such as `email_marketing_consent`.
pub fn names_consent_to_mail(name: &str) -> bool {
    name.contains("mail") && has(name, CONSENT)
}

/// Such as `subscribed_to_emails`.
pub fn names_being_subscribed(name: &str) -> bool {
    name.contains("subscribed") && name.contains("mail") && !has(name, NEGATIONS)
}

pub fn names_the_sign_up(name: &str) -> bool {
    has(name, SIGN_UP) && could_be_the_sign_up(name)
}

pub fn could_be_the_sign_up(name: &str) -> bool {
    ![LATER, BIRTH, OPT_OUT, LET_IN].iter().any(|parts| has(name, parts))
}
