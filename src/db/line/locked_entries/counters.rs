//! Changes to a locked product in memory: its settings, and the counters of its line.

use super::LockedEntries;
use domain::line::standing::Numbers;
use domain::line::ticket::record::{TicketRecord, TicketState};
use domain::products::{Counters, Order, Product, Slug};

impl LockedEntries {
    pub fn change_product(&mut self, slug: &Slug) -> Option<&mut Product> {
        let settings = &self.products.get(slug)?.settings;
        self.settings_before.entry(slug.clone()).or_insert_with(|| settings.clone());
        self.changed_counters.insert(slug.clone());
        self.products.get_mut(slug)
    }

    pub fn change_counters(&mut self, slug: &Slug) -> Option<&mut Counters> {
        self.changed_counters.insert(slug.clone());
        self.products.get_mut(slug).map(|product| &mut product.counters)
    }

    pub fn next_numbers(&mut self, slug: &Slug) -> Option<Numbers> {
        Some(Numbers { position: self.next_position(slug)?, turn: self.take_turns(slug, 1)? })
    }

    pub fn next_position(&mut self, slug: &Slug) -> Option<i64> {
        let counters = self.change_counters(slug)?;
        counters.last_position += 1;
        Some(counters.last_position)
    }

    /// Takes the next `count` turns, and gives the first of them.
    pub fn take_turns(&mut self, slug: &Slug, count: i64) -> Option<i64> {
        let counters = self.change_counters(slug)?;
        counters.last_turn += count;
        Some(counters.last_turn - count + 1)
    }

    /// Takes the next turn, where the order is that of joining.
    pub fn turn_to_hold(&mut self, slug: &Slug) -> Option<i64> {
        if self.product(slug)?.settings.order != Order::Joined {
            return None;
        }
        self.take_turns(slug, 1)
    }

    /// Closes and empties a ticket, and counts a turn that it still holds as unused. The caller
    /// saves the ticket.
    pub fn close_ticket(&mut self, record: &mut TicketRecord) {
        let was_open = record.state == TicketState::Open;
        let had_turn = record.turn.take().is_some();
        if let Some(counters) = self.change_counters(&record.product) {
            if was_open {
                counters.open_tickets -= 1;
            }
            if had_turn {
                counters.unused_turns += 1;
            }
        }
        if was_open {
            record.state = TicketState::Closed;
        }
        record.empty();
    }
}
