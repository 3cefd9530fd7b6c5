//! One server, and what the people around it know and have asked for.

use std::collections::{BTreeMap, BTreeSet};

use actions::backup;
use actions::line::signup::reminders;
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tempfile::TempDir;

use super::story::{SHARED_CODE, Step, Who};
use super::tickets::HeldTicket;
use crate::support::*;

/// 2020-01-06, at 09:00 UTC. Sessions end by the real clock, so a story must stay behind that.
const START_MILLIS: i64 = 1_578_301_200_000;
pub const SHARED_CODE_USES: usize = 2;

pub type EntryId = String;

/// As the API lists it.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub id: EntryId,
    pub email: String,
    pub status: String,
    pub position: Option<i64>,
    pub rank: Option<i64>,
    pub referral_code: Option<String>,
    pub referred_by: Option<EntryId>,
    pub referrals: usize,
    pub invite_code: Option<String>,
    pub invite_state: Option<String>,
}

#[derive(Clone)]
pub struct Received {
    /// The one that had the address when the mail arrived.
    pub entry: EntryId,
    pub to: String,
    pub subject: String,
    pub code: Option<String>,
    pub text: String,
    pub is_bulk: bool,
}

#[derive(Clone)]
pub struct Reward {
    /// Its title starts with this, whatever is added to it.
    pub name: String,
    pub coupons: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Import {
    pub added: Option<EntryId>,
    pub opted_out: Option<Who>,
}

/// What has been asked of the server. A restore takes it back to the moment of the backup.
#[derive(Clone, Default)]
pub struct History {
    pub inbox: Vec<Received>,
    /// Each with every address that it has had, but for those that were typed anew since.
    pub addresses: BTreeMap<EntryId, BTreeSet<String>>,
    pub opted_out: BTreeSet<String>,
    /// Those that nobody has typed again since.
    pub erased: BTreeSet<String>,
    /// Added by hand or imported.
    pub vouched_for: BTreeSet<EntryId>,
    pub imports: Vec<Import>,

    /// The oldest first.
    pub tickets: Vec<HeldTicket>,
    pub rewards: Vec<Reward>,

    pub invite_codes: BTreeMap<String, String>,
    pub has_claimed_code: BTreeSet<EntryId>,
    /// Whom each invite, pass or shared code has let in.
    pub seats: BTreeMap<String, BTreeSet<EntryId>>,
    pub let_in: BTreeSet<EntryId>,
    pub has_launched: bool,

    /// The address that a step's filter names, by its subject.
    pub step_filters: BTreeMap<String, Who>,
    pub has_flooded: bool,
}

struct Backup {
    folder: TempDir,
    history: History,
    entries: Vec<Entry>,
}

pub struct World {
    pub app: TestApp,
    /// As they were after the last step.
    pub entries: Vec<Entry>,
    pub history: History,
    /// Every share code that was handed out. People keep theirs through a restore.
    pub share_codes: BTreeSet<String>,
    /// Those whose removal or new address the present step has asked for.
    pub may_go: BTreeSet<EntryId>,
    pub holds_mail: bool,
    /// Until then, all mail arrives in the step that causes it.
    pub has_disturbed_mail: bool,
    /// Makes each subject, title and coupon differ.
    pub steps_taken: usize,
    backup: Option<Backup>,
}

impl World {
    pub async fn new() -> Self {
        let app = TestApp::at(START_MILLIS, &[]).await;
        let settings = json!({"launchUrl": "https://app.example.com/", "guestPasses": 1});
        app.patch(settings).await.is(200);
        let code = json!({"code": SHARED_CODE, "uses": SHARED_CODE_USES});
        app.manage("POST", "/products/launch/codes").json(code).await.is(201);
        Self {
            app,
            entries: Vec::new(),
            history: History::default(),
            share_codes: BTreeSet::new(),
            may_go: BTreeSet::new(),
            holds_mail: false,
            has_disturbed_mail: false,
            steps_taken: 0,
            backup: None,
        }
    }

    /// Takes the step, lets the background work follow it, and checks the truths.
    pub async fn take(&mut self, step: Step) -> Result<()> {
        self.steps_taken += 1;
        self.app.clock.advance(MINUTE);
        self.act(step).await?;
        self.observe().await?;
        self.check_truths().await
    }

    async fn act(&mut self, step: Step) -> Result<()> {
        match step {
            Step::Join { who, through } => self.join(who, through).await?,
            Step::JoinAndConfirm { who, through } => self.join_and_confirm(who, through).await?,
            Step::JoinWithSharedCode(who) => self.join_with_shared_code(who).await,
            Step::Confirm(who) => self.confirm(who).await,
            Step::Unsubscribe(who) => self.unsubscribe(who).await,
            Step::Resubscribe(who) => self.ask_for_mail(who, "resume-updates").await,
            Step::Leave(who) => drop(self.press_on_status_page(who, "leave").await),
            Step::ComeBack(who) => self.ask_for_mail(who, "come-back").await,
            Step::Flood => self.flood().await,

            Step::StrangerTypes { who, through } => self.type_as_stranger(who, through).await?,
            Step::BefriendTicket { who, of } => self.befriend_ticket(who, of).await?,
            Step::TypeCode { of, into } => self.type_code(of, into).await?,
            Step::CorrectTicket { from, to } => self.correct_ticket(from, to).await?,

            Step::Add { who, confirmed } => self.add(who, confirmed).await,
            Step::Correct { who, to } => self.correct(who, to).await,
            Step::Change { who, action } => self.change(who, action).await,
            Step::Erase(who) => self.erase(who).await,
            Step::Move { first_rank, people, places } => {
                self.move_people(first_rank, people, places).await?;
            }
            Step::ClearFlood => self.clear_flood().await?,
            Step::Import { who, status } => self.import(who, status).await,
            Step::UndoImport => self.undo_import().await,
            Step::Rename(slug) => drop(self.app.patch(json!({"slug": slug})).await.is(200)),

            Step::AddReward { friends } => self.add_reward(friends).await,
            Step::EditReward { reward, friends, retitle } => {
                self.edit_reward(reward, friends, retitle).await;
            }
            Step::RemoveReward { reward } => self.remove_reward(reward).await,
            Step::AddCoupon { reward } => self.add_coupon(reward).await,
            Step::ReviewCredit { friend, verdict } => self.review_credit(friend, verdict).await,

            Step::Wave(size) => self.wave(size).await?,
            Step::RevokeInvite(who) => self.call_on_invite(who, "DELETE").await,
            Step::ResendInvite(who) => self.call_on_invite(who, "POST").await,
            Step::Redeem(who) => self.redeem(who).await?,
            Step::Gate { who, brings } => self.ask_gate(who, brings).await?,
            Step::Launch => self.set_launched(true).await,
            Step::Reopen => self.set_launched(false).await,

            Step::Broadcast => self.broadcast().await?,
            Step::AddToSequence { after, delay, only } => self.add_step(after, delay, only).await,
            Step::HoldMail => (self.holds_mail, self.has_disturbed_mail) = (true, true),
            Step::MailboxFull(who) => self.fill_mailbox(who),
            Step::MailFlows => {
                self.holds_mail = false;
                self.app.relay.accept_everything();
            }
            Step::CancelSteps => self.cancel_steps().await,
            Step::Retry(state) => self.retry(state).await,

            Step::Wait { hours } => self.wait(hours).await?,
            Step::Restart => self.restart().await,
            Step::BackUp => self.back_up().await?,
            Step::Restore => self.restore().await?,
        }
        Ok(())
    }

    /// Runs the background work, and takes in the mail and the entries that it leaves.
    pub async fn observe(&mut self) -> Result<()> {
        let letters = if self.holds_mail {
            self.app.catch_up().await;
            Vec::new()
        } else {
            self.app.settle().await
        };
        let entries = self.list().await;
        self.nobody_vanished(&entries)?;
        self.entries = entries;
        self.may_go.clear();

        for entry in &self.entries {
            let addresses = self.history.addresses.entry(entry.id.clone()).or_default();
            if !entry.email.is_empty() {
                addresses.insert(entry.email.clone());
            }
            if let Some(code) = &entry.invite_code {
                self.history.invite_codes.insert(entry.email.clone(), code.clone());
            }
        }
        for letter in letters {
            let Some(entry) = self.entry(&letter.to) else {
                ensure!(letter.to == OWNER, "someone off the list was mailed: {}", letter.to);
                continue;
            };
            let mail = Received {
                entry: entry.id,
                subject: letter.subject(),
                code: letter.code(),
                text: letter.text(),
                is_bulk: !letter.header("List-Unsubscribe").is_empty(),
                to: letter.to,
            };
            self.may_be_sent(&mail)?;
            self.history.inbox.push(mail);
        }
        Ok(())
    }

    pub async fn list(&self) -> Vec<Entry> {
        serde_json::from_value(self.app.listed("").await.into()).unwrap()
    }

    pub fn entry(&self, address: &str) -> Option<Entry> {
        self.entries.iter().find(|entry| entry.email == address).cloned()
    }

    /// The address's entry at this moment, in the middle of a step.
    pub async fn look_up(&self, who: Who) -> Option<Entry> {
        self.list().await.into_iter().find(|entry| entry.email == who)
    }

    /// Those who wait, from the front.
    pub fn line(&self) -> Vec<Entry> {
        let mut line = self.entries.clone();
        line.retain(|entry| entry.status == "confirmed");
        line.sort_by_key(|entry| entry.rank);
        line
    }

    /// Someone gives the server this address, so it may be stored whatever was erased before.
    pub fn type_in(&mut self, who: Who) {
        self.history.erased.remove(who);
        for addresses in self.history.addresses.values_mut() {
            addresses.remove(who);
        }
    }

    async fn wait(&mut self, hours: u64) -> Result<()> {
        self.app.clock.advance(HOUR * hours as u32);
        let retention_began = (self.app.clock.now() - days(30)).to_string();
        for entry in self.app.listed(&format!("status=pending&until={retention_began}")).await {
            self.may_go.insert(entry["id"].as_str().unwrap().into());
        }
        self.app.purge().await;
        while reminders::step(&self.app.node).await? {}
        Ok(())
    }

    async fn restart(&mut self) {
        self.app.node.db.close().await;
        self.app = self.app.another_node(&[]).await;
    }

    async fn back_up(&mut self) -> Result<()> {
        let folder = TempDir::new()?;
        self.app.back_up(&folder.path().join("backup")).await?;
        let (history, entries) = (self.history.clone(), self.entries.clone());
        self.backup = Some(Backup { folder, history, entries });
        Ok(())
    }

    /// The machine is lost, and a new one starts from the last backup.
    async fn restore(&mut self) -> Result<()> {
        let Some(Backup { folder, history, entries }) = &self.backup else { return Ok(()) };
        let target = TestApp::at(self.app.clock.now().millis(), &[]).await;
        let file = folder.path().join("backup");
        let restored = backup::restore(&target.node.config, &target.clock, &file).await;
        restored.context("a restore failed")?;
        self.app = target.restart(&[]).await;
        (self.history, self.entries) = (history.clone(), entries.clone());
        self.has_disturbed_mail = true;

        let received = self.history.inbox.len();
        self.observe().await?;
        let bulk = self.history.inbox[received..].iter().find(|mail| mail.is_bulk);
        ensure!(
            bulk.is_none(),
            "bulk mail left unasked after a restore: {:?}",
            bulk.map(|mail| &mail.subject)
        );
        self.app.manage("POST", "/outbox/resume").await;
        Ok(())
    }
}
