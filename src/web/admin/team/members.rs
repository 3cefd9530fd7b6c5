//! The team: who is on it, and in which role.

use askama::Template;

use crate::console::Console;
use crate::question::{Question, is_sure};
use actions::team::admins::team::{self, ADMIN, INVITATION_LIFE, Invitation};
use app::Error;
use clock::Time;
use db::team::admins::{self, Admin};
use domain::id::Id;
use domain::team::role::Role;
use i18n::Phrase;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;
use web::problem::{Kind, Problem};

#[derive(Template)]
#[template(path = "admin/team/team.html")]
struct Team<'a> {
    console: &'a Console,
    admins: Vec<Admin>,
}

impl Team<'_> {
    fn is_only_owner(&self, admin: &Admin) -> bool {
        self.admins.iter().all(|other| other.id == admin.id || !other.is_active_owner())
    }

    fn link_expiry(&self, admin: &Admin) -> Option<Time> {
        admin.invited_until.filter(|until| self.console.app.clock.now() < *until)
    }
}

#[derive(Template)]
#[template(path = "admin/team/team_removal.html")]
struct Removal<'a> {
    console: &'a Console,
    admin: Admin,
}

pub async fn show(console: Console) -> Answer {
    let admins = admins::all(&mut *console.read().await?).await?;
    console.answer(&Team { console: &console, admins })
}

/// A refusal about a member has no field to stand beside, so it goes at the top.
async fn refuse(mut console: Console, error: Error) -> Answer {
    let problem = Problem::from(error);
    let about_member = problem.about(ADMIN).map(|why| Problem::new(Kind::ValidationFailed, why));
    console.problem = about_member.or(Some(problem));
    show(console).await
}

fn role(form: &Fields) -> Result<Role, Error> {
    let wrong = |_| Error::invalid("role", Phrase::english("Choose owner or viewer."));
    form.get("role").parse().map_err(wrong)
}

pub async fn invite(console: Console, Form(form): Form) -> Answer {
    let invited = async {
        let role = role(&form)?;
        team::invite(&console.app, &console.actor(), form.get("email"), role, form.has("mail"))
            .await
    };
    match invited.await {
        Ok(invitation) if form.has("mail") => mailed(&console, invitation),
        Ok(Invitation { email, link }) => console.reveal("/team", &email, &link),
        Err(error) => show(console.refusing(form, error)).await,
    }
}

fn mailed(console: &Console, Invitation { email, .. }: Invitation) -> Answer {
    let outlook = match console.app.known_mail_setup().providers.first() {
        None => "waits until you connect a mail provider",
        Some(first) if first.is_terminal() => {
            "is printed in the server's terminal, since no mail provider is connected"
        }
        Some(_) => "is in the outbox",
    };
    console.done("/team", &format!("The invitation for {email} {outlook}."))
}

pub async fn renew_link(console: Console, Segments(id): Segments<Id>, Form(form): Form) -> Answer {
    match team::renew_invitation(&console.app, &console.actor(), id, form.has("mail")).await {
        Ok(invitation) if form.has("mail") => mailed(&console, invitation),
        Ok(Invitation { email, link }) => console.reveal("/team", &email, &link),
        Err(error) => refuse(console, error).await,
    }
}

pub async fn ask_to_step_down(console: Console) -> Answer {
    if !console.may_change() {
        return console.redirect("/team");
    }
    let question = Question {
        title: "Make yourself a viewer?".into(),
        consequence: "You will not be able to change anything, and only another owner can make \
            you an owner again."
            .into(),
        button: "Make me a viewer",
        action: &format!("/team/{}/role", console.admin.id),
        form: &Fields::from_iter([("role", "viewer")]),
        back: "/team",
    };
    question.ask(&console)
}

pub async fn set_role(console: Console, Segments(id): Segments<Id>, Form(form): Form) -> Answer {
    if id == console.admin.id && role(&form)? == Role::Viewer && !is_sure(&form) {
        return console.redirect("/team/step-down");
    }
    match team::set_role(&console.app, &console.actor(), id, role(&form)?).await {
        Ok(Admin { email, role, .. }) => {
            console.done("/team", &format!("{email} is now {}.", role.with_article()))
        }
        Err(error) => refuse(console, error).await,
    }
}

pub async fn ask_to_remove(console: Console, Segments(id): Segments<Id>) -> Answer {
    let admin = admins::get(&mut *console.read().await?, id).await?.ok_or(Error::NotFound)?;
    console.answer(&Removal { console: &console, admin })
}

pub async fn remove(console: Console, Segments(id): Segments<Id>) -> Answer {
    match team::remove(&console.app, &console.actor(), id).await {
        Ok(admin) => console.done("/team", &format!("{} is no longer on the team.", admin.email)),
        Err(error) => refuse(console, error).await,
    }
}
