//! Whom the code in a share link names.

use std::collections::HashMap;

use db::Conn;
use db::engine::trip::{Answers, Trip};
use db::line::{entries, tickets};
use db::referrals::aliases;
use domain::boxed;
use domain::id::Id;
use domain::keys::Keys;
use domain::line::ticket::TicketCodes;
use domain::line::ticket::record::TicketRecord;
use domain::products::{Product, Slug};
use domain::referrals::code::GivenCode;

/// What a share link stands for.
#[derive(Clone, Copy)]
pub enum Referrer<'a> {
    Member(Id),
    /// A ticket, with its record. The record is `None` once the ticket's time is up, and the link then
    /// credits nobody.
    Ticket(Option<&'a TicketRecord>),
}

impl Referrer<'_> {
    pub fn credited(self) -> Option<Id> {
        match self {
            Self::Member(id) => Some(id),
            Self::Ticket(record) => record?.credited_id,
        }
    }
}

/// The referrers that some codes name. A code can be a member's, a ticket's, or one that an
/// imported entry had in another tool.
#[derive(Default)]
pub struct Referrers {
    members: HashMap<(Slug, String), Id>,
    serials: HashMap<(Slug, String), i64>,
    records: HashMap<(Slug, i64), TicketRecord>,
}

impl Referrers {
    #[boxed]
    pub async fn look_up(
        conn: &mut Conn,
        keys: &Keys,
        codes: &[(&Product, &GivenCode)],
    ) -> db::Result<Self> {
        let mut trip = Trip::default();
        let referrers = Self::ask(&mut trip, keys, codes)?;
        referrers(&trip.make(conn).await?)
    }

    /// Adds the look-ups to a trip, and returns the function that reads their answers.
    pub fn ask(
        trip: &mut Trip,
        keys: &Keys,
        codes: &[(&Product, &GivenCode)],
    ) -> db::Result<impl FnOnce(&Answers) -> db::Result<Self> + use<>> {
        let mut found = Self::default();
        let mut others = Vec::new();
        for &(product, code) in codes {
            match TicketCodes::of(product, keys).serial(code) {
                Some(serial) => {
                    found.serials.insert((product.slug.clone(), code.to_string()), serial);
                }
                None => others.push((&product.slug, code)),
            }
        }
        let serials: Vec<_> =
            found.serials.iter().map(|((slug, _), serial)| (slug, *serial)).collect();
        let records = trip.add(tickets::records(&serials))?;
        let ours: Vec<_> = others.iter().filter_map(|(_, code)| code.as_ours()).collect();
        let imported = trip.add(aliases::owners(&others))?;
        let ours = trip.add(entries::owners_of_codes(&ours))?;
        Ok(move |answers: &Answers| {
            let records: Vec<_> = answers.to(records)?;
            found.records = records
                .into_iter()
                .map(|record| ((record.product.clone(), record.serial), record))
                .collect();
            found.members = answers.to(imported)?;
            found.members.extend(answers.to::<_, Vec<_>>(ours)?);
            Ok(found)
        })
    }

    /// Gives whom a code names. A ticket's code always names that ticket, whatever has become of
    /// its address.
    pub fn named_by(&self, product: &Slug, code: &GivenCode) -> Option<Referrer<'_>> {
        let key = (product.clone(), code.to_string());
        if let Some(serial) = self.serials.get(&key) {
            return Some(Referrer::Ticket(self.records.get(&(key.0, *serial))));
        }
        let by_our_code = || self.members.get(&(product.clone(), code.as_ours()?.to_string()));
        self.members.get(&key).or_else(by_our_code).copied().map(Referrer::Member)
    }

    /// The first of these codes that names anyone.
    pub fn first(&self, product: &Slug, codes: &[GivenCode]) -> Option<Referrer<'_>> {
        codes.iter().find_map(|code| self.named_by(product, code))
    }
}
