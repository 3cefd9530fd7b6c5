//! The page that an admin sees before signing in, in each of its forms.

use askama::Template;

use super::session::{PROVIDER, RESET, SIGN_IN};
use actions::line::sign_in::providers;
use actions::team::admins::{self, PASSWORD_LENGTHS, SET_UP_LINK_LIFE};
use app::{App, Error};
use config::SignInProvider;
use domain::mail::kind::RESET_LINK_LIFE;
use i18n::Phrase;
use web::middleware::form_id_field;
use web::problem::{Kind, Problem, marked};
use web::{Answer, assets, html};

#[derive(Clone, Copy, PartialEq)]
pub enum Screen<'a> {
    SignIn,
    /// Signing in after sending a form whose session had ended.
    SignInToSave,
    Code,
    SetUp,
    /// With who invites them, and to what.
    Invitation(&'a str),
    Forgot,
    ResetAsked,
    Reset {
        needs_code: bool,
    },
}

#[derive(Template)]
#[template(path = "admin/team/sign_in.html")]
struct Page<'a> {
    app: &'a App,
    screen: Screen<'a>,
    has_admin: bool,
    /// The name of the provider that the team signs in with.
    provider: Option<String>,
    email: &'a str,
    problem: Option<&'a Problem>,
}

impl Screen<'_> {
    fn title(self) -> &'static str {
        match self {
            Self::SignIn => "Sign in",
            Self::SignInToSave => "Sign in to save",
            Self::Code => "Enter your code",
            Self::SetUp => "Create your admin account",
            Self::Invitation(_) => "Join the team",
            Self::Forgot => "Reset your password",
            Self::ResetAsked => "Check your inbox",
            Self::Reset { .. } => "Choose a new password",
        }
    }

    fn is_sign_in(self) -> bool {
        matches!(self, Self::SignIn | Self::SignInToSave)
    }

    fn knows_the_address(self) -> bool {
        matches!(self, Self::Invitation(_) | Self::Reset { .. })
    }

    pub async fn show(self, app: &App, email: &str, problem: Option<Problem>) -> Answer {
        let has_admin = admins::exist(app).await?;
        let provider = providers::get(app, SignInProvider::TEAM).await?.map(|it| it.name);
        let page =
            Page { app, screen: self, has_admin, provider, email, problem: problem.as_ref() };
        Ok(marked(html(&page)?, problem))
    }

    /// Shows this screen again with the error. If its link or time has run out, the sign-in screen
    /// says so instead.
    pub async fn refuse(self, app: &App, email: &str, error: Error) -> Answer {
        let why = match (self, &error) {
            (Self::Code, Error::InvalidToken) => "That took too long. Sign in again.".into(),
            (Self::SetUp, Error::InvalidToken) => format!(
                "This set-up link has been used, or is older than {}.",
                Phrase::duration(SET_UP_LINK_LIFE)
            ),
            (Self::Reset { .. }, Error::InvalidToken) => {
                "This link has been used, or has expired. Sign in, or ask for a new one.".into()
            }
            (_, Error::InvalidToken) => "This invitation has been used, has expired or was \
                withdrawn. Sign in, or ask an owner for a new link."
                .into(),
            _ => return self.show(app, email, Some(error.into())).await,
        };
        Self::SignIn.show(app, email, Some(Problem::new(Kind::InvalidToken, why))).await
    }
}
