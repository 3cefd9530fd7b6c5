//! The last good backup, where automatic ones go, and downloading one.

use std::time::Duration;

use askama::Template;
use axum::http::header::REFRESH;
use axum::response::IntoResponse;
use futures_util::stream;
use tokio::io::AsyncReadExt;
use tower_sessions::Session;

use crate::Console;
use crate::edit::Edit;
use crate::route::{Route, get, post};
use crate::team::sign_in::save_in_session;
use actions::backup::{self, Health};
use actions::team::admins::account;
use app::Error;
use clock::{HOUR, MINUTE, Time};
use config::Bucket;
use domain::team::role::Role::{Owner, Viewer};
use web::Answer;
use web::body::Form;
use web::download::attachment;
use web::fields::Fields;

const FILE: &str = "/backups/backup.jsonl.gz";
/// The session's key for when its password was last given for a download.
const UNLOCKED: &str = "backup_unlocked";
const UNLOCKED_FOR: Duration = Duration::from_secs(2 * 60);

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/backups", show),
        post(Owner, "/admin/backups", save).within(MINUTE),
        post(Owner, "/admin/backups/unlock", unlock).changing_only_the_session(),
        get(Owner, "/admin/backups/backup.jsonl.gz", download).within(HOUR),
    ]
}

#[derive(Template)]
#[template(path = "admin/backups.html")]
struct Backups<'a> {
    console: &'a Console,
    health: Health,
    is_unlocked: bool,
}

impl Backups<'_> {
    /// A bucket that the environment names cannot be changed here.
    fn offers_bucket(&self) -> bool {
        self.console.may_change() && self.console.app.config.backup_bucket.is_none()
    }
}

fn stored(Bucket { url, endpoint, region, key_id, .. }: &Bucket) -> Fields {
    Fields::from_iter([
        ("url", url),
        ("endpoint", endpoint),
        ("region", region),
        ("key_id", key_id),
    ])
}

async fn is_unlocked(console: &Console, session: &Session) -> Result<bool, Error> {
    let since = session.get::<Time>(UNLOCKED).await.map_err(Error::fault)?;
    Ok(since.is_some_and(|since| console.app.clock.now() < since + UNLOCKED_FOR))
}

async fn show(console: Console, session: Session) -> Answer {
    let health = backup::health(&console.app).await?;
    let is_unlocked = is_unlocked(&console, &session).await?;
    let console = &console.editing(&stored(&health.bucket.clone().unwrap_or_default()));
    let start = (is_unlocked && console.notice().is_some() && console.query.has("download"))
        .then(|| [(REFRESH, format!("0; url={}", console.path(FILE)))]);
    Ok((start, console.answer(&Backups { console, health, is_unlocked })?).into_response())
}

async fn save(console: Console, session: Session, Form(form): Form) -> Answer {
    let before = backup::bucket_in_use(&console.app).await?.unwrap_or_default();
    let edit = Edit::new(&form, &stored(&before));
    let saved = async {
        let form = edit.checked()?;
        if form.has("stop") {
            return backup::set_bucket(&console.app, &console.actor(), None)
                .await
                .map(|()| "No more backups go there. Those that are there stay.");
        }
        // Every address goes there, so a session that was left open must not be enough.
        account::check_password(
            &console.app,
            &console.admin,
            "bucket_password",
            form.get("bucket_password"),
        )
        .await?;
        let [url, endpoint, region, key_id, secret] =
            ["url", "endpoint", "region", "key_id", "secret"]
                .map(|name| form.get(name).trim().to_owned());
        let url = if url.contains("://") { url } else { format!("s3://{url}") };
        let secret =
            if secret.is_empty() && endpoint == before.endpoint { before.secret } else { secret };
        let bucket = Bucket { url, endpoint, region, key_id, secret };
        backup::set_bucket(&console.app, &console.actor(), Some(bucket))
            .await
            .map(|()| "The bucket works. The first backup to it begins within a minute.")
    };
    match saved.await {
        Ok(done) => console.done("/backups", &edit.notice(done)),
        Err(error) => show(edit.refused(console, error), session).await,
    }
}

async fn unlock(console: Console, session: Session, Form(form): Form) -> Answer {
    let before = backup::bucket_in_use(&console.app).await?.unwrap_or_default();
    if let Err(error) =
        account::check_password(&console.app, &console.admin, "password", form.get("password"))
            .await
    {
        return show(console.refusing(stored(&before), error), session).await;
    }
    save_in_session(&session, UNLOCKED, console.app.clock.now()).await?;
    console
        .actor()
        .did_only(&console.app, None, "Gave their password to download a backup")
        .await?;
    console.done("/backups?download=now", "Your download begins once the backup is made.")
}

async fn download(console: Console, session: Session) -> Answer {
    if !is_unlocked(&console, &session).await? {
        return console.redirect("/backups");
    }
    let (name, file) =
        backup::download(&console.app, &console.actor()).await.map_err(Error::Fault)?;
    let chunks = stream::try_unfold(file, async |mut file| {
        let mut chunk = Vec::with_capacity(128 * 1024);
        Ok((file.read_buf(&mut chunk).await.map_err(Error::fault)? > 0).then_some((chunk, file)))
    });
    attachment(&name, chunks).await
}
