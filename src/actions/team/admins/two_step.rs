//! Two-step sign-in: turning it on and off, and its recovery codes.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::change::AccountChange;
use super::guesses::Guesses;
use super::password_check::check_password;
use super::{refusal, totp};
use app::{App, Result};
use clock::Time;
use db::team::admins::{self, Admin};
use domain::boxed;
use domain::referrals::code::ALPHABET;

const RECOVERY_CODES: usize = 10;
const TIME_TO_ENROL: Duration = Duration::from_secs(30 * 60);
/// The form's field for the password that these changes need.
pub const PASSWORD: &str = "two_step_password";

/// A secret that is not in force until the admin shows that their app has it.
#[derive(Serialize, Deserialize)]
pub struct Enrolment {
    pub secret: String,
    until: Time,
}

impl Enrolment {
    pub fn is_open(&self, now: Time) -> bool {
        now < self.until
    }
}

#[boxed]
pub async fn enrol(app: &App, admin: &Admin, password: &str) -> Result<Enrolment> {
    check_password(app, admin, PASSWORD, password).await?;
    Ok(Enrolment { secret: totp::new_secret(), until: app.clock.now() + TIME_TO_ENROL })
}

/// Turns two-step sign-in on, ends the sessions that began with a password alone, and gives the
/// recovery codes.
#[boxed]
pub async fn turn_on(
    app: &App,
    admin: &Admin,
    enrolment: &Enrolment,
    code: &str,
) -> Result<(Admin, Vec<String>)> {
    let check = async {
        let wrong = "That is not the code for this key. Check that your phone's clock is right.";
        totp::step_of(&enrolment.secret, &plain(code), app.clock.now())
            .ok_or_else(|| refusal("code", wrong))
    };
    let step = Guesses::of_signed_in(admin).limit(app, check).await?;

    let mut change = AccountChange::begin(app, admin).await?;
    change.admin.totp_secret = Some(enrolment.secret.clone());
    change.admin.totp_step = step;
    change.end_sessions();
    let codes = issue_recovery_codes(&mut change).await?;
    change.record_own("Turned on two-step sign-in").await?;
    Ok((change.commit().await?, codes))
}

/// Turning it off needs no code, since an admin who has lost their phone may have signed in with
/// their last recovery code.
#[boxed]
pub async fn turn_off(app: &App, admin: &Admin, password: &str) -> Result<()> {
    check_password(app, admin, PASSWORD, password).await?;
    let mut change = begin_while_on(app, admin).await?;
    forget(&mut change).await?;
    change.record_own("Turned off two-step sign-in").await?;
    change.commit().await.map(drop)
}

/// Makes new recovery codes. The earlier ones stop working.
#[boxed]
pub async fn renew_recovery_codes(app: &App, admin: &Admin, password: &str) -> Result<Vec<String>> {
    check_password(app, admin, PASSWORD, password).await?;
    let mut change = begin_while_on(app, admin).await?;
    let codes = issue_recovery_codes(&mut change).await?;
    change.record_own("Made new recovery codes").await?;
    change.commit().await?;
    Ok(codes)
}

async fn begin_while_on<'a>(app: &'a App, admin: &Admin) -> Result<AccountChange<'a>> {
    let change = AccountChange::begin(app, admin).await?;
    if !change.admin.has_totp() {
        return Err(refusal(PASSWORD, "Two-step sign-in is off."));
    }
    Ok(change)
}

pub async fn forget(change: &mut AccountChange<'_>) -> Result<()> {
    change.admin.totp_secret = None;
    Ok(admins::replace_recovery_codes(&mut change.tx, change.admin.id, &[]).await?)
}

/// Accepts a code from the app or a recovery code, once.
pub async fn spend_code(change: &mut AccountChange<'_>, code: &str) -> Result<()> {
    let AccountChange { app, tx, admin } = change;
    let secret = admin.totp_secret.as_deref();
    match secret.and_then(|secret| totp::step_of(secret, &plain(code), app.clock.now())) {
        Some(step) if step > admin.totp_step => {
            admin.totp_step = step;
            Ok(())
        }
        Some(_) => Err(refusal("code", "That code has been used. Wait for your app's next one.")),
        None if admins::use_recovery_code(tx, admin.id, &recovery_hash(app, code)).await? => {
            change.record_own("Signed in with a recovery code").await
        }
        None => Err(refusal("code", "That code is wrong, or no longer good.")),
    }
}

/// Spends a code while the database takes no writes. The limiter remembers an app's code for as
/// long as that code works. A recovery code never expires, so only the database can spend one.
pub async fn spend_code_in_limiter(app: &App, admin: &Admin, code: &str) -> Result<()> {
    let secret = admin.totp_secret.as_deref();
    let step = secret.and_then(|secret| totp::step_of(secret, &plain(code), app.clock.now()));
    let Some(step) = step else {
        let why = "Use the code that your app shows. A recovery code works only while the \
                   database takes writes, which it does not at the moment.";
        return Err(refusal("code", why));
    };
    let key = app.keys.hash("spent code", &format!("{} {step}", admin.id));
    if step <= admin.totp_step || app.limiter.count_earlier(key, clock::HOUR).await > 0 {
        return Err(refusal("code", "That code has been used. Wait for your app's next one."));
    }
    Ok(())
}

async fn issue_recovery_codes(change: &mut AccountChange<'_>) -> Result<Vec<String>> {
    let codes: Vec<_> = (0..RECOVERY_CODES).map(|_| recovery_code()).collect();
    let hashes: Vec<_> = codes.iter().map(|code| recovery_hash(change.app, code)).collect();
    admins::replace_recovery_codes(&mut change.tx, change.admin.id, &hashes).await?;
    Ok(codes)
}

/// 60 random bits, like `7k2m-x90q-4hfa`.
fn recovery_code() -> String {
    let symbol = || char::from(ALPHABET.as_bytes()[rand::random_range(..ALPHABET.len())]);
    let group = || (0..4).map(|_| symbol()).collect::<String>();
    [group(), group(), group()].join("-")
}

fn recovery_hash(app: &App, code: &str) -> String {
    app.keys.hash("recovery code", &plain(code))
}

/// Forgives what happens to a code that is copied by hand: spaces, capitals and look-alikes.
fn plain(code: &str) -> String {
    let symbols: String = code.chars().filter(char::is_ascii_alphanumeric).collect();
    symbols.to_ascii_lowercase().replace('o', "0").replace(['i', 'l'], "1")
}
