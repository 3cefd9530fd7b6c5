//! One entry's page.

use askama::Template;

use super::answers::{self, members};
use crate::Console;
use crate::line::confirming::way_in_words;
use crate::products::who;
use crate::referrals::credits;
use actions::line::entries::{self, Change, EntryDetails, FRIENDS_PER_PAGE};
use app::Error;
use db::referrals::credits::Referral;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::label::LabelKind;
use domain::line::life::{Status, Step};
use domain::line::ticket::HOLD;
use domain::mail::{MAIL_RETENTION, SuppressionReason};
use domain::products::Product;
use domain::referrals::credit::CreditState;
use web::Answer;
use web::extract::Segments;
use web::paged::{CURSOR, Paged};

#[derive(Template)]
#[template(path = "admin/line/entry.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    details: &'a EntryDetails,
    entry: &'a Entry,
    friends: Paged<&'a Referral>,
}

impl Page<'_> {
    fn can(&self, change: Change) -> bool {
        self.console.may_change() && change.suits(self.entry)
    }

    fn has_unused_pass(&self) -> bool {
        self.details.passes.iter().any(|(pass, _)| pass.guest_id.is_none())
    }

    fn tags(&self) -> Vec<&str> {
        let tags = self.details.labels.iter().filter(|label| label.kind == LabelKind::Tag);
        let tags = tags.filter(|label| !self.console.hidden_codes.hides_label(label));
        tags.map(|label| label.name.as_str()).collect()
    }

    fn source(&self) -> Vec<(String, String)> {
        let mut fields = self.entry.person.source.as_deref().map(members).unwrap_or_default();
        for (_, value) in &mut fields {
            *value = self.console.hidden_codes.masked(value).into();
        }
        fields
    }
}

fn credit_in_words(state: &CreditState) -> &'static str {
    match state {
        CreditState::Counted => "Counted",
        CreditState::Waiting => "Waits for the referrer to confirm",
        CreditState::InReview => "Counts once you accept it",
        CreditState::Withdrawn => "Withdrawn",
        CreditState::OwnMailbox => "Not counted: the referrer's own mailbox",
        CreditState::MailboxCounted => "Not counted: this mailbox has counted before",
        CreditState::Rejoined => "Not counted: had been on the list before",
        CreditState::ReferrerAway => "Not counted: the referrer had left",
        CreditState::ReferralsOff => "Not counted: referrals were off",
    }
}

pub async fn show(console: Console, Segments((slug, id)): Segments<(String, String)>) -> Answer {
    let product = &console.product(&slug).await?;
    let id = id.parse().map_err(|_| Error::NotFound)?;
    let before = console.query.get(CURSOR).parse().unwrap_or(Id::MAX);
    let details = &entries::details(&console.app, &product.slug, id, before).await?;
    console.answer(&Page {
        console: &console,
        product,
        details,
        entry: &details.entry,
        friends: Paged::cut(details.friends.iter().collect(), FRIENDS_PER_PAGE),
    })
}
