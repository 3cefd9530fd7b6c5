//! Reads what the mails of one lease are about, and builds the facts that each is rendered from.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use actions::mail::{opt_outs, preview, reach};
use app::App;
use clock::Time;
use db::access::{invites, passes};
use db::campaigns::{broadcasts, sequences};
use db::line::ranks::{self, Place};
use db::line::{answers, consents, entries};
use db::mail::outbox::Mail;
use db::referrals::grants;
use db::{Tx, products};
use domain::access::invite::Invite;
use domain::boxed;
use domain::campaigns::broadcast::Broadcast;
use domain::campaigns::sequence::Step;
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::links;
use domain::mail::content::MailContent;
use domain::mail::kind::{MailKind, Recipient};
use domain::mail::merge;
use domain::products::questions::answer_as_text;
use domain::products::{Product, Slug, Wording};
use i18n::Language;
use mail::facts::{Brand, Facts, Person};

/// The contexts of all the mails of one lease, which are read together.
pub struct MailContexts {
    entries: HashMap<Id, Entry>,
    opted_out: HashSet<Id>,
    products: HashMap<Slug, Product>,
    places: HashMap<Id, Place>,
    invites: HashMap<Id, Invite>,
    broadcasts: HashMap<Id, Broadcast>,
    passes: HashMap<Id, Vec<String>>,
    steps: HashMap<Id, Step>,
}

/// The entry, product, invite and campaign that one mail is about.
#[derive(Clone, Copy)]
pub struct MailContext<'a> {
    pub entry: Option<&'a Entry>,
    pub has_opted_out: bool,
    pub product: Option<&'a Product>,
    rank: Option<i64>,
    /// The entry's invite, if it is still the one that the mail was queued for.
    pub invite: Option<&'a Invite>,
    pub broadcast: Option<&'a Broadcast>,
    pub step: Option<&'a Step>,
    /// The codes of the entry's unused guest passes, for a mail that lists them.
    pub passes: &'a [String],
}

impl MailContexts {
    #[boxed]
    pub async fn load(app: &App, tx: &mut Tx, mails: &[&Mail]) -> db::Result<Self> {
        let entries = entries::by_ids(tx, &entry_ids(mails, |_| true)).await?;
        let opted_out = opt_outs::among(tx, &app.keys, &Vec::from_iter(&entries)).await?;
        let invites = invites::of_entries(tx, &entry_ids(mails, MailKind::carries_invite)).await?;
        let passes = passes::unused(tx, &entry_ids(mails, MailKind::carries_passes)).await?;
        let broadcast_ids: Vec<_> = mails.iter().filter_map(|mail| mail.broadcast_id()).collect();
        let broadcasts = broadcasts::by_ids(tx, &broadcast_ids).await?;
        let step_ids: Vec<_> = mails.iter().filter_map(|mail| mail.step_id()).collect();
        let steps = sequences::by_ids(tx, &step_ids).await?;
        let mut slugs = HashSet::new();
        slugs.extend(entries.iter().map(|entry| &entry.product));
        slugs.extend(broadcasts.values().map(|broadcast| &broadcast.product));
        slugs.extend(steps.values().map(|step| &step.product));
        slugs.extend(mails.iter().filter_map(|mail| mail.tested_product()));
        let mut products = HashMap::new();
        for slug in slugs {
            if let Some(product) = products::get(tx, slug).await? {
                products.insert(slug.clone(), product);
            }
        }
        let waiting = entries.iter().filter(|entry| entry.status() == Status::Confirmed);
        let places = ranks::places(tx, &Vec::from_iter(waiting.map(|entry| entry.id))).await?;
        let entries = entries.into_iter().map(|entry| (entry.id, entry)).collect();
        Ok(Self { entries, opted_out, products, places, invites, broadcasts, passes, steps })
    }

    pub fn of(&self, mail: &Mail) -> MailContext<'_> {
        let entry = mail.entry_id.and_then(|id| self.entries.get(&id));
        let broadcast = mail.broadcast_id().and_then(|id| self.broadcasts.get(&id));
        let step = mail.step_id().and_then(|id| self.steps.get(&id));
        let slug = entry
            .map(|entry| &entry.product)
            .or(broadcast.map(|broadcast| &broadcast.product))
            .or(step.map(|step| &step.product))
            .or(mail.tested_product());
        let invite = mail.entry_id.and_then(|id| self.invites.get(&id));
        let passes = match mail.entry_id {
            Some(id) if mail.kind.carries_passes() => self.passes.get(&id),
            _ => None,
        };
        MailContext {
            entry,
            has_opted_out: mail.entry_id.is_some_and(|id| self.opted_out.contains(&id)),
            product: slug.and_then(|slug| self.products.get(slug)),
            rank: mail.entry_id.and_then(|id| self.places.get(&id)?.rank),
            invite: invite.filter(|invite| mail.invite_code() == Some(invite.code.as_str())),
            broadcast,
            step,
            passes: passes.map_or(&[], Vec::as_slice),
        }
    }
}

/// The entries of those mails whose kind is wanted.
fn entry_ids(mails: &[&Mail], is_wanted: fn(MailKind) -> bool) -> Vec<Id> {
    mails.iter().filter(|mail| is_wanted(mail.kind)).filter_map(|mail| mail.entry_id).collect()
}

impl MailContext<'_> {
    pub async fn recipient(self, tx: &mut Tx, mail: &Mail) -> db::Result<Option<EmailAddress>> {
        let address = match mail.kind.recipient() {
            Recipient::Given => mail.given_address().map(String::from),
            Recipient::Owner => return reach::owners_address(tx, self.product).await,
            Recipient::Entry => self.entry.map(|entry| entry.person.email.clone()),
        };
        Ok(address.and_then(|address| address.parse().ok()))
    }

    pub async fn facts(
        self,
        app: &App,
        tx: &mut Tx,
        mail: &Mail,
        to: &EmailAddress,
        now: Time,
    ) -> db::Result<Facts> {
        let kind = mail.kind;
        let date = now.start_of_second();
        let mut facts = Facts {
            date,
            expires_at: date + kind.link_life(app.config.confirm_ttl),
            key_id: app.keys.current_id(),
            to: to.for_delivery(),
            locale: Language::default().tag().into(),
            brand: self
                .product
                .map_or_else(|| Brand { name: "Waitlist".into(), ..Brand::default() }, Brand::from),
            wording: Wording::default(),
            person: None,
            offer: None,
        };
        if let Some(MailContent::TeamInvitation(link)) = &mail.content
            && let Some(invited) = db::team::admins::get(tx, link.admin).await?
        {
            facts.offer = Some(actions::team::admins::team::offer(tx, &invited).await?);
        }
        let Some(product) = self.product else { return Ok(facts) };
        if let Some(MailContent::AutomaticTest { sample, .. }) = &mail.content {
            let sample = preview::automatic_facts(app, tx, product, sample).await?;
            return Ok(Facts { to: facts.to, ..sample });
        }
        // Any other mail without an entry is a test of a campaign, so it shows a sample person too.
        let Some(entry) = self.entry else {
            let wording = self.wording(mail, product, Language::default());
            return Ok(Facts {
                to: facts.to,
                ..preview::sample(app, product, MailKind::Broadcast, wording, Language::default())
            });
        };
        let language = if kind.recipient() == Recipient::Entry {
            product.settings.language_for(entry.language()).unwrap_or_default()
        } else {
            Language::default()
        };
        let wording = self.wording(mail, product, language);
        let mut person = self.person(tx, kind, &wording, entry, product, now).await?;
        if let Some(reward) = mail.reward_id() {
            person.coupon = grants::coupon_for_mail(tx, entry.id, reward).await?;
        }
        facts.locale = language.tag().into();
        facts.person = Some(person);
        // A broadcast that has started cannot change, so its words need no copy in each mail's row.
        if self.broadcast.is_none() {
            facts.wording = wording;
        }
        Ok(facts)
    }

    fn wording(
        self,
        mail: &Mail,
        Product { settings, .. }: &Product,
        language: Language,
    ) -> Wording {
        match (self.broadcast, self.step, mail.reward_id()) {
            (Some(broadcast), ..) => broadcast.content.wording(),
            (_, Some(step), _) => step.wording(settings, language),
            (.., Some(reward)) => settings.reward_wording(reward),
            _ => settings.wording(mail.kind),
        }
    }

    async fn person(
        self,
        tx: &mut Tx,
        kind: MailKind,
        wording: &Wording,
        entry: &Entry,
        product: &Product,
        now: Time,
    ) -> db::Result<Person> {
        let is_campaign = matches!(kind, MailKind::Broadcast | MailKind::Step);
        let mut answers = BTreeMap::new();
        if is_campaign || kind.merges_answers() {
            answers = merged_answers(tx, entry.id, wording).await?;
        }
        let mut consent = None;
        if kind.asks_to_confirm() {
            consent = consents::wording(tx, entry.person.consent_id.as_deref()).await?;
        }
        let status = entry.standing.shown_status(now);
        let mut invite_is_given_away = false;
        if kind == MailKind::Reminder && status == Status::Admitted && !product.settings.launched {
            let invite = invites::of_entry(tx, entry.id).await?;
            invite_is_given_away = invite.as_ref().is_some_and(Invite::is_given_away);
        }
        let shares =
            is_campaign || (product.settings.invites_sharing() && status == Status::Confirmed);
        let share_route = match &entry.standing.referral_code {
            Some(code) if shares => Some(links::share(product.address(), code)),
            _ => None,
        };
        Ok(Person {
            id: entry.id,
            generation: entry.standing.generation,
            email: entry.address().map(|address| address.for_delivery()).unwrap_or_default(),
            status,
            position: entry.standing.position.unwrap_or_default(),
            rank: if product.settings.hide_ranks { None } else { self.rank },
            passes: self.passes.into(),
            coupon: None,
            referrals: entry.standing.referrals,
            share_route,
            consent,
            invite_code: self.invite.map(|invite| invite.code.to_string()).unwrap_or_default(),
            invite_time_left: self.invite.and_then(|invite| invite.time_left(now)),
            invite_is_given_away,
            answers,
        })
    }
}

/// The entry's answers that the wording merges in, by the name of their merge field.
async fn merged_answers(
    tx: &mut Tx,
    entry: Id,
    wording: &Wording,
) -> db::Result<BTreeMap<String, String>> {
    let mut fields = wording.merge_fields();
    fields.retain(|name| name.starts_with(merge::ANSWER_PREFIX));
    let mut merged = BTreeMap::new();
    if fields.is_empty() {
        return Ok(merged);
    }
    let stored: Value =
        serde_json::from_str(&answers::of_entry(tx, entry).await?).unwrap_or_default();
    for field in fields {
        if let Some(key) = field.strip_prefix(merge::ANSWER_PREFIX) {
            let text = answer_as_text(&stored[key]);
            merged.insert(field, text);
        }
    }
    Ok(merged)
}
