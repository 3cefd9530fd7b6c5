//! The team: who is on it, in which role and with which products.

use askama::Template;

use super::rights_form::{self, ROLES, products_in_words, role_name, role_summary};
use crate::console::Console;
use crate::edit::Edit;
use crate::question::{Question, is_sure};
use actions::line::sign_in::providers;
use actions::team::admins::rights::Rights;
use actions::team::admins::team::{self, ADMIN, INVITATION_LIFE};
use app::Error;
use clock::Time;
use config::SignInProvider;
use db::team::admins::{self, Admin};
use domain::id::Id;
use domain::team::role::Role;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;
use web::problem::{Kind, Problem};

#[derive(Template)]
#[template(path = "admin/team/members.html")]
struct List<'a> {
    console: &'a Console,
    members: Vec<Admin>,
    /// The name of the provider that the team signs in with.
    provider: Option<String>,
}

#[derive(Template)]
#[template(path = "admin/team/member.html")]
struct Page<'a> {
    console: &'a Console,
    member: Admin,
    is_only_owner: bool,
    can_mail: bool,
}

/// When a member's invitation link expires, unless it has.
fn link_expiry(console: &Console, member: &Admin) -> Option<Time> {
    member.invited_until.filter(|until| console.app.clock.now() < *until)
}

/// Whether an invitation would reach an inbox.
pub async fn can_mail(console: &Console) -> Result<bool, Error> {
    Ok(console.app.mail_setup().await?.providers.iter().any(|it| !it.is_terminal()))
}

async fn find(console: &Console, id: Id) -> Result<Admin, Error> {
    admins::get(&mut *console.read().await?, id).await?.ok_or(Error::NotFound)
}

pub async fn list(console: Console) -> Answer {
    let members = admins::all(&mut *console.read().await?).await?;
    let provider = providers::get(&console.app, SignInProvider::TEAM).await?.map(|it| it.name);
    console.answer(&List { console: &console, members, provider })
}

pub async fn show(console: Console, Segments(id): Segments<Id>) -> Answer {
    let member = find(&console, id).await?;
    let team = admins::all(&mut *console.read().await?).await?;
    let is_only_owner = team.iter().all(|other| other.id == id || !other.is_active_owner());
    let can_mail = can_mail(&console).await?;
    let console = &console.editing(&rights_form::fields(&Rights::of(&member)));
    console.answer(&Page { console, member, is_only_owner, can_mail })
}

/// A refusal about a member has no field to stand beside, so it goes at the top of the list.
pub async fn refuse(mut console: Console, error: Error) -> Answer {
    console.problem = Some(at_top(error.into()));
    list(console).await
}

fn at_top(problem: Problem) -> Problem {
    let about_member = problem.about(ADMIN).map(|why| Problem::new(Kind::ValidationFailed, why));
    about_member.unwrap_or(problem)
}

pub async fn save(console: Console, Segments(id): Segments<Id>, Form(form): Form) -> Answer {
    let stored = Rights::of(&find(&console, id).await?);
    let edit = Edit::new(&form, &rights_form::fields(&stored));
    let is_own = id == console.admin.id;
    let saved = async {
        let form = edit.checked()?;
        let rights = rights_form::read(form)?;
        if is_own && rights.role != Role::Owner && !is_sure(form) {
            return Ok(None);
        }
        team::set_rights(&console.app, &console.actor(), id, rights).await.map(Some)
    };
    match saved.await {
        Ok(None) => console.redirect_with("/team/step-down", &edit.form.only(&rights_form::FIELDS)),
        Ok(Some(member)) => {
            let products = products_in_words(&console, &member);
            let role = member.role.with_article();
            let page = if is_own && member.role != Role::Owner { "/account" } else { "/team" };
            console
                .done(page, &edit.notice(&format!("{} is now {role}: {products}.", member.email)))
        }
        Err(error) => {
            let mut console = edit.refused(console, error);
            console.problem = console.problem.take().map(at_top);
            show(console, Segments(id)).await
        }
    }
}

pub async fn ask_to_step_down(console: Console) -> Answer {
    let rights = rights_form::read(&console.query).ok().filter(|it| it.role != Role::Owner);
    let Some(rights) = rights.filter(|_| console.is_owner()) else {
        return console.redirect("/team");
    };
    let page = &format!("/team/{}", console.admin.id);
    let question = Question {
        title: format!("Make yourself {}?", rights.role.with_article()),
        consequence: "Only another owner can make you an owner again.".into(),
        button: "Stop being an owner",
        action: page,
        form: &rights_form::fields(&rights),
        back: page,
    };
    question.ask(&console)
}

pub async fn ask_to_remove(console: Console, Segments(id): Segments<Id>) -> Answer {
    let member = find(&console, id).await?;
    let consequence = if member.has_accepted() {
        "This deletes the account, signs it out everywhere and ends the invitation links that it \
         made. What it did stays in the audit log."
    } else {
        "This withdraws the invitation, and its link stops working."
    };
    let who = if id == console.admin.id { "yourself" } else { &member.email };
    let question = Question {
        title: format!("Remove {who}?"),
        consequence: consequence.into(),
        button: "Remove from the team",
        action: &format!("/team/{id}/remove"),
        form: &Fields::default(),
        back: &format!("/team/{id}"),
    };
    question.ask(&console)
}

pub async fn remove(console: Console, Segments(id): Segments<Id>) -> Answer {
    match team::remove(&console.app, &console.actor(), id).await {
        Ok(admin) => console.done("/team", &format!("{} is no longer on the team.", admin.email)),
        Err(error) => refuse(console, error).await,
    }
}
