//! `waitlist serve`

use std::io::Write;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use actions::hosting::{doctor, jobs};
use actions::mail::mail_admin;
use actions::page::funnel;
use actions::team::admins;
use app::{App, Injected};
use config::{Config, sqlite_file};
use db::engine::room::Shortage;
use i18n::Phrase;
use server::Server;

/// Shorter than the ten seconds that Docker allows before it kills.
const GRACE: Duration = Duration::from_secs(8);
/// For the backup that follows. Being killed during it harms nothing.
const BACKUP_GRACE: Duration = Duration::from_secs(30);

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// Serve https at this name, with a certificate from Let's Encrypt, whose terms this accepts. The same as WAITLIST_DOMAIN
    #[arg(long, value_name = "NAME")]
    pub domain: Option<String>,
}

pub async fn run(config: Config) -> anyhow::Result<()> {
    if let Some(refusal) = doctor::ephemeral_database(&config) {
        anyhow::bail!(refusal);
    }
    for warning in config.warnings() {
        tracing::warn!("{warning}");
    }
    actions::backup::refuse_missing_database(&config).await?;
    let (app, writes) = actions::start(config, Injected::default()).await?;
    let write_stop = jobs::write_stop(&app).await;
    // On a full disk it serves if it can, so that the console can say why joins fail.
    anyhow::ensure!(
        !app.db.is_read_only && !matches!(write_stop, Some(Shortage::Refused(_))),
        "cannot write to the database. Its disk may be full, or it may be read-only for this user. \
         `waitlist export` and `waitlist backup` still work"
    );
    if write_stop.is_none() {
        // A restart often follows a mended mail setting.
        mail_admin::end_pause(&app).await?;
    }
    actions::backup::refuse_empty_database(&app).await?;
    let mut stop_requested = std::pin::pin!(stop_signal()?);
    let server = tokio::select! {
        () = &mut stop_requested => return Ok(()),
        bound = Server::bind(&app) => bound?,
    };
    let stop = CancellationToken::new();
    let mut server = tokio::spawn(server.run(stop.clone()));
    let mut mail = tokio::spawn(worker::mail::run(app.clone(), stop.clone()));
    let mut webhooks = tokio::spawn(worker::webhooks::run(app.clone(), stop.clone()));
    // A thread cannot be aborted, so it watches for this function to return.
    let ended = CancellationToken::new();
    let _alive = ended.drop_guard_ref();
    let mut writer = worker::writer::spawn(app.clone(), writes, ended.clone())?;
    let mut upkeep = tokio::spawn(worker::upkeep::run(app.clone()));
    tracing::info!(listen = %app.config.listen, version = env!("CARGO_PKG_VERSION"), "serving");
    let greeting = async {
        // The greeting waits for the certificate, since its links need one and the set-up link expires.
        if let Some(https) = &app.config.https {
            writeln!(std::io::stdout(), "\n  Getting a certificate for {}…", https.domain)?;
            while app.https.certificate().is_none() {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
        greet(&app).await?;
        std::future::pending::<anyhow::Result<()>>().await
    };

    // Exiting lets a supervisor restart us, which is better than serving with a part missing.
    tokio::select! {
        () = stop_requested => tracing::info!("stopping"),
        failed = greeting => failed?,
        _ = &mut server => anyhow::bail!("the web server stopped unexpectedly"),
        _ = &mut mail => anyhow::bail!("the mail worker stopped unexpectedly"),
        _ = &mut webhooks => anyhow::bail!("the webhook worker stopped unexpectedly"),
        _ = &mut writer => anyhow::bail!("the writer stopped unexpectedly"),
        _ = &mut upkeep => anyhow::bail!("upkeep stopped unexpectedly"),
    }
    stop.cancel();
    upkeep.abort();
    let finish = async {
        let _ = upkeep.await;
        let _ = actions::import::hand_over(&app).await;
        let _ = tokio::join!(server, mail, webhooks);
        let _ = app.hits.save(&app.db, app.clock.now()).await;
        let _ = funnel::save_views(&app).await;
    };
    let has_finished = tokio::time::timeout(GRACE, finish).await.is_ok();
    match tokio::time::timeout(BACKUP_GRACE, actions::backup::before_stopping(&app)).await {
        Ok(Ok(())) => {}
        Ok(Err(error)) => tracing::error!(%error, "the backup before stopping failed"),
        Err(_) => tracing::warn!("the backup before stopping took too long, and was given up"),
    }
    if !has_finished || tokio::time::timeout(GRACE, app.db.close()).await.is_err() {
        tracing::warn!("stopped with work under way; any mail in flight will be tried again");
    }
    Ok(())
}

/// Prints the first links to standard output, and not to the log, which must hold no token.
async fn greet(app: &App) -> anyhow::Result<()> {
    let base = &app.config.base_url;
    let mut lines =
        vec![format!("Join page  {}", base.url("/")), format!("Console    {}", base.url("/admin"))];
    if app.db.is_new {
        let place =
            sqlite_file(&app.config.database_url).map(|file| format!(", at {}", file.display()));
        lines.push(format!("Database   new and empty{}", place.unwrap_or_default()));
    }
    match app.known_mail_setup().providers.first() {
        None => {
            tracing::warn!("no mail provider is connected, so mail is kept until one is");
            lines.push("Mail       kept, until you connect a provider in the console".into());
        }
        Some(first) if first.is_terminal() => lines
            .push("Mail       printed here, until you connect a provider in the console".into()),
        Some(_) => {}
    }
    if let Some(link) = admins::set_up_link(app).await? {
        let life = Phrase::duration(admins::SET_UP_LINK_LIFE);
        lines.push(format!("Set-up     create your admin account within {life}:\n\n  {link}"));
    }
    Ok(writeln!(std::io::stdout(), "\n  {}\n", lines.join("\n  "))?)
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
