//! What the owner and their app do to let people in.

use anyhow::{Result, ensure};

use super::story::{Brought, SHARED_CODE, Who};
use super::world::{Entry, EntryId, SHARED_CODE_USES, World};
use crate::support::*;

fn open_invite(entry: &Entry) -> Option<String> {
    entry.invite_code.clone().filter(|_| entry.invite_state.as_deref() == Some("open"))
}

impl World {
    pub async fn wave(&mut self, size: usize) -> Result<()> {
        let first: Vec<_> = self.line().into_iter().take(size).map(|entry| entry.id).collect();
        if !self.attempt("POST", "/products/launch/waves", json!({"size": size})).await {
            return Ok(());
        }
        let waiting = self.line().len();
        self.observe().await?;
        let line = self.line();
        let are_invited = line.iter().all(|entry| !first.contains(&entry.id));
        ensure!(
            are_invited && line.len() == waiting - first.len(),
            "a wave did not take the first in line: {line:?}"
        );
        Ok(())
    }

    pub async fn call_on_invite(&mut self, who: Who, method: &str) {
        let Some(entry) = self.entry(who) else { return };
        self.attempt(method, &format!("/entries/{}/invite", entry.id), json!({})).await;
    }

    pub async fn set_launched(&mut self, has_launched: bool) {
        let method = if has_launched { "PUT" } else { "DELETE" };
        if self.attempt(method, "/products/launch/launch", json!({})).await {
            self.history.has_launched = has_launched;
        }
    }

    pub async fn redeem(&mut self, who: Who) -> Result<()> {
        let Some(code) = self.history.invite_codes.get(who).cloned() else { return Ok(()) };
        let holder = self.entries.iter().find(|it| open_invite(it).as_ref() == Some(&code));
        let holder = holder.map(|entry| entry.id.clone());
        let is_taken = self.attempt("POST", "/invites/redeem", json!({"code": code})).await;
        ensure!(is_taken == holder.is_some(), "redeeming went against the invite's state: {who}");
        holder.map_or(Ok(()), |id| self.take_seat(code, id))
    }

    async fn code_of(&self, brought: Brought) -> Option<String> {
        match brought {
            Brought::Nothing => None,
            Brought::SharedCode => Some(SHARED_CODE.into()),
            Brought::InviteOf(who) => self.history.invite_codes.get(who).cloned(),
            Brought::PassOf(who) => {
                let host = self.app.read(&format!("/entries/{}", self.entry(who)?.id)).await;
                Some(host["passes"][0]["code"].as_str()?.into())
            }
        }
    }

    pub async fn ask_gate(&mut self, who: Who, brought: Brought) -> Result<()> {
        self.type_in(who);
        let (before, code) = (self.entry(who), self.code_of(brought).await);
        let question = json!({"product": "launch", "email": who, "code": code});
        let answer = self.app.manage("POST", "/gate").json(question).await.is(200).json();
        let is_allowed = answer["allowed"] == true;
        let own_invite = before.as_ref().and_then(open_invite);
        let was_let_in = before.as_ref().is_some_and(|it| self.history.let_in.contains(&it.id));
        let status = before.map(|entry| entry.status).unwrap_or_default();

        if self.history.has_launched || was_let_in || own_invite.is_some() {
            ensure!(is_allowed, "the gate refused someone with a way in: {who}, {answer}");
        }
        if !is_allowed || self.history.has_launched {
            return Ok(());
        }
        ensure!(status != "rejected", "the gate let in someone rejected: {who}");
        let admitted = self.look_up(who).await.filter(|entry| entry.status == "admitted");
        ensure!(admitted.is_some(), "the gate's yes has no admitted entry: {who}, {answer}");
        let id = admitted.unwrap().id;
        self.history.let_in.insert(id.clone());

        if let Some(code) = own_invite {
            return self.take_seat(code, id);
        }
        if status == "admitted" || self.history.has_claimed_code.contains(&id) {
            return Ok(());
        }
        ensure!(code.is_some(), "the gate let in someone with no way in: {who}, {answer}");
        self.take_seat(code.unwrap(), id)
    }

    fn take_seat(&mut self, code: String, id: EntryId) -> Result<()> {
        let seats = if code == SHARED_CODE { SHARED_CODE_USES } else { 1 };
        let holders = self.history.seats.entry(code).or_default();
        holders.insert(id);
        ensure!(holders.len() <= seats, "a seat was given twice: to {holders:?}");
        Ok(())
    }
}
