//! What one batch of an import changed, so that it can be undone.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use clock::Time;
use db::Conn;
use db::line::labels;
use db::referrals::aliases;
use domain::id::Id;
use domain::keys::Keys;
use domain::line::entry::Entry;
use domain::line::label::LabelKind;
use domain::line::standing::Standing;
use domain::referrals::code::GivenCode;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Page {
    pub written_at: Option<Time>,
    /// The new entries, each with its [`checksum`] as the import left it.
    pub added: Vec<(Id, u32)>,
    pub changed: Vec<(Id, u32, Before)>,
    /// How many had joined here by themselves. That the file confirmed them is not undone.
    pub confirmed: i64,
    /// Tags and aliases are listed only for entries that were here before, each as its [`label_hash`].
    pub tags: Vec<(Id, String)>,
    pub aliases: Vec<(String, Id)>,
    pub opt_outs: Vec<String>,
    pub suppressions: Vec<String>,
    pub answer_keys: Vec<String>,
}

/// Hashes a tag or an old code, since it can name its person and erasure does not reach the journal.
pub fn label_hash(keys: &Keys, text: &str) -> String {
    keys.hash("import journal", text).chars().take(16).collect()
}

impl Page {
    /// Takes off the tags and old codes that it gave to entries that were here before.
    pub async fn take_back_labels(&self, tx: &mut Conn, keys: &Keys) -> db::Result<()> {
        // A page from before migration 22 has the texts themselves.
        let is_among = |given: &HashSet<(Id, String)>, id, text: &str| {
            given.contains(&(id, label_hash(keys, text))) || given.contains(&(id, text.into()))
        };
        let ids = |given: &HashSet<(Id, String)>| {
            Vec::from_iter(given.iter().map(|(id, _)| *id).collect::<HashSet<_>>())
        };

        let given = self.tags.iter().cloned().collect();
        let mut tags = Vec::new();
        for (id, labels) in labels::of_entries(tx, &ids(&given)).await? {
            for label in labels {
                if label.kind == LabelKind::Tag && is_among(&given, id, &label.name) {
                    tags.push((id, label));
                }
            }
        }
        labels::remove(tx, &tags).await?;

        let given = self.aliases.iter().map(|(code, id)| (*id, code.clone())).collect();
        let mut codes = Vec::new();
        for (code, id) in aliases::of_entries(tx, &ids(&given)).await? {
            if is_among(&given, id, &code) {
                codes.extend(GivenCode::parse(&code).map(|code| (code, id)));
            }
        }
        aliases::remove(tx, &codes).await
    }
}

/// What an import can change of someone who is here already.
#[derive(Serialize, Deserialize)]
pub struct Before {
    unsubscribed_at: Option<Time>,
    cooldown_until: Time,
    opening_referrals: i64,
    unscored_referrals: i64,
    rewarded: i64,
    bump: i64,
}

impl Before {
    pub fn of(standing: &Standing) -> Self {
        let &Standing {
            unsubscribed_at,
            cooldown_until,
            opening_referrals,
            unscored_referrals,
            rewarded,
            bump,
            ..
        } = standing;
        Self {
            unsubscribed_at,
            cooldown_until,
            opening_referrals,
            unscored_referrals,
            rewarded,
            bump,
        }
    }

    pub fn restore(&self, standing: &mut Standing) {
        standing.referrals -= standing.opening_referrals - self.opening_referrals;
        standing.unsubscribed_at = self.unsubscribed_at;
        standing.cooldown_until = self.cooldown_until;
        standing.opening_referrals = self.opening_referrals;
        standing.unscored_referrals = self.unscored_referrals;
        standing.rewarded = self.rewarded;
        standing.bump = self.bump;
    }
}

/// A number that changes when the person acts, or has anything done to them that they could notice.
pub fn checksum(entry: &Entry) -> u32 {
    let Standing { generation, position, referrals, unsubscribed_at, cooldown_until, bump, .. } =
        entry.standing;
    let time = |time: Option<Time>| time.map_or(0, |time| time.millis());
    let numbers = [
        generation,
        position.unwrap_or(0),
        referrals,
        bump,
        time(unsubscribed_at),
        cooldown_until.millis(),
    ];
    let status: &str = entry.status().into();
    let digest = Sha256::new()
        .chain_update(status)
        .chain_update(numbers.map(i64::to_be_bytes).as_flattened())
        .finalize();
    u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
}
