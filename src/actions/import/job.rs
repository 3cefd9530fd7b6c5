//! One run of an import, which goes through a file's people a batch at a time.

use std::path::Path;
use std::time::Duration;

use tokio::time::Instant;

use super::batch::Batch;
use super::counts::Counts;
use super::journal;
use super::treatment::{Newcomer, StoredPeople, Treatment};
use crate::referrals::credit;
use app::{Actor, App, Error, Result, UnitOfWork};
use clock::Time;
use db::BrokenInvariant;
use db::engine::failure;
use db::import::runs::{self, Run, RunState};
use db::line::entries;
use db::settings::{self, IMPORT_FRONT, IMPORT_TURNS};
use domain::boxed;
use domain::id::Id;
use domain::products::{Product, Slug};
use import::{FileError, Options, Person, Plan, understand};

/// How the audit log begins its record of an import.
pub const DEED: &str = "Imported a file";
const PEOPLE_PER_BATCH: usize = 2000;
/// A SQLite writer in another process looks for the lock about this often.
const SHORTEST_REST: Duration = Duration::from_millis(25);
const PEOPLE_SHOWN: usize = 5;
/// A product's settings are read with every lock, so they must stay small.
const MAX_ANSWER_COLUMNS: usize = 200;

pub struct Job {
    pub plan: Plan,
    /// The first few people in line.
    pub sample: Vec<Person>,
    /// What has become of the rows so far.
    pub counts: Counts,
    /// How many of the plan's people have been written.
    pub done: usize,
    /// The ID that its journal is kept under. If none is given, the first batch makes one.
    pub run: Option<Id>,
    product: Slug,
    options: Options,
    rest_until: Instant,
    /// A batch that was read while the one before it was written, and where it starts.
    ahead: Option<(usize, Vec<Newcomer>)>,
}

impl Job {
    /// Reads the whole file, and writes nothing. A date well after `now` is left out. This is for
    /// the command, which has its process to itself. A server uses [`super::reading::prepare`].
    pub async fn prepare(
        file: impl AsRef<Path> + Send + 'static,
        product: Product,
        options: Options,
        now: Time,
    ) -> std::result::Result<Self, FileError> {
        let prepare = move || {
            let plan = understand(file.as_ref(), &product, &options, now)?;
            Self::new(plan, product.slug, options)
        };
        tokio::task::spawn_blocking(prepare).await.map_err(std::io::Error::from)?
    }

    pub(super) fn new(
        plan: Plan,
        product: Slug,
        options: Options,
    ) -> std::result::Result<Self, FileError> {
        Ok(Self {
            sample: plan.spool.read(0, PEOPLE_SHOWN)?,
            counts: Counts::left_out_of(&plan),
            done: 0,
            run: None,
            plan,
            product,
            options,
            rest_until: Instant::now(),
            ahead: None,
        })
    }

    /// Sets [`Options::ignores_suppressions`] to suit whoever is shown the dry run.
    pub fn ignore_suppressions(&mut self, ignores: bool) {
        self.options.ignores_suppressions = ignores;
    }

    /// The counts that running it now would end with. Tells `progress` how many people are done.
    pub async fn dry_run(&mut self, app: &App, progress: impl Fn(usize)) -> Result<Counts> {
        let mut counts = self.counts;
        let mut done = self.done;
        while done < self.plan.people() {
            let people = self.read(app, done).await?;
            let mut conn = app.db.read().await?;
            let stored =
                StoredPeople::load(&mut conn, app, &self.product, &people, &self.options).await?;
            drop(conn);
            for newcomer in &people {
                counts.add(stored.treatment(newcomer, &self.options), newcomer.person.standing);
            }
            done += people.len();
            progress(done);
        }
        Ok(counts)
    }

    /// Writes the next batch in one transaction. True while there are more.
    #[boxed]
    pub async fn advance(&mut self, app: &App, actor: &Actor) -> Result<bool> {
        let people = match self.ahead.take() {
            Some((first, people)) if first == self.done => people,
            _ => self.read(app, self.done).await?,
        };
        if people.is_empty() {
            return Ok(false);
        }
        tokio::time::sleep_until(self.rest_until).await;
        let started = Instant::now();
        let run = *self.run.get_or_insert_with(|| Id::new(&app.clock));
        let writing = failure::retry(&app.db, || self.write(app, actor, run, &people));
        let next = self.done + people.len();
        let (counts, following) = tokio::join!(writing, self.read(app, next));
        self.ahead = following.ok().map(|people| (next, people));
        // PostgreSQL hands its lock to whoever waits. On SQLite, joins need a gap to find it free.
        if app.db.is_sqlite() {
            self.rest_until = Instant::now() + SHORTEST_REST.max(started.elapsed() / 8);
        }
        self.counts = counts?
            .ok_or(Error::Conflict("The product was deleted, or this import was undone.".into()))?;
        self.done += people.len();
        Ok(self.done < self.plan.people())
    }

    async fn read(&self, app: &App, first: usize) -> Result<Vec<Newcomer>> {
        let spool = self.plan.spool.clone();
        let read = tokio::task::spawn_blocking(move || spool.read(first, PEOPLE_PER_BATCH));
        let people = read.await.map_err(Error::fault)?.map_err(Error::fault)?;
        Ok(people.into_iter().map(|person| Newcomer::new(app, person, &self.options)).collect())
    }

    /// Gives the counts with these people in them, or `None` if the product is gone or the run undone.
    async fn write(
        &self,
        app: &App,
        actor: &Actor,
        run: Id,
        people: &[Newcomer],
    ) -> db::Result<Option<Counts>> {
        let slug = &self.product;
        let mut work = UnitOfWork::on_product(app, slug).await?;
        let is_undone =
            runs::get(&mut work.tx, run).await?.is_some_and(|it| it.state != RunState::Imported);
        let Some(product) = work.locked.change_product(slug) else { return Ok(None) };
        if is_undone {
            return Ok(None);
        }
        let known = product.settings.imported_answers.len();
        self.remember_answer_columns(product);
        let answer_keys = product.settings.imported_answers[known..].to_vec();
        let total = self.plan.people();
        let is_last = self.done + people.len() == total;
        product.counters.fix_turns(!is_last, work.now);
        let front = self.front(&mut work).await?;
        let stored = StoredPeople::load(&mut work.tx, app, slug, people, &self.options).await?;

        let copies_turns = people.iter().any(|person| {
            stored.turn_to_copy(person).is_some()
                && stored.treatment(person, &self.options) == Treatment::Copy
        });
        let turns_before = if copies_turns { self.reserve_turns(&mut work).await? } else { 0 };
        let mut counts = self.counts;
        let mut batch = Batch::new(&mut work, slug, turns_before, &stored, &self.options);
        for (person, index) in people.iter().zip(self.done..) {
            let treatment = stored.treatment(person, &self.options);
            batch.apply(person, treatment, front.map(|front| front - (total - index) as i64));
            counts.add(treatment, person.person.standing);
        }
        let page = journal::Page { answer_keys, ..batch.save(run).await? };
        self.save_run(&mut work, run, counts, &page).await?;

        if is_last {
            if people.iter().any(|person| person.ours().is_some()) {
                credit::restore_waiting(&mut work, slug).await?;
            }
            for name in [IMPORT_FRONT, IMPORT_TURNS] {
                settings::remove(&mut work.tx, &self.setting(name)).await?;
            }
            actor.did(app, &mut work.tx, Some(slug), format!("{DEED}: {counts}")).await?;
        } else if self.done == 0 {
            let deed = format!("Began to import {total} people");
            actor.did(app, &mut work.tx, Some(slug), deed).await?;
        }
        work.commit().await?;
        Ok(Some(counts))
    }

    async fn save_run(
        &self,
        work: &mut UnitOfWork<'_>,
        id: Id,
        counts: Counts,
        page: &journal::Page,
    ) -> db::Result<()> {
        let run = Run {
            id,
            product: self.product.clone(),
            file_name: self.options.name.clone(),
            counts: serde_json::json!(counts).to_string(),
            state: RunState::Imported,
            undone: "{}".into(),
        };
        runs::save(&mut work.tx, &run).await?;
        let changes =
            serde_json::to_string(page).map_err(|error| sqlx::Error::Encode(error.into()))?;
        runs::add_page(&mut work.tx, id, Id::new(&work.app.clock), &changes).await
    }

    fn remember_answer_columns(&self, product: &mut Product) {
        let settings = &mut product.settings;
        for key in &self.plan.answer_keys {
            let is_known = settings.imported_answers.contains(key)
                || settings.questions.iter().any(|question| question.key == *key);
            if !is_known && settings.imported_answers.len() < MAX_ANSWER_COLUMNS {
                settings.imported_answers.push(key.clone());
            }
        }
    }

    /// The score that these people must be ahead of: the line's lowest when their import first
    /// began. It is stored, or after a crash the rest of them would go ahead of the first.
    async fn front(&self, work: &mut UnitOfWork<'_>) -> db::Result<Option<i64>> {
        if !self.options.ahead {
            return Ok(None);
        }
        let lowest = entries::lowest_score(&mut work.tx, &self.product).await?;
        let lowest = lowest.map_or("none".into(), |score| score.to_string());
        let stored =
            settings::get_or_set(&mut work.tx, &self.setting(IMPORT_FRONT), &lowest).await?;
        Ok(stored.parse().ok())
    }

    /// Takes as many turns as our own export has, once, so that its people keep their distances.
    /// Gives the last turn before them.
    async fn reserve_turns(&self, work: &mut UnitOfWork<'_>) -> db::Result<i64> {
        let stored = settings::get(&mut work.tx, &self.setting(IMPORT_TURNS)).await?;
        if let Some(before) = stored.and_then(|text| text.parse().ok()) {
            return Ok(before);
        }
        let first = work
            .locked
            .take_turns(&self.product, self.plan.last_turn)
            .ok_or(BrokenInvariant::ProductNotLocked)?;
        settings::set(&mut work.tx, &self.setting(IMPORT_TURNS), &(first - 1).to_string()).await?;
        Ok(first - 1)
    }

    fn setting(&self, name: &str) -> String {
        format!("{name} {} {:016x}", self.product, self.plan.fingerprint)
    }
}
