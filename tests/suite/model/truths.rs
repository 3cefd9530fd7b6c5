//! What holds after every step. A message names the broken truth before its colon.

use std::collections::BTreeSet;

use actions::hosting::doctor;
use anyhow::{Result, ensure};

use super::world::{Entry, Received, World};
use crate::support::*;

impl World {
    pub async fn check_truths(&self) -> Result<()> {
        self.opt_outs_are_not_exported().await?;
        self.turns_are_given_once().await?;
        self.credits_go_once_to_the_referrer()?;
        self.coupons_go_once_from_their_own_pool().await?;
        self.entry_figures_equal_a_recount().await?;
        self.confirming_figures_equal_a_recount().await?;
        self.mail_figures_equal_a_recount().await?;
        self.erased_addresses_are_nowhere().await
    }

    pub fn may_be_sent(&self, mail: &Received) -> Result<()> {
        let Received { to, subject, .. } = mail;
        // An invite is what the person joined for.
        let is_update = mail.is_bulk && !mail.text.contains("/invite/");
        ensure!(
            !(is_update && self.history.opted_out.contains(to)),
            "someone who opted out was mailed: {to}, {subject:?}"
        );
        if subject.starts_with("Broadcast ") || subject.starts_with("Step ") {
            let is_copy = |other: &Received| other.entry == mail.entry && other.subject == *subject;
            ensure!(
                !self.history.inbox.iter().any(is_copy),
                "a mail came twice: {to}, {subject:?}"
            );
        }
        if let Some(named) = self.history.step_filters.get(subject) {
            let mut mails = self.history.inbox.iter().chain([mail]);
            let has_had_address = mails.any(|it| it.entry == mail.entry && it.to == *named);
            ensure!(has_had_address, "a step went beyond its filter: {to}, {subject:?}");
        }
        Ok(())
    }

    async fn opt_outs_are_not_exported(&self) -> Result<()> {
        if self.history.opted_out.is_empty() {
            return Ok(());
        }
        for address in self.safe_to_mail().await {
            let has_opted_out = self.history.opted_out.contains(&address);
            ensure!(!has_opted_out, "someone who opted out is exported as safe: {address}");
        }
        Ok(())
    }

    pub fn nobody_vanished(&self, now: &[Entry]) -> Result<()> {
        for before in self.entries.iter().filter(|entry| entry.status != "erased") {
            let after = now.iter().find(|entry| entry.id == before.id);
            let is_there = after.is_some_and(|entry| entry.email == before.email);
            ensure!(is_there || self.may_go.contains(&before.id), "someone vanished: {before:?}");
            if let Some(after) = after
                && before.position.is_some()
            {
                ensure!(after.position == before.position, "a position changed: {before:?}");
                let has_counted = now
                    .iter()
                    .any(|it| before.referred_by.as_ref() == Some(&it.id) && it.referrals > 0);
                ensure!(
                    !has_counted || after.referred_by == before.referred_by,
                    "a friend who had counted went to another referrer: {before:?}"
                );
            }
        }
        Ok(())
    }

    async fn turns_are_given_once(&self) -> Result<()> {
        let shared = "SELECT CAST(turn AS TEXT) FROM entries WHERE turn IS NOT NULL
            GROUP BY product, turn HAVING COUNT(*) > 1";
        let shared = self.app.texts(shared).await;
        ensure!(shared.is_empty(), "a turn was given twice: {shared:?}");
        Ok(())
    }

    fn credits_go_once_to_the_referrer(&self) -> Result<()> {
        for entry in &self.entries {
            let confirmed = (self.entries.iter())
                .filter(|it| it.referred_by.as_ref() == Some(&entry.id) && it.position.is_some());
            ensure!(
                entry.referrals <= confirmed.count(),
                "someone has more credits than friends: {entry:?}"
            );
            if let Some(referrer) = &entry.referred_by {
                ensure!(
                    *referrer != entry.id && self.possible_referrers(&entry.id).contains(referrer),
                    "someone has a referrer whose link they never used: {entry:?}"
                );
            }
        }
        Ok(())
    }

    async fn coupons_go_once_from_their_own_pool(&self) -> Result<()> {
        for reward in &self.history.rewards {
            let mut holders = BTreeSet::new();
            for code in &reward.coupons {
                let mut holder = None;
                for mail in self.history.inbox.iter().filter(|mail| mail.text.contains(code)) {
                    let is_right = mail.text.contains(&reward.name);
                    ensure!(is_right, "a coupon came with another reward: {code}, {}", mail.text);
                    let first = *holder.get_or_insert(&mail.entry);
                    ensure!(*first == mail.entry, "a coupon went to two people: {code}");
                }
                let is_their_first = holder.is_none_or(|holder| holders.insert(holder));
                ensure!(is_their_first, "someone got two coupons of one reward: {code}");
            }
            let pool = self.app.read(&self.coupons_route(reward).await).await;
            let (left, given) = (number(&pool["left"]), number(&pool["given"]));
            ensure!(
                left + given == reward.coupons.len(),
                "a pool differs from its coupons: {pool} for {:?}",
                reward.coupons
            );
            ensure!(
                given == holders.len() || (self.has_disturbed_mail && given > holders.len()),
                "a spent coupon did not arrive: {pool}, and {} arrived",
                holders.len()
            );
        }
        Ok(())
    }

    async fn entry_figures_equal_a_recount(&self) -> Result<()> {
        let violations = doctor::violations(&self.app.node).await?;
        ensure!(violations.is_empty(), "the doctor objects: {violations:?}");

        let product = self.app.read("/products/launch").await;
        for (status, shown) in product["counts"].as_object().unwrap() {
            let count = self.entries.iter().filter(|entry| entry.status == *status).count();
            ensure!(number(shown) == count, "a count is wrong: {shown} {status}, and not {count}");
        }
        let ranks: Vec<_> = self.line().iter().map(|entry| entry.rank.unwrap_or(0)).collect();
        ensure!(ranks.iter().copied().eq(1..=ranks.len() as i64), "ranks are wrong: {ranks:?}");

        let funnel = self.app.read("/products/launch/funnel?days=365").await;
        for source in funnel["sources"].as_array().unwrap() {
            let is_possible = number(&source["confirms"]) <= number(&source["joins"]);
            ensure!(is_possible, "more confirmed than joined: {source}");
        }
        Ok(())
    }

    /// Whoever was purged or erased stays counted, so a count may pass the recount by that many.
    async fn confirming_figures_equal_a_recount(&self) -> Result<()> {
        let funnel = self.app.read("/products/launch/funnel?days=365").await;
        let figures = &funnel["confirming"];
        let sum = |rows: &Value, name: &str| -> usize {
            rows.as_array().unwrap().iter().map(|row| number(&row[name])).sum()
        };
        let recount = async |condition: &str| {
            self.app.rows_in(&format!("entries WHERE {condition}")).await as usize
        };
        for row in figures["ways"].as_array().unwrap() {
            let count =
                recount(&format!("confirmed_by = '{}'", row["way"].as_str().unwrap())).await;
            ensure!(number(&row["confirms"]) == count, "a way is miscounted: {row}, not {count}");
        }

        let gone = sum(&funnel["sources"], "joins").saturating_sub(recount("email <> ''").await);
        let by_mail = "mailbox_provider IS NOT NULL AND confirmed_by IN ('code', 'link')";
        let confirmed = recount(by_mail).await;
        let joined = confirmed + recount("mailbox_provider IS NOT NULL AND position IS NULL").await;
        let too_soon = number(&figures["tooSoon"]);
        ensure!(
            (joined..=joined + gone).contains(&(sum(&figures["providers"], "joins") + too_soon)),
            "the providers' joins are miscounted: {figures}, for {joined} and {gone} gone"
        );
        let possible = confirmed.saturating_sub(too_soon)..=confirmed + gone;
        ensure!(
            possible.contains(&sum(&figures["providers"], "confirms")),
            "the providers' confirmations are miscounted: {figures}, for {confirmed}"
        );
        Ok(())
    }

    async fn mail_figures_equal_a_recount(&self) -> Result<()> {
        let steps = self.app.read("/products/launch/sequence").await["steps"].take();
        let broadcasts = self.app.read("/products/launch/broadcasts").await["broadcasts"].take();
        for mailing in steps.as_array().unwrap().iter().chain(broadcasts.as_array().unwrap()) {
            let subject = mailing["subject"].as_str().unwrap();
            let arrived = self.history.inbox.iter().filter(|mail| mail.subject == subject).count();
            let sent = number(&mailing["sent"]);
            ensure!(sent == arrived, "a count of sent mail is wrong: {arrived}, but {mailing}");

            let counted = sent + number(&mailing["skipped"]) + number(&mailing["failed"]);
            ensure!(
                counted <= self.history.addresses.len(),
                "a mail counts someone twice: {mailing}"
            );
            if mailing["state"] == "sent" {
                let is_whole = counted == number(&mailing["recipients"]);
                ensure!(is_whole, "a broadcast's outcomes do not add up: {mailing}");
            }
        }
        Ok(())
    }

    async fn erased_addresses_are_nowhere(&self) -> Result<()> {
        if self.history.erased.is_empty() {
            return Ok(());
        }
        let stored = self.app.everything_stored().await;
        for address in &self.history.erased {
            let encoded = address.replace('@', "%40");
            let row = stored.lines().find(|row| row.contains(address) || row.contains(&encoded));
            ensure!(row.is_none(), "an erased address is stored: {address} in {row:?}");
        }
        Ok(())
    }
}

/// Zero for a figure that is not shown.
fn number(figure: &Value) -> usize {
    if figure.is_null() { 0 } else { figure.as_u64().unwrap() as usize }
}
