//! `waitlist reset-password`

use std::io::{IsTerminal, Write};
use std::sync::Arc;

use anyhow::Context;

use crate::actions::{App, Error, admins, join};
use crate::db;

#[derive(clap::Args)]
pub struct Arguments {
    /// The admin's address. The password is asked for, or read from standard input
    email: String,
}

pub async fn run(app: Arc<App>, Arguments { email }: Arguments) -> anyhow::Result<()> {
    let address = join::parse_address(&email).map_err(Error::from)?;
    let admin = db::admins::by_address(&mut *app.db.read().await?, &address).await?;
    let admin = admin.with_context(|| format!("no admin has the address {email}"))?;
    admins::reset_password(&app, &admin, &read_password()?).await?;
    Ok(writeln!(std::io::stdout(), "{email} has a new password, and is signed out everywhere.")?)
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
