//! The private part of a ticket: its address's entry, its turn and its contents. A stranger must
//! learn none of this.

use serde::{Deserialize, Serialize};

use super::{Ticket, TicketName};
use crate::columns::columns;
use crate::id::Id;
use crate::line::device::Device;
use crate::line::entry::Entry;
use crate::line::joined_by::JoinedBy;
use crate::products::Slug;
use clock::Time;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TicketKind {
    /// The oldest ticket of a pending entry that a join made. Its answers and details are stored in
    /// that entry.
    First,
    /// Any other join's ticket. It stores its own answers and details until it is closed.
    Further,
    /// The ticket of "Find my place". Its only use is to accept a six-digit code.
    Search,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TicketState {
    /// It counts towards later tickets' numbers.
    Open,
    Closed,
    /// Its page is not shown any more.
    Over,
}

/// The private columns of a ticket's row. [`Ticket`] has those that its holder may see.
#[derive(Debug, Clone, row_derive::FromRow)]
pub struct TicketRecord {
    pub product: Slug,
    pub serial: i64,
    pub created_at: Time,
    pub kind: TicketKind,
    pub state: TicketState,
    /// `None` once its time is up, and for a ticket of release 0.2.0.
    pub address_hash: Option<String>,
    /// Its address's entry. `None` for a filled honeypot, and once that entry is erased or deleted.
    pub entry_id: Option<Id>,
    /// The entry that its link credits. A ticket for someone who had confirmed has none until it
    /// is proved. Otherwise a stranger could watch their standing move, or get them flagged.
    pub credited_id: Option<Id>,
    /// When it was issued for its present address.
    pub issued_at: Time,
    /// An ID from the moment of its join, which orders it among entries.
    pub age: Option<Id>,
    /// The turn that is held for this ticket, until the hold ends.
    pub turn: Option<i64>,
    /// When it last caused a mail.
    pub mailed_at: Option<Time>,
    pub proved_at: Option<Time>,
    /// Since when it says "Confirmed".
    pub confirmed_at: Option<Time>,
    pub network_hash: Option<String>,
    /// The key of the network's stock of joins that this join was taken from.
    pub stock_key: Option<String>,
    /// The serial of the ticket through whose link this one came.
    pub via: Option<i64>,
    /// The member through whose link it came.
    pub referrer_id: Option<Id>,
    /// The shared code or guest pass that it has brought.
    pub code_id: Option<Id>,
    /// [`TicketDetails`], as JSON.
    pub details: Option<String>,
    /// The size of the ticket's answers. They can be large, so they are read only when an entry
    /// takes them.
    pub answers_bytes: Option<i64>,
}

columns!(TicketRecord:
    product, serial, created_at, kind, state, address_hash, entry_id, credited_id, issued_at, age,
    turn, mailed_at, proved_at, confirmed_at, network_hash, stock_key, via, referrer_id, code_id,
    details; without answers_bytes
);

impl TicketRecord {
    /// Makes a closed ticket that has an address and no entry.
    pub fn of(ticket: &Ticket, kind: TicketKind) -> Self {
        Self {
            product: ticket.product.clone(),
            serial: ticket.serial,
            created_at: ticket.created_at,
            kind,
            state: TicketState::Closed,
            address_hash: ticket.address_hash.clone(),
            entry_id: None,
            credited_id: None,
            issued_at: ticket.created_at,
            age: None,
            turn: None,
            mailed_at: None,
            proved_at: None,
            confirmed_at: None,
            network_hash: None,
            stock_key: None,
            via: None,
            referrer_id: None,
            code_id: None,
            details: None,
            answers_bytes: None,
        }
    }

    pub fn is_among(&self, names: &[TicketName]) -> bool {
        names.iter().any(|name| {
            (&name.product, name.serial, name.created_at)
                == (&self.product, self.serial, self.created_at)
        })
    }

    /// Whether it still has what its join brought.
    pub fn has_contents(&self) -> bool {
        self.kind == TicketKind::First || self.answers_bytes.is_some()
    }

    pub fn age(&self) -> Id {
        self.age.unwrap_or(Id::first_at(self.created_at))
    }

    /// Newer tickets sort last.
    pub fn recency(&self) -> (Time, i64) {
        (self.issued_at, self.serial)
    }

    pub fn is_from(&self, network_hash: Option<&str>) -> bool {
        network_hash.is_some() && self.network_hash.as_deref() == network_hash
    }

    /// Forgets what its join brought. `via` stays, so that it follows the ticket that referred it.
    pub fn empty(&mut self) {
        if self.kind == TicketKind::First {
            self.kind = TicketKind::Further;
        }
        self.network_hash = None;
        self.stock_key = None;
        self.referrer_id = None;
        self.code_id = None;
        self.details = None;
        self.answers_bytes = None;
    }
}

/// What a join says of its person, besides their answers and their referrer.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TicketDetails {
    pub locale: Option<String>,
    pub source: Option<String>,
    pub device: Option<Device>,
    pub came_by: Option<String>,
    pub joined_by: Option<JoinedBy>,
    pub consent_id: Option<String>,
    /// `None` unless our form showed the wording.
    pub agreed_at: Option<Time>,
}

impl TicketDetails {
    pub fn of_entry(Entry { person, standing, .. }: &Entry) -> Self {
        Self {
            locale: person.locale.clone(),
            source: person.source.clone(),
            device: person.device,
            came_by: person.came_by.clone(),
            joined_by: person.joined_by,
            consent_id: person.consent_id.clone(),
            agreed_at: standing.agreed_at,
        }
    }

    pub fn copy_to(self, Entry { person, standing, .. }: &mut Entry) {
        person.locale = self.locale;
        person.source = self.source;
        person.device = self.device;
        person.came_by = self.came_by;
        person.joined_by = self.joined_by;
        person.consent_id = self.consent_id;
        standing.agreed_at = self.agreed_at;
    }

    pub fn to_json(&self) -> String {
        serde_json::json!(self).to_string()
    }
}
