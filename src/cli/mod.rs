//! The command line: one file per subcommand.

mod backup;
mod completions;
mod demo;
mod doctor;
mod export;
mod import;
mod reset_password;
mod restore;
mod serve;
mod verify_draw;

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser, Subcommand};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use app::{App, Injected};
use config::{Config, sqlite_file};

/// A launch waitlist with referrals. Settings come from the environment or a .env file.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Configured(ConfiguredCommand),
    /// Check a contest's results file, with no database and no network
    VerifyDraw(verify_draw::Arguments),
    /// Write a script that completes these commands in your shell
    Completions(completions::Arguments),
}

// The commands that need the settings.
#[derive(Subcommand)]
enum ConfiguredCommand {
    /// Serve the pages and the API, and send mail (the default)
    Serve(serve::Arguments),
    /// Write the entries to standard output, as CSV or JSON lines
    Export(export::Arguments),
    /// Add people from a CSV file or a workbook; sends no mail unless asked to
    Import(import::Arguments),
    /// Write everything to one file, while the server runs
    Backup(backup::Arguments),
    /// Load a backup into an empty database
    Restore(restore::Arguments),
    /// Fill a product with confirmed sample entries; sends no mail
    Demo(demo::Arguments),
    /// Check the settings, the services and the data
    Doctor,
    /// Give an admin a new password, and sign them out everywhere
    ResetPassword(reset_password::Arguments),
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let result = match Arguments::parse()
        .command
        .unwrap_or(Command::Configured(ConfiguredCommand::Serve(Default::default())))
    {
        Command::Configured(command) => run(command),
        Command::VerifyDraw(arguments) => verify_draw::run(arguments),
        Command::Completions(arguments) => completions::run(Arguments::command(), arguments),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: ConfiguredCommand) -> anyhow::Result<()> {
    load_env_file()?;
    let config = Config::read(&|name| match (name, &command) {
        (
            "WAITLIST_DOMAIN",
            ConfiguredCommand::Serve(serve::Arguments { domain: Some(domain) }),
        ) => Some(domain.clone()),
        _ => std::env::var(name).ok(),
    })?;
    start_logging(&config);
    tokio::runtime::Runtime::new()?.block_on(async {
        match command {
            ConfiguredCommand::Serve(_) => serve::run(config).await,
            ConfiguredCommand::Export(arguments) => {
                with_app(config, |app| export::run(app, arguments)).await
            }
            ConfiguredCommand::Import(arguments) => {
                with_app(config, |app| import::run(app, arguments)).await
            }
            ConfiguredCommand::Backup(arguments) => backup::run(config, arguments).await,
            ConfiguredCommand::Restore(arguments) => restore::run(config, arguments).await,
            ConfiguredCommand::Demo(arguments) => {
                with_app(config, |app| demo::run(app, arguments)).await
            }
            ConfiguredCommand::Doctor => with_app(config, doctor::run).await,
            ConfiguredCommand::ResetPassword(arguments) => {
                with_app(config, |app| reset_password::run(app, arguments)).await
            }
        }
    })
}

async fn with_app<F>(config: Config, command: impl FnOnce(Arc<App>) -> F) -> anyhow::Result<()>
where
    F: Future<Output = anyhow::Result<()>>,
{
    let (app, _) = actions::start(config, Injected::default()).await?;
    if app.db.is_new {
        let place = sqlite_file(&app.config.database_url)
            .map_or("where DATABASE_URL points".into(), |file| format!("at {}", file.display()));
        writeln!(
            std::io::stderr(),
            "note: there was no database {place}, so an empty one has been created"
        )?;
    }
    let result = command(app.clone()).await;
    app.db.close().await;
    result
}

/// Loads `.env` from the working folder only, since a parent's belongs to some other program.
fn load_env_file() -> anyhow::Result<()> {
    match dotenvy::from_path(".env") {
        // The crate's own message would print the whole line, secret and all.
        Err(dotenvy::Error::LineParse(line, _)) => {
            let name: String =
                line.chars().take_while(|c| c.is_ascii_uppercase() || *c == '_').collect();
            anyhow::bail!(
                ".env has a line that cannot be read ({name}…). Write NAME='value', with the quotes"
            )
        }
        Err(error) if !error.not_found() => anyhow::bail!("cannot read .env: {error}"),
        _ => Ok(()),
    }
}

fn start_logging(config: &Config) {
    // Other crates log addresses and cookies when they are talkative, so they stay quiet.
    let filter =
        Targets::new().with_default(Level::ERROR).with_target("waitlist", config.log_level);
    let format = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    let format =
        if config.json_logs { format.json().flatten_event(true).boxed() } else { format.boxed() };
    tracing_subscriber::registry().with(format).with(filter).init();
}
