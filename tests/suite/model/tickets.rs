//! What visitors and strangers do with their tickets.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::story::Who;
use super::visitors::network_of;
use super::world::{EntryId, World};
use crate::support::*;

const STRANGERS_NETWORK: &str = "203.0.113.1";

/// Whose share link a join came through.
#[derive(Clone)]
pub enum Link {
    Member(EntryId),
    /// By its place among the tickets of the history.
    Ticket(usize),
}

#[derive(Clone)]
pub struct HeldTicket {
    pub ticket: Ticket,
    pub address: Who,
    /// Those that it has been for, the present one last.
    pub entries: Vec<EntryId>,
    pub through: Option<Link>,
}

impl HeldTicket {
    pub fn is_for(&self, entry: &EntryId) -> bool {
        self.entries.last() == Some(entry)
    }
}

impl World {
    fn newest_ticket(&self, who: Who) -> Option<usize> {
        self.history.tickets.iter().rposition(|held| held.address == who)
    }

    /// The link that this person would pass on, with its code.
    pub fn link_of(&self, who: Who) -> Option<(Link, String)> {
        let entry = self.entry(who)?;
        if let Some(code) = entry.referral_code {
            return Some((Link::Member(entry.id), code));
        }
        let index = self.history.tickets.iter().rposition(|held| held.is_for(&entry.id))?;
        Some((Link::Ticket(index), self.history.tickets[index].ticket.code.clone()))
    }

    pub async fn take_ticket(
        &mut self,
        who: Who,
        network: &str,
        link: Option<(Link, String)>,
    ) -> Result<()> {
        self.type_in(who);
        let (through, code) = link.unzip();
        let body = json!({"email": who, "product": "launch", "ticket": true, "ref": code});
        let reply = self.app.post("/v1/waitlist").peer(network).json(body).await;
        if self.history.has_launched {
            reply.is(403);
            return Ok(());
        }
        let ticket = Ticket::of(&reply.is(202).json());
        let is_unique = self.share_codes.insert(ticket.code.clone());
        ensure!(is_unique, "a share link was given twice: to {who}");
        let entry = self.look_up(who).await;
        ensure!(entry.is_some(), "an accepted join left no entry: {who}");
        let entries = vec![entry.unwrap().id];
        self.history.tickets.push(HeldTicket { ticket, address: who, entries, through });
        Ok(())
    }

    pub async fn type_as_stranger(&mut self, who: Who, through: Option<Who>) -> Result<()> {
        let link = through.and_then(|referrer| self.link_of(referrer));
        self.take_ticket(who, STRANGERS_NETWORK, link).await
    }

    /// Through the newest ticket of an address, even one that a member has taken since confirming.
    pub async fn befriend_ticket(&mut self, who: Who, of: Who) -> Result<()> {
        let Some(index) = self.newest_ticket(of) else { return Ok(()) };
        let code = self.history.tickets[index].ticket.code.clone();
        self.take_ticket(who, &network_of(who), Some((Link::Ticket(index), code))).await?;
        self.observe().await?;
        self.type_code(who, who).await
    }

    /// Types the newest code that one address has been sent into the newest ticket of another, or
    /// of the same.
    pub async fn type_code(&mut self, of: Who, into: Who) -> Result<()> {
        let mut mails = self.history.inbox.iter().rev().filter(|mail| mail.to == of);
        let code = mails.find_map(|mail| mail.code.clone());
        let Some((code, index)) = code.zip(self.newest_ticket(into)) else { return Ok(()) };
        let before = self.entry(of);
        let reply = self.app.enter_code(&self.history.tickets[index].ticket, &code).await;
        if reply.status != 200 {
            reply.is(400);
            return Ok(());
        }

        let is_theirs =
            before.as_ref().is_some_and(|it| self.history.tickets[index].is_for(&it.id));
        ensure!(of == into || is_theirs, "a code opened another address: {of}'s, as {into}");
        let token = token_in(reply.json()["statusUrl"].as_str().unwrap()).to_owned();
        let opened = self.app.get(&format!("/v1/waitlist/status?token={token}")).await.is(200);
        let position = self.look_up(of).await.and_then(|entry| entry.position);
        ensure!(
            position.is_some() && opened.json()["position"] == json!(position),
            "a code led to someone else's page: {of}, {}",
            opened.body
        );
        // Confirming is the person's own new consent.
        if before.is_some_and(|entry| entry.status == "pending") {
            self.history.opted_out.remove(of);
        }
        Ok(())
    }

    /// Where both addresses are the same, this is "Send it again".
    pub async fn correct_ticket(&mut self, from: Who, to: Who) -> Result<()> {
        let Some(index) = self.newest_ticket(from) else { return Ok(()) };
        let held = self.history.tickets[index].clone();
        self.type_in(to);
        let body = json!({"token": held.ticket.token, "email": to});
        let call = self.app.post("/v1/waitlist/ticket/correct").peer(&network_of(to));
        let reply = call.json(body).await;
        if reply.status != 202 {
            assert!([400, 403].contains(&reply.status), "{}", reply.body);
            return Ok(());
        }
        let ticket = Ticket::of(&reply.json());
        ensure!(
            (ticket.number, &ticket.code) == (held.ticket.number, &held.ticket.code),
            "a correction changed the number or the link: {:?} to {ticket:?}",
            held.ticket
        );
        let entry = self.look_up(to).await;
        ensure!(entry.is_some(), "an accepted correction left no entry: {to}");
        let moved = &mut self.history.tickets[index];
        moved.entries.push(entry.unwrap().id);
        (moved.ticket, moved.address) = (ticket, to);

        for left in self.entries.iter().filter(|entry| held.is_for(&entry.id)) {
            let has_other_claim = self.history.tickets.iter().any(|other| other.is_for(&left.id))
                || self.history.has_claimed_code.contains(&left.id)
                || self.history.vouched_for.contains(&left.id);
            if left.status == "pending" && !has_other_claim {
                self.may_go.insert(left.id.clone());
            }
        }
        Ok(())
    }

    /// The entries whose links the joins of this one came through.
    pub fn possible_referrers(&self, friend: &EntryId) -> BTreeSet<&EntryId> {
        let mut referrers = BTreeSet::new();
        for held in self.history.tickets.iter().filter(|held| held.entries.contains(friend)) {
            match &held.through {
                Some(Link::Member(id)) => referrers.extend([id]),
                Some(Link::Ticket(index)) => {
                    referrers.extend(&self.history.tickets[*index].entries)
                }
                None => {}
            }
        }
        referrers
    }
}
