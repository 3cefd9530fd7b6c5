//! `waitlist reset-password`

use std::io::{IsTerminal, Write};
use std::sync::Arc;

use anyhow::Context;

use actions::team::admins::account;
use app::{Actor, App, Error};
use domain::line::address::parse_address;

#[derive(clap::Args)]
pub struct Arguments {
    /// The admin's address. The password is asked for, or read from standard input
    email: String,
    /// Also turn off two-step sign-in, for someone who has lost their phone and recovery codes
    #[arg(long)]
    disable_totp: bool,
}

pub async fn run(
    app: Arc<App>,
    Arguments { email, disable_totp }: Arguments,
) -> anyhow::Result<()> {
    let address = parse_address(&email).map_err(Error::from)?;
    let admin = db::team::admins::by_address(&mut *app.db.read().await?, &address).await?;
    let admin = admin.with_context(|| format!("no admin has the address {email}"))?;
    let actor = Actor::command_line();
    let password = read_password()?;
    let admin = account::reset_password(&app, &actor, &admin, &password, disable_totp).await?;

    let mut out = std::io::stdout();
    writeln!(out, "{email} has a new password, and is signed out everywhere.")?;
    if admin.has_totp() {
        writeln!(out, "Signing in still takes a code. --disable-totp turns that off.")?;
    } else if disable_totp {
        writeln!(out, "Two-step sign-in is off.")?;
    }
    Ok(())
}

fn read_password() -> anyhow::Result<String> {
    if !std::io::stdin().is_terminal() {
        return Ok(std::io::stdin()
            .lines()
            .next()
            .context("standard input holds no password")??);
    }
    let password = rpassword::prompt_password("New password: ")?;
    anyhow::ensure!(password == rpassword::prompt_password("Again: ")?, "the passwords differ");
    Ok(password)
}
