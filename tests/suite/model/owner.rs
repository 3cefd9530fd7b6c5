//! What the owner does to entries, rewards and mail.

use actions::import;
use anyhow::{Result, ensure};

use super::story::Who;
use super::world::{Import, Reward, World};
use crate::support::*;

const CHANGES: &str = "/products/launch/entries/changes";
const IMPORT: &str = "/admin/products/launch/import";

impl World {
    /// A call that the server may refuse, but must not fail at. Gives whether it took it.
    pub async fn attempt(&self, method: &str, route: &str, body: Value) -> bool {
        let reply = self.app.manage(method, route).json(body).await;
        assert!(reply.status < 500, "{method} {route}: {}", reply.body);
        reply.status < 300
    }

    pub async fn add(&mut self, who: Who, confirmed: bool) {
        self.type_in(who);
        let body = json!({"email": who, "confirmed": confirmed});
        if self.attempt("POST", "/products/launch/entries", body).await && self.entry(who).is_none()
        {
            let added = self.look_up(who).await.unwrap();
            self.history.vouched_for.insert(added.id);
        }
    }

    pub async fn correct(&mut self, who: Who, to: Who) {
        let Some(entry) = self.entry(who) else { return };
        self.type_in(to);
        if self.attempt("PATCH", &format!("/entries/{}", entry.id), json!({"email": to})).await {
            self.may_go.insert(entry.id);
        }
    }

    pub async fn change(&mut self, who: Who, action: &str) {
        let Some(entry) = self.entry(who) else { return };
        self.attempt("POST", CHANGES, json!({"ids": [entry.id], "action": action})).await;
        if action == "unsubscribe" {
            self.history.opted_out.insert(who.into());
        }
        if action == "remove" && entry.status == "pending" {
            self.may_go.insert(entry.id);
        }
    }

    pub async fn erase(&mut self, who: Who) {
        let Some(entry) = self.entry(who) else { return };
        self.app.manage("DELETE", &format!("/entries/{}", entry.id)).await.is(204);
        self.history.erased.extend(self.history.addresses[&entry.id].clone());
        self.may_go.insert(entry.id);
    }

    pub async fn move_people(
        &mut self,
        first_rank: usize,
        people: usize,
        places: i64,
    ) -> Result<()> {
        let mut expected: Vec<_> = self.line().into_iter().map(|entry| entry.id).collect();
        let first = first_rank - 1;
        if first + people > expected.len() {
            return Ok(());
        }
        let moved: Vec<_> = expected.drain(first..first + people).collect();
        let target = (first as i64 - places).clamp(0, expected.len() as i64) as usize;
        expected.splice(target..target, moved.clone());

        let body = json!({"ids": moved, "action": "bump", "places": places});
        self.app.manage("POST", CHANGES).json(body).await.is(200);
        self.observe().await?;
        let ranks: Vec<_> = (expected.iter())
            .map(|id| self.entries.iter().find(|entry| entry.id == *id).unwrap().rank.unwrap())
            .collect();
        ensure!(
            ranks.is_sorted(),
            "a move missed its places: those due at 1, 2, … are at {ranks:?}"
        );
        Ok(())
    }

    pub async fn clear_flood(&mut self) -> Result<()> {
        let flood = self.app.read("/products/launch/floods").await["floods"][0].clone();
        let Some(counted) = flood["unconfirmed"].as_u64() else { return Ok(()) };
        for entry in &self.entries {
            if entry.status == "pending" && !self.history.vouched_for.contains(&entry.id) {
                self.may_go.insert(entry.id.clone());
            }
        }
        let before = self.entries.len();
        self.app.change_all(flood["filter"].clone(), json!({"action": "remove"})).await;
        self.observe().await?;
        let removed = (before - self.entries.len()) as u64;
        ensure!(removed == counted, "a flood was not as counted: {counted}, and {removed} went");
        Ok(())
    }

    pub async fn import(&mut self, who: Who, status: &str) {
        self.type_in(who);
        let (owner, file) = (self.app.owner().await, format!("email,status\n{who},{status}\n"));
        let upload = owner.post(IMPORT).multipart(&[], &[("file", file.as_bytes())]).await;
        owner.post(upload.location()).form(&[("start", "yes")]).await.is(303);
        while import::step(&self.app.node).await.unwrap() {}

        let mut import = Import::default();
        if self.entry(who).is_none() {
            import.added = self.look_up(who).await.map(|entry| entry.id);
            self.history.vouched_for.extend(import.added.clone());
        }
        if status == "unsubscribed" && self.history.opted_out.insert(who.into()) {
            import.opted_out = Some(who);
        }
        self.history.imports.push(import);
    }

    pub async fn undo_import(&mut self) {
        let owner = self.app.owner().await;
        let links = owner.open(IMPORT).await.reply.attributes("href");
        let Some(newest) = links.iter().find(|link| link.ends_with("/undo")) else { return };
        let forms = owner.open(newest).await.forms();
        let Some(form) = forms.iter().find(|form| form.button == "Undo the import") else { return };
        form.submit().await.is(200);

        let import = self.history.imports.pop().unwrap();
        self.may_go.extend(import.added);
        if let Some(who) = import.opted_out {
            self.history.opted_out.remove(who);
        }
    }

    /// The product's rewards as the API gives them, and where the one of this name is among them.
    pub async fn stored_rewards(&self, name: &str) -> (Vec<Value>, Option<usize>) {
        let product = self.app.read("/products/launch").await;
        let rewards = product["rewards"].as_array().unwrap().clone();
        let place = rewards.iter().position(|it| it["title"].as_str().unwrap().starts_with(name));
        (rewards, place)
    }

    async fn save_rewards(&self, rewards: Vec<Value>) -> bool {
        self.attempt("PATCH", "/products/launch", json!({"rewards": rewards})).await
    }

    fn reward_index(&self, reward: usize) -> Option<usize> {
        reward.checked_rem(self.history.rewards.len())
    }

    pub async fn coupons_route(&self, reward: &Reward) -> String {
        let (rewards, place) = self.stored_rewards(&reward.name).await;
        format!("/products/launch/rewards/{}/coupons", rewards[place.unwrap()]["referrals"])
    }

    pub async fn add_reward(&mut self, friends: i64) {
        let name = format!("Prize {:03}", self.steps_taken);
        let (mut rewards, _) = self.stored_rewards(&name).await;
        rewards.push(json!({"referrals": friends, "title": name}));
        if self.save_rewards(rewards).await {
            self.history.rewards.push(Reward { name, coupons: Vec::new() });
        }
    }

    pub async fn edit_reward(&mut self, reward: usize, friends: i64, retitle: bool) {
        let Some(index) = self.reward_index(reward) else { return };
        let name = &self.history.rewards[index].name;
        let (mut rewards, place) = self.stored_rewards(name).await;
        let edited = &mut rewards[place.unwrap()];
        edited["referrals"] = friends.into();
        if retitle {
            edited["title"] = format!("{name}, mark {}", self.steps_taken).into();
        }
        self.save_rewards(rewards).await;
    }

    pub async fn remove_reward(&mut self, reward: usize) {
        let Some(index) = self.reward_index(reward) else { return };
        let (mut rewards, place) = self.stored_rewards(&self.history.rewards[index].name).await;
        rewards.remove(place.unwrap());
        if self.save_rewards(rewards).await {
            self.history.rewards.remove(index);
        }
    }

    pub async fn add_coupon(&mut self, reward: usize) {
        let Some(index) = self.reward_index(reward) else { return };
        let route = self.coupons_route(&self.history.rewards[index]).await;
        let code = format!("COUPON-{:03}", self.steps_taken);
        self.app.manage("POST", &route).json(json!({"codes": [code]})).await.is(200);
        self.history.rewards[index].coupons.push(code);
    }

    pub async fn review_credit(&mut self, friend: Who, verdict: &str) {
        let Some(entry) = self.entry(friend) else { return };
        let body = json!({"friends": [entry.id], "verdict": verdict});
        self.attempt("POST", "/products/launch/credits", body).await;
    }

    pub async fn broadcast(&mut self) -> Result<()> {
        let (subject, mut expected) =
            (format!("Broadcast {}", self.steps_taken), self.safe_to_mail().await);
        let body = json!({"subject": subject, "markdown": "News."});
        self.attempt("POST", "/products/launch/broadcasts", body).await;
        self.observe().await?;

        let received = self.history.inbox.iter().filter(|mail| mail.subject == subject);
        let mut reached: Vec<_> = received.map(|mail| mail.to.clone()).collect();
        reached.sort();
        expected.sort();
        ensure!(
            self.has_disturbed_mail || reached == expected,
            "a broadcast and the export differ on who is safe to mail: {reached:?}, {expected:?}"
        );
        Ok(())
    }

    pub async fn safe_to_mail(&self) -> Vec<String> {
        let export = self.app.manage("GET", "/export.csv?format=safe-to-mail").await.is(200);
        export.rows().into_iter().map(|row| row["email"].clone()).collect()
    }

    pub async fn add_step(&mut self, after: &str, delay: &str, only: Option<Who>) {
        let subject = format!("Step {}", self.steps_taken);
        let mut body =
            json!({"after": after, "delay": delay, "subject": subject, "markdown": "Hi."});
        if let Some(who) = only {
            self.type_in(who);
            body["filter"] = json!({"search": who});
            self.history.step_filters.insert(subject, who);
        }
        self.attempt("POST", "/products/launch/sequence", body).await;
    }

    pub async fn cancel_steps(&mut self) {
        self.app.manage("POST", "/outbox/cancel").json(json!({"kind": "step"})).await.is(200);
    }

    pub async fn retry(&mut self, state: &str) {
        let owner = self.app.owner().await;
        owner.post("/admin/outbox/retry").form(&[("state", state)]).await.is(303);
    }
}
