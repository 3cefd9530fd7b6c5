//! A product's mails as a sample person would get them.

use crate::app::{App, Error, Result};
use crate::domain::broadcast::Content;
use crate::domain::id::Id;
use crate::domain::life::Status;
use crate::domain::mail_kind::MailKind;
use crate::domain::product::Reward;
use crate::domain::product::{Product, Wording};
use crate::domain::{links, merge};
use crate::i18n::Language;
use crate::mail::Outgoing;
use crate::mail::facts::{Facts, Person};
use crate::mail::letter::Writer;

const SAMPLE_ADDRESS: &str = "sample@example.com";

pub fn mail(app: &App, product: &Product, kind: MailKind, language: Language) -> Result<Outgoing> {
    let reward = product.settings.rewards.first().map_or("Early access", |reward| &reward.title);
    write(app, &sample(app, product, kind, product.settings.wording(kind), language), kind, reward)
}

pub fn reward(app: &App, product: &Product, reward: &Reward, has_coupon: bool) -> Result<Outgoing> {
    let mut facts = sample(
        app,
        product,
        MailKind::Reward,
        product.settings.reward_wording(reward.id),
        Language::default(),
    );
    if let Some(person) = &mut facts.person {
        (person.referrals, person.coupon) =
            (reward.referrals, has_coupon.then(|| "SAMPLE-COUPON".into()));
    }
    write(app, &facts, MailKind::Reward, &reward.as_detail())
}

pub fn broadcast(app: &App, product: &Product, content: &Content) -> Result<Outgoing> {
    let kind = MailKind::Broadcast;
    write(app, &sample(app, product, kind, content.wording(), Language::default()), kind, "")
}

fn write(app: &App, facts: &Facts, kind: MailKind, detail: &str) -> Result<Outgoing> {
    let App { config, keys, own_pictures, .. } = app;
    Writer { config, keys, own_pictures, senders: &app.known_mail_setup().senders, facts }
        .write(Id::MIN, kind, detail)
        .map_err(Error::fault)
}

/// Its links are signed, but for an entry that does not exist.
pub fn sample(
    app: &App,
    product: &Product,
    kind: MailKind,
    wording: Wording,
    language: Language,
) -> Facts {
    let settings = &product.settings;
    let date = app.clock.now().start_of_second();
    let sample_answer = |name: String| {
        Some((name.clone(), format!("[{}]", name.strip_prefix(merge::ANSWER_PREFIX)?)))
    };
    let shares = settings.invites_sharing() || kind == MailKind::Broadcast;
    let person = Person {
        id: Id::MIN,
        generation: 0,
        email: SAMPLE_ADDRESS.into(),
        status: if kind == MailKind::Left { Status::Left } else { Status::Confirmed },
        position: 412,
        rank: (!kind.carries_invite() && !settings.hide_ranks).then_some(403),
        referrals: 3,
        share_route: shares.then(|| links::share(product.address(), &"sample00")),
        consent: Some(settings.consent_wording(language)),
        invite_code: "7k2m9xq4d8sa".into(),
        invite_time_left: Some(
            settings.invite_life() / if kind == MailKind::InviteReminder { 3 } else { 1 },
        ),
        passes: vec!["3fq8w1zk6m0c".into(), "t5n9d2hx7b4e".into()],
        invite_is_given_away: false,
        coupon: None,
        answers: wording.merge_fields().into_iter().filter_map(sample_answer).collect(),
    };
    Facts {
        date,
        expires_at: date + kind.link_life(app.config.confirm_ttl),
        key_id: app.keys.current_id(),
        to: SAMPLE_ADDRESS.into(),
        locale: language.tag().into(),
        brand: product.into(),
        wording,
        person: Some(person),
    }
}
