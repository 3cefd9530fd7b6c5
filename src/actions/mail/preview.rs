//! A product's mails as a sample person would get them.

use app::{App, Error, Result};
use db::Conn;
use db::referrals::coupons;
use domain::boxed;
use domain::campaigns::broadcast::BroadcastContent;
use domain::id::Id;
use domain::line::life::Status;
use domain::links;
use domain::mail::content::{EarnedReward, MailContent};
use domain::mail::kind::MailKind;
use domain::mail::merge;
use domain::products::{Product, Reward, Wording};
use domain::referrals::reward::RewardId;
use i18n::Language;
use mail::Outgoing;
use mail::facts::{Facts, Person};
use mail::letter::Writer;

const SAMPLE_ADDRESS: &str = "sample@example.com";
const SAMPLE_INVITE_CODE: &str = "7k2m9xq4d8sa";

/// One of the mails that [`sample_content`] gives, or a reward's.
#[boxed]
pub async fn automatic(app: &App, product: &Product, content: &MailContent) -> Result<Outgoing> {
    let facts = automatic_facts(app, &mut *app.db.read().await?, product, content).await?;
    write(app, &facts, content)
}

#[boxed]
pub async fn automatic_facts(
    app: &App,
    conn: &mut Conn,
    product: &Product,
    content: &MailContent,
) -> db::Result<Facts> {
    let settings = &product.settings;
    let kind = content.kind();
    let Some(reward) = content.reward().and_then(|earned| settings.reward(earned.id)) else {
        return Ok(sample(app, product, kind, settings.wording(kind), Language::default()));
    };
    let has_coupon = coupons::pools(conn, &product.slug).await?.of(reward.id).exists();
    Ok(reward_facts(app, product, reward, has_coupon))
}

/// Our own words for an automatic mail, which stand in where the owner has written none.
pub fn standard_wording(app: &App, product: &Product, content: &MailContent) -> Result<Wording> {
    let facts = &sample(app, product, content.kind(), Wording::default(), Language::default());
    let App { config, keys, own_pictures, .. } = app;
    Writer { config, keys, own_pictures, senders: &app.known_mail_setup().senders, facts }
        .standard_wording(content)
        .map_err(Error::fault)
}

fn reward_facts(app: &App, product: &Product, reward: &Reward, has_coupon: bool) -> Facts {
    let mut facts = sample(
        app,
        product,
        MailKind::Reward,
        product.settings.reward_wording(reward.id),
        Language::default(),
    );
    if let Some(person) = &mut facts.person {
        person.referrals = reward.referrals;
        person.coupon = has_coupon.then(|| "SAMPLE-COUPON".into());
    }
    facts
}

pub fn broadcast(app: &App, product: &Product, content: &BroadcastContent) -> Result<Outgoing> {
    let facts = sample(app, product, MailKind::Broadcast, content.wording(), Language::default());
    write(app, &facts, &MailContent::Broadcast(Id::MIN))
}

/// `None` for the kinds that the owner cannot reword, which have no preview.
pub fn sample_content(product: &Product, kind: MailKind) -> Option<MailContent> {
    let title = product.settings.rewards.first().map_or("Early access", |reward| &reward.title);
    let code = SAMPLE_INVITE_CODE.parse().ok()?;
    Some(match kind {
        MailKind::Confirmation => MailContent::Confirmation,
        MailKind::ConfirmationReminder => MailContent::ConfirmationReminder,
        MailKind::ImportConfirmation => MailContent::ImportConfirmation,
        MailKind::LastCall => MailContent::LastCall,
        MailKind::Welcome => MailContent::Welcome,
        MailKind::Reminder => MailContent::Reminder,
        MailKind::Passes => MailContent::Passes,
        MailKind::Rejection => MailContent::Rejection,
        MailKind::NewLinks => MailContent::NewLinks,
        MailKind::Left => MailContent::Left,
        MailKind::DataLink => MailContent::DataLink,
        MailKind::Reward => {
            MailContent::Reward(EarnedReward { id: RewardId::NONE, title: title.into() })
        }
        MailKind::Invite => MailContent::Invite(code),
        MailKind::InviteReminder => MailContent::InviteReminder(code),
        MailKind::Admission => MailContent::Admission(code),
        MailKind::Prize => MailContent::Prize(title.into()),
        MailKind::CodeConfirmation
        | MailKind::RewardAgain
        | MailKind::InviteAgain
        | MailKind::PassesAgain
        | MailKind::Broadcast
        | MailKind::Step
        | MailKind::PrizeDeclined
        | MailKind::Digest
        | MailKind::PasswordReset
        | MailKind::TeamInvitation
        | MailKind::Message
        | MailKind::Test => return None,
    })
}

fn write(app: &App, facts: &Facts, content: &MailContent) -> Result<Outgoing> {
    let App { config, keys, own_pictures, .. } = app;
    Writer { config, keys, own_pictures, senders: &app.known_mail_setup().senders, facts }
        .write(Id::MIN, content)
        .map_err(Error::fault)
}

/// The facts of a mail to a sample person. Its links are signed, but for an entry that does not
/// exist.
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
        invite_code: SAMPLE_INVITE_CODE.into(),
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
        offer: None,
    }
}
