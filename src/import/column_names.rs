//! The names that people and other tools give to columns, each in its [`plain`] form.

use crate::columns::Meaning;
use domain::export::columns::plain;
use domain::line::source;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Tool {
    #[strum(to_string = "this program")]
    Waitlist,
    Mailchimp,
    #[strum(to_string = "listmonk")]
    Listmonk,
    Substack,
    Buttondown,
    Kit,
    #[strum(to_string = "Google Forms")]
    GoogleForms,
    Typeform,
    Tally,
    Clerk,
    Prefinery,
    GetWaitlist,
}

/// Each tool, with the columns that give it away.
pub const TOOLS: [(Tool, &[&str]); 12] = [
    (
        Tool::Waitlist,
        &["id", "email", "product", "status", "position", "referralcode", "referredby", "answers"],
    ),
    (Tool::Mailchimp, &["emailaddress", "optintime", "confirmtime"]),
    (Tool::Listmonk, &["uuid", "email", "attributes", "status"]),
    (Tool::Substack, &["emaildisabled"]),
    (Tool::Buttondown, &["subscribertype"]),
    (Tool::Kit, &["firstname", "email", "createdat", "state"]),
    (Tool::Typeform, &["submitdateutc"]),
    (Tool::Tally, &["submissionid", "respondentid"]),
    (Tool::GetWaitlist, &["amountreferred", "priority", "removeddate"]),
    (Tool::Prefinery, &["status", "appliedat"]),
    (Tool::Clerk, &["id", "emailaddress", "status"]),
    (Tool::GoogleForms, &["timestamp"]),
];

pub const ADDRESS_NAMES: [&str; 14] = [
    "email",
    "emailaddress",
    "emails",
    "mail",
    "subscriberemail",
    "contactemail",
    "youremail",
    "emailadresse",
    "mailadresse",
    "adresseemail",
    "adressemail",
    "courriel",
    "correo",
    "correoelectrónico",
];

/// Names by meaning, the most telling first.
pub const NAMES: [(Meaning, &[&str]); 14] = [
    (
        Meaning::Date,
        &[
            "optintime",
            "signupdate",
            "signedup",
            "signedupat",
            "joined",
            "joinedat",
            "joindate",
            "datejoined",
            "subscriptiondate",
            "subscribedat",
            "createdat",
            "created",
            "creationdate",
            "createdon",
            "datecreated",
            "submitdateutc",
            "submittedat",
            "timestamp",
            "dateadded",
            "registeredat",
            "date",
            "zeitstempel",
            "horodateur",
            "marcatemporal",
            "datum",
            "fecha",
        ],
    ),
    (Meaning::ConfirmedDate, &["confirmedat", "confirmtime", "verifiedat"]),
    (
        Meaning::Status,
        &[
            "status",
            "subscribertype",
            "subscriptionstatus",
            "emailstatus",
            "statusinmailchimp",
            "state",
        ],
    ),
    (Meaning::Confirmed, &["confirmed", "verified", "isconfirmed", "isverified", "emailverified"]),
    (
        Meaning::Subscribed,
        &[
            "subscribed",
            "issubscribed",
            "optin",
            "optedin",
            "acceptsmarketing",
            "acceptsemailmarketing",
        ],
    ),
    (
        Meaning::Unsubscribed,
        &[
            "unsubscribed",
            "unsubscribedat",
            "unsubtime",
            "emaildisabled",
            "optout",
            "optedout",
            "donotemail",
            "donotmail",
            "donotcontact",
            "unsubscriptiondate",
        ],
    ),
    (Meaning::Bounced, &["bounced", "bouncedat", "cleantime"]),
    (Meaning::Admitted, &["admitted", "admittedat", "offboarded", "offboardedat"]),
    (
        Meaning::Position,
        &["position", "waitlistposition", "queueposition", "rank", "priority", "place"],
    ),
    (
        Meaning::Referrals,
        &["referrals", "referralcount", "totalreferrals", "amountreferred", "referralscount"],
    ),
    (
        Meaning::ReferralCode,
        &["referralcode", "refcode", "referraltoken", "referrallink", "referralurl"],
    ),
    (Meaning::Tags, &["tags"]),
    (Meaning::AnswersJson, &["answers", "attributes", "metadata"]),
    // Network addresses are never stored in the clear.
    (Meaning::Ignore, &["optinip", "confirmip", "ip", "ipaddress", "signupip"]),
];

pub const OUR_NAMES: [(Meaning, &str); 15] = [
    (Meaning::Turn, "turn"),
    (Meaning::UnscoredReferrals, "unscoredreferrals"),
    (Meaning::Id, "id"),
    (Meaning::Product, "product"),
    (Meaning::ReferredBy, "referredby"),
    (Meaning::ReferralInReview, "referralinreview"),
    (Meaning::Bump, "bump"),
    (Meaning::Locale, "locale"),
    (Meaning::Consent, "consent"),
    (Meaning::JoinedBy, "joinedby"),
    (Meaning::Suppressed, "suppressed"),
    (Meaning::Ignore, "rank"),
    (Meaning::Ignore, "shareurl"),
    (Meaning::Ignore, "sharedcode"),
    (Meaning::Ignore, "guestof"),
];

pub fn names_address(cell: &str) -> bool {
    ADDRESS_NAMES.contains(&plain(cell).as_str())
}

/// Whether a [`plain`] name is one that tools give to the status of a person on their list.
pub fn names_the_status(name: &str) -> bool {
    NAMES.iter().any(|(meaning, known)| *meaning == Meaning::Status && known.contains(&name))
}

/// The UTM field that a column's name stands for.
pub fn source_field(name: &str) -> Option<&'static str> {
    source::FIELDS.into_iter().find(|field| plain(field) == plain(name))
}
