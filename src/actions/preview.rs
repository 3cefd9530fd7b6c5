//! A product's mails as a sample person would get them.

use super::{App, Error, Result};
use crate::domain::id::Id;
use crate::domain::links;
use crate::domain::mail::MailKind;
use crate::domain::product::Product;
use crate::i18n::Language;
use crate::mail::Outgoing;
use crate::mail::facts::{Facts, Person};
use crate::mail::letter::Writer;

const SAMPLE_ADDRESS: &str = "sample@example.com";

/// Its links are signed, but for an entry that does not exist.
pub fn mail(app: &App, product: &Product, kind: MailKind, language: Language) -> Result<Outgoing> {
    let settings = &product.settings;
    let date = app.clock.now().start_of_second();
    let person = Person {
        id: Id::MIN,
        generation: 0,
        email: SAMPLE_ADDRESS.into(),
        has_left: kind == MailKind::Left,
        position: 412,
        rank: Some(403),
        referrals: 3,
        share_route: settings.referrals.then(|| links::share(&product.slug, &"sample00")),
        consent: Some(settings.consent_wording(language)),
    };
    let facts = &Facts {
        date,
        expires_at: date + kind.link_life(app.config.confirm_ttl),
        key_id: app.keys.current_id(),
        to: SAMPLE_ADDRESS.into(),
        locale: language.tag().into(),
        brand: product.into(),
        wording: settings.wording(kind),
        person: Some(person),
    };
    let reward = settings.rewards.first().map_or("Early access", |reward| &reward.title);
    Writer { config: &app.config, keys: &app.keys, facts }
        .write(Id::MIN, kind, reward)
        .map_err(Error::fault)
}
