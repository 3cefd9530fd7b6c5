//! Everything that a mail is rendered from. The first attempt gathers and stores it. So time spent
//! in the queue does not shorten a link's life, and a retry is the same mail whatever has changed
//! since.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use clock::Time;
use domain::id::Id;
use domain::keys::{KeyId, Keys};
use domain::line::life::Status;
use domain::links;
use domain::mail::unsubscribe_token::UnsubscribeToken;
use domain::page::accent::Accent;
use domain::page::logo::LogoTraits;
use domain::products::{Order, Product, Wording};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Facts {
    pub date: Time,
    /// When the mail's link expires. The mail is not retried after that.
    pub expires_at: Time,
    pub key_id: KeyId,
    pub to: String,
    pub locale: String,
    pub brand: Brand,
    pub wording: Wording,
    pub person: Option<Person>,
    /// In an invitation to the team: who invites them, and to what.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offer: Option<String>,
}

impl Facts {
    pub fn unsubscribe_route(&self, person: &Person, keys: &Keys) -> String {
        let product = self.brand.list_label.as_ref().and_then(|slug| slug.parse().ok());
        // A sample's link must not unsubscribe whoever tries it out.
        let mailed_to = if person.id == Id::MIN { None } else { product.zip(self.to.parse().ok()) };
        let token = UnsubscribeToken { entry: person.id, mailed_to };
        links::unsubscribe(&token.sign_with(keys, self.key_id))
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Brand {
    pub name: String,
    pub summary: String,
    pub accent: Accent,
    pub logo_route: Option<String>,
    pub logo_traits: Option<LogoTraits>,
    #[serde(default)]
    pub logo_replaces_name: bool,
    pub privacy_url: Option<String>,
    pub sender_name: Option<String>,
    pub reply_to: Option<String>,
    pub postal_address: Option<String>,
    pub boost: i64,
    pub order: Order,
    pub hide_ranks: bool,
    /// The product's slug, which the `List-Id` of its bulk mail starts with.
    pub list_label: Option<String>,
    /// The slug that links use, if it differs from the product's first one in `list_label`.
    pub address: Option<domain::products::Slug>,
}

impl From<&Product> for Brand {
    fn from(product @ Product { slug, settings, .. }: &Product) -> Self {
        Self {
            name: settings.name.clone(),
            summary: settings.summary(),
            accent: settings.accent,
            logo_route: settings
                .logo_version
                .as_deref()
                .map(|version| links::logo(product.address(), version)),
            logo_traits: settings.logo_traits(),
            logo_replaces_name: settings.logo_replaces_name(),
            privacy_url: settings.privacy_url.clone(),
            sender_name: settings.sender_name.clone(),
            reply_to: settings.reply_to.clone(),
            postal_address: settings.postal_address.clone(),
            boost: settings.boost,
            order: settings.order,
            hide_ranks: settings.hide_ranks,
            list_label: Some(slug.to_string()),
            address: settings.address.clone(),
        }
    }
}

/// The entry that the mail is about.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Person {
    pub id: Id,
    pub generation: i64,
    pub email: String,
    pub status: Status,
    pub position: i64,
    pub rank: Option<i64>,
    pub referrals: i64,
    pub share_route: Option<String>,
    pub consent: Option<String>,
    pub invite_code: String,
    /// `None` for an invite that never expires, and in any other mail.
    pub invite_time_left: Option<Duration>,
    /// In a reminder: they are admitted, but another address has come in with their invite.
    pub invite_is_given_away: bool,
    /// The codes of the guest passes that are left, in a mail that lists them.
    pub passes: Vec<String>,
    /// The coupon of the reward that the mail announces. It is empty while the coupon is owed.
    pub coupon: Option<String>,
    /// The person's answers, by merge field. No mail to an unconfirmed address has any.
    pub answers: BTreeMap<String, String>,
}
