//! All that an export can say of one entry.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use crate::mail::opt_outs;
use app::App;
use db::Conn;
use db::access::codes::{self, UsedCode};
use db::line::search::Ranked;
use db::line::{consents, labels};
use db::mail::suppressions;
use db::referrals::credits;
use domain::access::hidden_codes::HiddenCodes;
use domain::campaigns::broadcast::is_subscribed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::label::LabelKind;
use domain::line::life::Status;
use domain::links;
use domain::mail::SuppressionReason;

pub struct Record {
    pub entry: Entry,
    /// The answers, as JSON.
    pub answers: String,
    pub rank: Option<i64>,
    pub share_url: Option<String>,
    pub tags: Vec<String>,
    pub consent: Option<String>,
    pub suppressed: Option<SuppressionReason>,
    has_opted_out: bool,
    pub way_in: UsedCode,
    pub referral_in_review: bool,
}

impl Record {
    pub fn hide(&mut self, codes: &HiddenCodes) {
        if codes.is_empty() {
            return;
        }
        let source = &mut self.entry.person.source;
        *source = source.take().and_then(|json| Some(codes.in_json(&json).ok()?.to_string()));
        self.tags.retain(|tag| !codes.hides(tag));
        self.way_in.shared_code = self.way_in.shared_code.take().map(|it| codes.masked(&it).into());
    }

    /// Adds to a page of entries what is kept outside their rows.
    pub async fn complete(
        conn: &mut Conn,
        app: &App,
        page: Vec<Ranked>,
        mut answers: HashMap<Id, String>,
    ) -> db::Result<Vec<Self>> {
        let entries = || page.iter().map(|row| &row.entry);
        let ids: Vec<_> = entries().map(|entry| entry.id).collect();
        let consent_ids: BTreeSet<_> = entries().filter_map(Entry::agreed_consent_id).collect();
        let hashes: Vec<_> =
            entries().map(|entry| Some(suppressions::hash(&app.keys, &entry.address()?))).collect();

        let Some(first) = entries().next() else { return Ok(Vec::new()) };
        let address = db::products::address(conn, &first.product).await?;
        let mut labels = labels::of_entries(conn, &ids).await?;

        let mut used_codes = codes::used_codes(conn, &ids).await?;
        let disputed = entries().filter(|entry| entry.standing.disputed_at.is_some());
        let disputed = Vec::from_iter(disputed.map(|entry| entry.id));
        let disputed_credits = credits::for_friends(conn, &disputed).await?;
        let in_review: BTreeSet<_> = disputed_credits
            .iter()
            .filter(|credit| credit.awaits_acceptance())
            .map(|credit| credit.friend_id)
            .collect();
        let wordings = consents::wordings(conn, &Vec::from_iter(consent_ids)).await?;
        let suppressed = suppressions::among(conn, &hashes).await?;
        let opted_out = opt_outs::among(conn, &app.keys, &Vec::from_iter(entries())).await?;
        let share_url = |entry: &Entry| {
            if entry.status() == Status::Erased {
                return None;
            }
            let code = entry.standing.referral_code.as_ref()?;
            Some(app.config.base_url.url(&links::share(&address, code)))
        };
        let records = page.into_iter().zip(hashes).map(|(Ranked { entry, rank }, hash)| Self {
            answers: answers.remove(&entry.id).unwrap_or_default(),
            way_in: used_codes.remove(&entry.id).unwrap_or_default(),
            referral_in_review: in_review.contains(&entry.id),
            rank,
            share_url: share_url(&entry),
            tags: labels
                .remove(&entry.id)
                .into_iter()
                .flatten()
                .filter(|label| label.kind == LabelKind::Tag)
                .map(|label| label.name)
                .collect(),
            consent: entry.agreed_consent_id().and_then(|id| wordings.get(id)).cloned(),
            suppressed: hash.and_then(|hash| suppressed.get(&hash).copied()),
            has_opted_out: opted_out.contains(&entry.id),
            entry,
        });
        Ok(records.collect())
    }

    pub fn may_be_mailed(&self) -> bool {
        is_subscribed(&self.entry) && !self.has_opted_out && self.suppressed.is_none()
    }

    pub fn answers(&self) -> Value {
        serde_json::from_str(&self.answers).unwrap_or_default()
    }

    pub fn source(&self) -> Value {
        self.entry
            .person
            .source
            .as_deref()
            .and_then(|it| serde_json::from_str(it).ok())
            .unwrap_or_default()
    }

    pub fn to_json(&self) -> Value {
        let entry = &self.entry;
        json!({
            "id": entry.id,
            "email": entry.person.email,
            "product": entry.product,
            "status": entry.status(),
            "position": entry.standing.position,
            "rank": self.rank,
            "turn": entry.standing.turn,
            "unscoredReferrals": entry.standing.unscored_referrals,
            "bump": entry.standing.bump,
            "referralCode": entry.standing.referral_code,
            "shareUrl": self.share_url,
            "referredBy": entry.referred_by,
            "referrals": entry.standing.referrals,
            "createdAt": entry.created_at.to_string(),
            "confirmedAt": entry.standing.confirmed_at.map(|time| time.to_string()),
            "confirmedBy": entry.standing.confirmed_by,
            "unsubscribedAt": entry.standing.unsubscribed_at.map(|time| time.to_string()),
            "suppressed": self.suppressed,
            "answers": self.answers(),
            "source": self.source(),
            "tags": self.tags,
            "locale": entry.person.locale,
            "device": entry.person.device,
            "consent": self.consent,
            "joinedBy": entry.person.joined_by,
            "sharedCode": self.way_in.shared_code,
            "guestOf": self.way_in.host_id,
            "referralInReview": self.referral_in_review,
        })
    }
}
