//! The people who join, confirm, refer and redeem, and the owner who invites and writes to them.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures_util::StreamExt;
use futures_util::future::{try_join, try_join_all};
use futures_util::stream::FuturesUnordered;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use reqwest::Method;
use serde_json::{Value, json};
use sqlx::Connection;
use tokio::sync::Notify;

use crate::client::{Answer, Client, Request};
use crate::evidence::Place;
use crate::post::{BROADCAST_SUBJECT, DEAD_DOMAIN, Kind, Mail, Post};
use crate::record::{Person, Record, Ticket, Wave};
use crate::site::Site;
use crate::wait::until;

const MAIL_ROUND: Duration = Duration::from_millis(250);

pub enum Errand {
    Join,
    Read(Mail),
    Wave { size: i64 },
    Broadcast,
    SetBoost(i64),
}

pub struct Crowd<'a> {
    pub site: &'a Site,
    pub post: &'a Post,
    pub client: Client<'a>,
    pub record: RefCell<Record>,
    seed: u64,
    serial: Cell<usize>,
    /// The address and code of each who has seen theirs, on a ticket or after confirming.
    sharers: RefCell<Vec<(String, String)>>,
    opened: RefCell<HashSet<String>>,
    errands: RefCell<Vec<Errand>>,
    errand_added: Notify,
    unfinished: Cell<usize>,
}

impl<'a> Crowd<'a> {
    pub fn new(site: &'a Site, post: &'a Post, seed: u64) -> Result<Self> {
        Ok(Self {
            site,
            post,
            client: Client::new(site)?,
            record: RefCell::default(),
            seed,
            serial: Cell::new(0),
            sharers: RefCell::default(),
            opened: RefCell::default(),
            errands: RefCell::default(),
            errand_added: Notify::new(),
            unfinished: Cell::new(0),
        })
    }

    /// Starts an errand, which [`Crowd::live`] sees through.
    pub fn send(&self, errand: Errand) {
        self.unfinished.set(self.unfinished.get() + 1);
        self.errands.borrow_mut().push(errand);
        self.errand_added.notify_one();
    }

    /// Runs errands and reads mail. Returns only when an errand goes wrong.
    pub async fn live(&self) -> anyhow::Error {
        let mut under_way = FuturesUnordered::new();
        let mut mail_round = tokio::time::interval(MAIL_ROUND);
        loop {
            under_way.extend(self.errands.take().into_iter().map(|errand| self.run(errand)));
            tokio::select! {
                Some(result) = under_way.next() => match result {
                    Ok(()) => self.unfinished.set(self.unfinished.get() - 1),
                    Err(error) => return error,
                },
                () = self.errand_added.notified() => {}
                _ = mail_round.tick() => drop(self.open_mail()),
            }
        }
    }

    /// Waits until neither the crowd nor the server has anything left to do.
    pub async fn settle(&self) -> Result<()> {
        let sql = "SELECT id FROM outbox WHERE state = 'queued'
                   UNION ALL SELECT id FROM waves WHERE finished_at IS NULL
                   UNION ALL SELECT id FROM broadcasts WHERE finished_at IS NULL LIMIT 1";
        let mut conn = self.site.connect().await?;
        until("all errands are run and all mail has left", async || {
            let mails = self.post.mails().len();
            Ok(self.unfinished.get() == 0
                && sqlx::query(sql).fetch_optional(&mut conn).await?.is_none()
                && self.open_mail() == mails)
        })
        .await?;
        Ok(conn.close().await?)
    }

    /// Someone new, at a domain that takes mail.
    pub fn newcomer(&self) -> String {
        self.enrol(self.next_name() + "@example.com", None)
    }

    /// Notes the answer to a join, and says whether it was a yes.
    pub fn note_join(&self, email: &str, answer: Option<Answer>) -> Result<bool> {
        let Some(answer) = answer.filter(|answer| answer.status != 503) else { return Ok(false) };
        let answer: Value = answer.expect_status(202).context("a join")?.json()?;
        let ticket =
            serde_json::from_value(answer["ticket"].clone()).context("a join has no ticket")?;
        self.note(email, |person| {
            person.answered.get_or_insert(self.serial.get());
            person.ticket.get_or_insert(ticket);
        })?;
        Ok(true)
    }

    /// Gives how many mails have come in all. Nobody acts on a second copy.
    fn open_mail(&self) -> usize {
        for mail in self.post.collect() {
            if self.opened.borrow_mut().insert(mail.message_id.clone()) {
                self.send(Errand::Read(mail));
            }
        }
        self.post.mails().len()
    }

    async fn run(&self, errand: Errand) -> Result<()> {
        match errand {
            Errand::Join => self.join().await,
            Errand::Read(mail) => match mail.kind {
                Kind::Confirmation => self.confirm(&mail).await.context("a confirmation"),
                Kind::Invite => self.redeem(&mail).await.context("a redemption"),
                _ => Ok(()),
            },
            Errand::Wave { size } => self.wave(size).await.context("a wave"),
            Errand::Broadcast => self.broadcast().await.context("the broadcast"),
            Errand::SetBoost(boost) => self.set_boost(boost).await.context("a new boost"),
        }
    }

    async fn join(&self) -> Result<()> {
        let name = self.next_name();
        let mut whim = self.whim(&name, "join");
        let domain = if whim.random_bool(0.03) { DEAD_DOMAIN } else { "example.com" };
        let (is_referred, gives_up, clicks) =
            (whim.random_bool(0.4), whim.random_bool(0.3), clicks(&mut whim));
        let sharer = self.sharers.borrow().choose(&mut whim).filter(|_| is_referred).cloned();
        let code = sharer.as_ref().map(|(_, code)| code.clone());
        let email = self.enrol(format!("{name}@{domain}"), sharer);
        let request = Request::join(&email, code.as_deref());
        let click = async |_| {
            let at_once = self.note_join(&email, self.client.try_once(&request).await)?;
            if !at_once && !gives_up {
                self.note_join(&email, Some(self.client.insist(&request).await?))?;
            }
            anyhow::Ok(at_once)
        };
        // Of several requests, nobody can tell whose ticket made the entry, and so credits it.
        if try_join_all((0..clicks).map(click)).await? == [true] {
            let share = |ticket: &Ticket| (email.clone(), ticket.code().to_owned());
            self.note(&email, |person| {
                self.sharers.borrow_mut().extend(person.ticket.as_ref().map(share))
            })?;
        }
        Ok(())
    }

    async fn confirm(&self, mail: &Mail) -> Result<()> {
        let mut whim = self.whim(&mail.to, "confirm");
        if whim.random_bool(0.1) {
            return Ok(());
        }
        let request = Request::post(format!("/confirm/{}", mail.key));
        let click = async |_| {
            let answer = self.client.insist(&request).await?.expect_status(303)?;
            let (_, token) =
                answer.location()?.split_once("token=").context("a mailed link is dead")?;
            anyhow::Ok(token.to_owned())
        };
        let mut tokens = try_join_all((0..clicks(&mut whim)).map(click)).await?;
        tokens.dedup();
        let [token] = &tokens[..] else { bail!("a double click led to two status pages") };
        self.note(&mail.to, |person| person.status_token = Some(token.clone()))?;
        let place: Place =
            self.client.insist(&Request::status(token)).await?.expect_status(200)?.json()?;
        self.sharers.borrow_mut().push((mail.to.clone(), place.referral_code));
        self.note(&mail.to, |person| person.position = Some(place.position))
    }

    /// The person and someone who has seen their code race for it.
    async fn redeem(&self, mail: &Mail) -> Result<()> {
        if self.whim(&mail.to, "redeem").random_bool(0.2) {
            return Ok(());
        }
        let attempt = async |who| {
            let request = Request::manage(Method::POST, "/invites/redeem")
                .once_for(format!("{who}-{}", mail.key))
                .json(json!({"code": mail.key}));
            let status = self.client.insist(&request).await?.status;
            self.note(&mail.to, |person| person.redemptions.push(status))
        };
        try_join(attempt("holder"), attempt("rival")).await.map(drop)
    }

    async fn wave(&self, size: i64) -> Result<()> {
        let answer = self.create_twice("waves", json!({"size": size})).await?;
        let (id, invited) = (answer["id"].as_str(), answer["invited"].as_i64());
        let (id, invited) = id.zip(invited).with_context(|| format!("cannot read {answer}"))?;
        self.record.borrow_mut().waves.push(Wave { id: id.into(), size, invited });
        Ok(())
    }

    async fn broadcast(&self) -> Result<()> {
        let subscribers = (self.record.borrow().people.iter())
            .filter(|(_, person)| person.has_confirmed())
            .map(|(email, _)| email.clone())
            .collect();
        self.record.borrow_mut().subscribers = subscribers;
        let body = json!({"subject": BROADCAST_SUBJECT, "markdown": "We are **nearly** there."});
        self.create_twice("broadcasts", body).await.map(drop)
    }

    /// Like a script that retries before its first try is answered.
    async fn create_twice(&self, what: &str, body: Value) -> Result<Value> {
        let request = Request::manage(Method::POST, &format!("/products/launch/{what}"));
        let request = request.once_for(self.next_name()).json(body);
        // 409 says that the other try is under way.
        let create = async || {
            self.client.insist_through(&[409, 503], &request).await?.expect_status(201)?.json()
        };
        let (first, second): (Value, Value) = try_join(create(), create()).await?;
        ensure!(first["id"] == second["id"], "one key made both {first} and {second}");
        Ok(first)
    }

    /// Also has tickets hold their places.
    pub async fn set_boost(&self, boost: i64) -> Result<()> {
        let request = Request::manage(Method::PATCH, "/products/launch");
        self.client
            .insist(&request.json(json!({"boost": boost, "order": "joined"})))
            .await?
            .expect_status(200)?;
        self.record.borrow_mut().boost = boost;
        Ok(())
    }

    fn next_name(&self) -> String {
        format!("n{}", self.serial.replace(self.serial.get() + 1))
    }

    fn enrol(&self, email: String, sharer: Option<(String, String)>) -> String {
        let (referrer, came_through) = sharer.unzip();
        let person =
            Person { referrer, came_through, arrived: self.serial.get(), ..Person::default() };
        self.record.borrow_mut().people.insert(email.clone(), person);
        email
    }

    fn note(&self, email: &str, change: impl FnOnce(&mut Person)) -> Result<()> {
        let mut record = self.record.borrow_mut();
        record.people.get_mut(email).map(change).with_context(|| format!("{email} never joined"))
    }

    /// Chance that depends on the seed and the person, and not on who else has drawn before.
    fn whim(&self, who: &str, about: &str) -> StdRng {
        let mut hasher = DefaultHasher::new();
        (self.seed, who, about).hash(&mut hasher);
        StdRng::seed_from_u64(hasher.finish())
    }
}

/// A double click goes to two nodes at once, where there are two.
fn clicks(whim: &mut StdRng) -> usize {
    if whim.random_bool(0.2) { 2 } else { 1 }
}
