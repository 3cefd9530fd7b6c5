//! What the database knows of a batch of people, and so what becomes of each.
//!
//! A plan has each person once, so no treatment depends on another, and a dry run's counts are exact.

use std::collections::{HashMap, HashSet};

use app::App;
use clock::Time;
use db::Conn;
use db::line::entries;
use db::mail::{opt_outs, suppressions};
use domain::boxed;
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::mail::SuppressionReason;
use domain::products::Slug;
use domain::referrals::code::ReferralCode;
use import::{Options, Ours, Person, Standing};

/// A person, with what can be worked out before the lock is taken.
pub struct Newcomer {
    pub person: Person,
    /// `None` for an erased entry in our own export.
    pub identity: Option<Identity>,
}

pub(super) struct Identity {
    pub address: EmailAddress,
    key: String,
    pub hash: String,
}

impl Newcomer {
    pub fn new(app: &App, mut person: Person, options: &Options) -> Self {
        // Those who must confirm again start afresh, wherever the file came from.
        if options.ask_to_confirm {
            person.ours = None;
        }
        let identity = person.address().map(|address| Identity {
            key: address.key(),
            hash: suppressions::hash(&app.keys, &address),
            address,
        });
        Self { person, identity }
    }

    pub fn ours(&self) -> Option<&Ours> {
        self.person.ours.as_deref()
    }

    /// Why the file says that their address must get no mail from any product.
    pub fn suppression(&self) -> Option<SuppressionReason> {
        self.ours().and_then(|ours| ours.suppressed).or(self.person.standing.suppression())
    }

    /// The code that our own export gives them.
    pub fn own_code(&self) -> Option<ReferralCode> {
        self.ours().and(self.person.code.as_ref())?.as_ours()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    Add,
    AddUnconfirmed,
    /// Add a row of our own export just as it is.
    Copy,
    /// Mail a link to confirm, adding them first if they are new.
    Ask,
    Confirm,
    Present,
    /// The owner has since corrected this address.
    Corrected,
    Skip,
    OptOut,
}

pub struct StoredPeople {
    pub entries: HashMap<Id, Entry>,
    by_address: HashMap<String, Id>,
    /// The IDs in our own export that are not the same here.
    renamed: HashMap<Id, Id>,
    pub taken_codes: HashSet<ReferralCode>,
    opted_out: HashSet<String>,
    /// The hashes of corrected addresses, each with the entry that had it, where that is known.
    corrected: HashMap<String, Option<Id>>,
    suppressed: HashSet<String>,
}

impl StoredPeople {
    #[boxed]
    pub async fn load(
        conn: &mut Conn,
        app: &App,
        product: &Slug,
        people: &[Newcomer],
        options: &Options,
    ) -> db::Result<Self> {
        let identities = || people.iter().filter_map(|person| person.identity.as_ref());
        let addresses: Vec<_> = identities().map(|it| (product, it.key.clone())).collect();
        let hashes: Vec<_> = identities().map(|it| it.hash.as_str()).collect();
        let in_product: Vec<_> = hashes.iter().map(|hash| (product, *hash)).collect();
        let codes: Vec<_> = people.iter().filter_map(Newcomer::own_code).collect();
        let ours = || people.iter().filter_map(Newcomer::ours);
        let ids = ours().flat_map(|ours| [Some(ours.id), ours.referred_by]).flatten().collect();

        let renamed = renamed(conn, app, product, ids).await?;
        let corrected = db::line::corrected_addresses::among(conn, &in_product).await?;
        let mut known_ids: Vec<_> =
            ours().map(|it| *renamed.get(&it.id).unwrap_or(&it.id)).collect();
        known_ids.extend(corrected.values().flatten());
        let mut found = entries::by_addresses(conn, &addresses).await?;
        found.extend(entries::by_ids(conn, &known_ids).await?);
        let code_owners: Vec<_> = entries::owners_of_codes(&codes).on(conn).await?;
        let may_be_suppressed = if options.ignores_suppressions { &[] } else { &hashes[..] };
        Ok(Self {
            by_address: found
                .iter()
                .filter_map(|it| Some((it.person.email_key.clone()?, it.id)))
                .collect(),
            entries: found.into_iter().map(|entry| (entry.id, entry)).collect(),
            renamed,
            taken_codes: code_owners
                .iter()
                .filter_map(|((_, code), _)| code.parse().ok())
                .collect(),
            opted_out: opt_outs::among(conn, &in_product)
                .await?
                .into_iter()
                .map(|(_, hash)| hash)
                .collect(),
            corrected,
            suppressed: suppressions::among(conn, may_be_suppressed).await?.into_keys().collect(),
        })
    }

    pub fn local_id(&self, id: Id) -> Id {
        *self.renamed.get(&id).unwrap_or(&id)
    }

    /// Finds a person's entry by address, or else by ID, since the address may be corrected or erased.
    pub fn entry_of(&self, person: &Newcomer) -> Option<&Entry> {
        let by_address = person.identity.as_ref().and_then(|it| self.by_address.get(&it.key));
        let id = by_address.copied().or_else(|| Some(self.local_id(person.ours()?.id)))?;
        self.entries.get(&id)
    }

    /// The entry that a row which is out unsubscribes. It may have another address by now.
    pub fn entry_to_unsubscribe(&self, newcomer: &Newcomer) -> Option<&Entry> {
        let standing = newcomer.person.standing;
        let has_opted_out = standing == Standing::OptedOut
            || newcomer.ours().is_some_and(|ours| ours.unsubscribed_at.is_some());
        if !has_opted_out && self.is_suppressed(newcomer) {
            return None;
        }
        let entry = self.entry_of(newcomer);
        // A mistyped address's bounce says nothing of the one that it was corrected to.
        if entry.is_some() || standing == Standing::Bounced {
            return entry;
        }
        let former_holder = self.corrected.get(&newcomer.identity.as_ref()?.hash)?;
        self.entries.get(former_holder.as_ref()?)
    }

    /// Whether a row of our own export only repeats that its entry has left or was rejected, which
    /// is no opt-out.
    pub fn only_repeats_status(&self, newcomer: &Newcomer) -> bool {
        let Some((ours, entry)) = newcomer.ours().zip(self.entry_of(newcomer)) else {
            return false;
        };
        newcomer.person.standing == Standing::OptedOut
            && ours.unsubscribed_at.is_none()
            && matches!(ours.status, Status::Left | Status::Rejected)
            && ours.status == entry.status()
    }

    /// The turn that our own export gives someone who is new here.
    pub fn turn_to_copy(&self, person: &Newcomer) -> Option<i64> {
        let turn = person.ours()?.turn?;
        if self.entry_of(person).is_some() {
            return None;
        }
        Some(turn)
    }

    pub fn is_suppressed(&self, person: &Newcomer) -> bool {
        person.identity.as_ref().is_some_and(|it| self.suppressed.contains(&it.hash))
    }

    pub fn treatment(&self, newcomer: &Newcomer, options: &Options) -> Treatment {
        let standing = newcomer.person.standing;
        let entry = self.entry_of(newcomer);
        let opted_out =
            newcomer.identity.as_ref().is_some_and(|it| self.opted_out.contains(&it.hash));
        let is_out_here = self.is_suppressed(newcomer)
            || opted_out
            || entry
                .is_some_and(|it| it.standing.unsubscribed_at.is_some() || it.status().is_out());
        let is_copy = newcomer.ours().is_some() && entry.is_none();
        // An entry that arrives as suppressed revives nobody, but an erased address must stay so.
        if is_copy && (!is_out_here || (standing.suppression().is_some() && !opted_out)) {
            return Treatment::Copy;
        }
        if standing.is_out() {
            return Treatment::OptOut;
        }
        if is_out_here {
            return Treatment::Skip;
        }
        let identity = newcomer.identity.as_ref();
        if entry.is_none() && identity.is_some_and(|it| self.corrected.contains_key(&it.hash)) {
            return Treatment::Corrected;
        }
        match entry {
            // They are in already, and have no place to confirm.
            None if standing == Standing::Admitted => Treatment::Add,
            None if options.ask_to_confirm => Treatment::Ask,
            None if standing == Standing::Unconfirmed => Treatment::AddUnconfirmed,
            None => Treatment::Add,
            Some(entry) if entry.status() != Status::Pending => Treatment::Present,
            // This entry was imported before, and has never been mailed.
            Some(entry)
                if options.ask_to_confirm && entry.standing.cooldown_until == Time::LONG_AGO =>
            {
                Treatment::Ask
            }
            Some(_) if options.ask_to_confirm || standing == Standing::Unconfirmed => {
                Treatment::Present
            }
            Some(_) => Treatment::Confirm,
        }
    }
}

/// Gives a stand-in to each of these IDs that another product has, or had at an earlier run.
async fn renamed(
    conn: &mut Conn,
    app: &App,
    product: &Slug,
    ids: Vec<Id>,
) -> db::Result<HashMap<Id, Id>> {
    let mut stand_ins: HashMap<_, _> =
        ids.into_iter().map(|id| (id, stand_in(app, product, id))).collect();
    let both: Vec<_> = stand_ins.iter().flat_map(|(id, stand_in)| [*id, *stand_in]).collect();
    let holders = entries::products_of(conn, &both).await?;
    stand_ins.retain(|id, stand_in| {
        holders.get(id).map_or(holders.contains_key(stand_in), |holder| holder != product)
    });
    Ok(stand_ins)
}

/// Derives an ID that is the same at every run, so that a friend finds their referrer and nobody is
/// added twice. It keeps the ID's time, and the order of IDs made in one millisecond.
fn stand_in(app: &App, product: &Slug, id: Id) -> Id {
    let shift = app.keys.hash("imported id", &product.to_string());
    let shift = shift.get(..16).and_then(|hex| u128::from_str_radix(hex, 16).ok()).unwrap_or(1);
    Id::from_bytes(u128::from_be_bytes(id.to_bytes()).wrapping_add(shift).to_be_bytes())
}
