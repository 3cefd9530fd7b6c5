//! Turning two-step sign-in on and off.

use askama::Template;
use qrcode::QrCode;
use qrcode::render::svg;
use tower_sessions::Session;

use super::account;
use super::sign_in::session::{save_in_session, start_session};
use crate::console::Console;
use actions::team::admins::totp;
use actions::team::admins::two_step::{self, Enrolment};
use app::Error;
use web::Answer;
use web::body::Form;
use web::problem::{Kind, Problem};

/// The session's key for the secret being set up, so that reloading shows the same one.
const ENROLMENT: &str = "enrolment";
const QR_PIXELS: u32 = 200;

#[derive(Template)]
#[template(path = "admin/team/two_step.html")]
struct Key<'a> {
    console: &'a Console,
    secret: &'a str,
    link: String,
}

impl Key<'_> {
    fn qr_svg(&self) -> Option<String> {
        let code = QrCode::new(&self.link).ok()?;
        let document = code.render::<svg::Color>().min_dimensions(QR_PIXELS, QR_PIXELS).build();
        document.find("<svg").map(|start| document[start..].to_owned())
    }

    /// The secret in groups of four, for typing.
    fn grouped(&self) -> String {
        let groups = self.secret.as_bytes().chunks(4).map(String::from_utf8_lossy);
        groups.collect::<Vec<_>>().join(" ")
    }
}

#[derive(Template)]
#[template(path = "admin/team/recovery_codes.html")]
struct RecoveryCodes<'a> {
    console: &'a Console,
    /// The codes, one on each line.
    codes: &'a str,
}

pub async fn enrol(console: Console, session: Session, Form(form): Form) -> Answer {
    match two_step::enrol(&console.app, &console.admin, form.get(two_step::PASSWORD)).await {
        Ok(enrolment) => {
            save_in_session(&session, ENROLMENT, enrolment).await?;
            console.redirect("/account/two-step/on")
        }
        Err(error) => account::show(console.refusing(form, error)).await,
    }
}

async fn enrolment(console: &Console, session: &Session) -> Result<Option<Enrolment>, Error> {
    let enrolment = session.get::<Enrolment>(ENROLMENT).await.map_err(Error::fault)?;
    Ok(enrolment.filter(|enrolment| enrolment.is_open(console.app.clock.now())))
}

pub async fn show_key(console: Console, session: Session) -> Answer {
    let Some(Enrolment { secret, .. }) = &enrolment(&console, &session).await? else {
        return account::show(console).await;
    };
    let link = totp::link(secret, &console.admin.email);
    console.answer(&Key { console: &console, secret, link })
}

pub async fn turn_on(mut console: Console, session: Session, Form(form): Form) -> Answer {
    let Some(enrolment) = enrolment(&console, &session).await? else {
        let late = "That took too long. Delete the key from your app, and start again.";
        let is_off = !console.admin.has_totp();
        console.problem = is_off.then(|| Problem::new(Kind::ValidationFailed, late));
        return account::show(console).await;
    };
    match two_step::turn_on(&console.app, &console.admin, &enrolment, form.get("code")).await {
        Ok((admin, codes)) => {
            start_session(&session, &admin).await?;
            reveal_recovery_codes(&console, &codes)
        }
        Err(error) => show_key(console.refusing(form, error), session).await,
    }
}

pub async fn turn_off(console: Console, Form(form): Form) -> Answer {
    match two_step::turn_off(&console.app, &console.admin, form.get(two_step::PASSWORD)).await {
        Ok(()) => console.done("/account", "Two-step sign-in is off."),
        Err(error) => account::show(console.refusing(form, error)).await,
    }
}

pub async fn renew_recovery_codes(console: Console, Form(form): Form) -> Answer {
    let password = form.get(two_step::PASSWORD);
    match two_step::renew_recovery_codes(&console.app, &console.admin, password).await {
        Ok(codes) => reveal_recovery_codes(&console, &codes),
        Err(error) => account::show(console.refusing(form, error)).await,
    }
}

fn reveal_recovery_codes(console: &Console, codes: &[String]) -> Answer {
    console.reveal("/account/recovery-codes", &console.admin.email, &codes.join("\n"))
}

pub async fn show_recovery_codes(console: Console) -> Answer {
    match console.revealed() {
        Some((_, codes)) => console.answer(&RecoveryCodes { console: &console, codes }),
        None => console.done("/account", "Recovery codes are shown only once."),
    }
}
