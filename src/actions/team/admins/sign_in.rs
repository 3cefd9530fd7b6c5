//! Signing in: a password, and then a code from those who have turned that on.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::change::AccountChange;
use super::guesses::Guesses;
use super::{refusal, two_step};
use crate::hosting::jobs;
use app::{App, Error, Result};
use clock::Time;
use db::team::admins::{self, Admin};
use domain::boxed;
use domain::id::Id;
use domain::line::address::{EmailAddress, parse_address};
use limits::client::Client;

const TIME_FOR_CODE: Duration = Duration::from_secs(10 * 60);
const DEVICE: &str = "device";

/// Where an attempt comes from.
pub struct Caller {
    pub client: Client,
    /// What [`device_mark`] once gave this browser, or nothing.
    pub device_mark: String,
}

impl Caller {
    fn guesses(&self, app: &App, address: &EmailAddress, admin: Option<&Admin>) -> Guesses {
        if let Some(admin) = admin
            && let Some((device, seal)) = self.device_mark.split_once('.')
            && app.keys.is_sealed(DEVICE, &format!("{} {device}", admin.id), seal)
        {
            return Guesses::of_device(admin, device);
        }
        Guesses::of_stranger(self.client, address, admin)
    }
}

/// Makes the value of the cookie that marks a browser as one in which this admin has signed in.
pub fn device_mark(app: &App, admin: &Admin) -> String {
    let device = Id::new(&app.clock);
    format!("{device}.{}", app.keys.seal(DEVICE, &format!("{} {device}", admin.id)))
}

pub enum SignInStep {
    SignedIn(Admin),
    NeedsCode(AwaitingCode),
}

/// Proof of a right password, to keep on the server until the code comes.
#[derive(Serialize, Deserialize)]
pub struct AwaitingCode {
    admin: Id,
    generation: i64,
    until: Time,
}

#[boxed]
pub async fn with_password(
    app: &App,
    caller: &Caller,
    email: &str,
    password: &str,
) -> Result<SignInStep> {
    let address = parse_address(email)?;
    let admin = admins::by_address(&mut *app.db.read().await?, &address).await?;
    let admin = admin.filter(Admin::has_accepted);
    let guesses = caller.guesses(app, &address, admin.as_ref());
    let check = async {
        let hash = admin.as_ref().map(|admin| admin.password_hash.as_str());
        let verified = app.verify_password(password, hash).await?;
        match admin {
            Some(admin) if verified => Ok(admin),
            _ => Err(refusal("password", "The address or the password is wrong.")),
        }
    };
    let admin = guesses.limit(app, check).await?;
    Ok(after_first_step(app, admin))
}

/// Signs in an address that the team's provider vouches for. It gives `None` if the address is not
/// an admin's.
#[boxed]
pub async fn with_provider(app: &App, address: &EmailAddress) -> Result<Option<SignInStep>> {
    let admin = admins::by_address(&mut *app.db.read().await?, address).await?;
    Ok(admin.filter(Admin::has_accepted).map(|admin| after_first_step(app, admin)))
}

fn after_first_step(app: &App, admin: Admin) -> SignInStep {
    if !admin.has_totp() {
        return SignInStep::SignedIn(admin);
    }
    let until = app.clock.now() + TIME_FOR_CODE;
    SignInStep::NeedsCode(AwaitingCode { admin: admin.id, generation: admin.generation, until })
}

/// Takes a code from the authenticator app, or a recovery code. [`Error::InvalidToken`] means that
/// the password must be given again.
#[boxed]
pub async fn with_code(
    app: &App,
    caller: &Caller,
    awaiting_code: &AwaitingCode,
    code: &str,
) -> Result<Admin> {
    let admin = admins::get(&mut *app.db.read().await?, awaiting_code.admin).await?;
    let admin = admin
        .filter(|admin| {
            admin.generation == awaiting_code.generation && app.clock.now() < awaiting_code.until
        })
        .ok_or(Error::InvalidToken)?;
    let spend = async {
        let mut change = AccountChange::begin(app, &admin).await?;
        two_step::spend_code(&mut change, code).await?;
        change.commit().await
    };
    let check = async {
        match spend.await {
            Err(Error::Overloaded(_)) if jobs::write_stop(app).await.is_some() => {
                two_step::spend_code_in_limiter(app, &admin, code).await.map(|()| admin.clone())
            }
            spent => spent,
        }
    };
    let guesses = caller.guesses(app, &parse_address(&admin.email)?, Some(&admin));
    guesses.limit(app, check).await
}
