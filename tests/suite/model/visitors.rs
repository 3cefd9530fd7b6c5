//! What visitors do, with the links that they have been sent.

use anyhow::{Result, ensure};

use super::story::{SHARED_CODE, Who};
use super::world::{EntryId, World};
use crate::support::{Step as RelayStep, *};

/// The least that the dashboard takes for a flood.
const FLOOD: usize = 100;

/// One for each person, since friends on one network are flagged.
pub fn network_of(who: Who) -> String {
    format!("192.0.2.{}", who.as_bytes()[0])
}

impl World {
    pub async fn join(&mut self, who: Who, through: Option<Who>) -> Result<()> {
        let link = through.and_then(|referrer| self.link_of(referrer));
        self.take_ticket(who, &network_of(who), link).await
    }

    pub async fn join_and_confirm(&mut self, who: Who, through: Option<Who>) -> Result<()> {
        let is_new = !self.history.inbox.iter().any(|mail| mail.to == who)
            && !self.history.addresses.values().any(|addresses| addresses.contains(who))
            && !self.history.opted_out.contains(who)
            && !self.has_disturbed_mail
            && !self.history.has_launched;
        let referrer = through.and_then(|referrer| self.entry(referrer));
        self.join(who, through).await?;
        self.observe().await?;
        self.confirm(who).await;

        if let Some(referrer) = referrer
            && referrer.status == "confirmed"
            && is_new
        {
            let referrals = self.look_up(through.unwrap()).await.unwrap().referrals;
            ensure!(referrals == referrer.referrals + 1, "a new friend did not count: {who}");
        }
        Ok(())
    }

    pub async fn join_with_shared_code(&mut self, who: Who) {
        self.type_in(who);
        let page = self.app.browser().open(&format!("/waitlist/launch?code={SHARED_CODE}")).await;
        let Some(form) = page.forms().into_iter().find(|form| form.button == "Let me in") else {
            return;
        };
        form.with("email", who).submit().await.is(200);
        let entry = self.look_up(who).await.unwrap();
        self.history.has_claimed_code.insert(entry.id);
    }

    /// The newest link of this kind in their mailbox, with the entry that it was sent for.
    fn newest_link(&self, who: Who, part: &str) -> Option<(EntryId, String)> {
        self.history.inbox.iter().rev().filter(|mail| mail.to == who).find_map(|mail| {
            let mut links = mail.text.lines().filter(|line| line.starts_with("http"));
            Some((mail.entry.clone(), links.find(|link| link.contains(part))?.to_owned()))
        })
    }

    pub async fn confirm(&mut self, who: Who) {
        let Some((id, link)) = self.newest_link(who, "/confirm/") else { return };
        let is_pending = self.entry(who).is_some_and(|it| it.id == id && it.status == "pending");
        let reply = self.app.post(&link).peer(&network_of(who)).await;
        // Confirming is the person's own new consent.
        if is_pending && reply.location().contains("/status") {
            self.history.opted_out.remove(who);
        }
    }

    /// Whether the server took it.
    pub async fn press_on_status_page(&mut self, who: Who, action: &str) -> bool {
        let Some((id, link)) = self.newest_link(who, "/status") else { return false };
        let call = self.app.post(&format!("/status/{action}"));
        let reply = call.form(&[("token", token_in(&link))]).await;
        assert!(reply.status < 500, "{}", reply.body);
        let is_theirs = self.entry(who).is_some_and(|entry| entry.id == id);
        is_theirs && reply.status == 303 && reply.location().contains("/status")
    }

    pub async fn unsubscribe(&mut self, who: Who) {
        let has_stopped = match self.newest_link(who, "/unsubscribe/") {
            Some((_, link)) => self.app.post(&link).await.status == 200,
            None => self.press_on_status_page(who, "stop-updates").await,
        };
        if has_stopped {
            self.history.opted_out.insert(who.into());
            self.history.imports.iter_mut().for_each(|import| {
                import.opted_out.take_if(|address| *address == who);
            });
        }
    }

    pub async fn ask_for_mail(&mut self, who: Who, action: &str) {
        if self.press_on_status_page(who, action).await {
            self.history.opted_out.remove(who);
        }
    }

    pub fn fill_mailbox(&mut self, who: Who) {
        self.has_disturbed_mail = true;
        self.app.relay.script(move |step| {
            if step == RelayStep::Recipient(who) {
                return Act::Refuse("552 5.2.2 The mailbox is full");
            }
            Act::Accept
        });
    }

    /// From a domain and a network each, so that only their silence gives them away.
    pub async fn flood(&mut self) {
        if self.history.has_flooded || self.history.has_launched {
            return;
        }
        self.history.has_flooded = true;
        let join = |number: usize| {
            let body = json!({"email": format!("junk@{number}.example"), "product": "launch"});
            let call = self.app.post("/v1/waitlist").peer(&format!("198.51.100.{number}"));
            call.json(body).into_future()
        };
        for reply in join_all((0..FLOOD).map(join)).await {
            reply.is(202);
        }
    }
}
