//! Inviting someone to the team, by email or with a link to pass on.

use askama::Template;

use super::members;
use super::rights_form::{self, ROLES, role_name, role_summary};
use crate::console::Console;
use actions::team::admins::rights::Rights;
use actions::team::admins::team::{self, Invitation};
use db::team::admin_products::Products;
use domain::id::Id;
use domain::team::role::Role;
use web::Answer;
use web::body::Form;
use web::extract::Segments;

/// The name of the buttons that have the link sent by email.
const BY_MAIL: &str = "mail";

#[derive(Template)]
#[template(path = "admin/team/invite.html")]
struct Page<'a> {
    console: &'a Console,
    can_mail: bool,
}

pub async fn show(console: Console) -> Answer {
    // A product is ticked only where there is no other, so that nobody is given one by oversight.
    let only = match console.switcher.products.as_slice() {
        [product] => Some(product.slug.clone()),
        _ => None,
    };
    let products = Products::Chosen(only.into_iter().collect());
    page(console.showing(rights_form::fields(&Rights { role: Role::Reports, products }))).await
}

async fn page(console: Console) -> Answer {
    let can_mail = members::can_mail(&console).await?;
    console.answer(&Page { console: &console, can_mail })
}

pub async fn invite(console: Console, Form(form): Form) -> Answer {
    let by_mail = form.has(BY_MAIL);
    let invited = async {
        let rights = rights_form::read(&form)?;
        team::invite(&console.app, &console.actor(), form.get("email"), rights, by_mail).await
    };
    match invited.await {
        Ok(invitation) => announce(&console, invitation, by_mail),
        Err(error) => page(console.refusing(form, error)).await,
    }
}

pub async fn renew(console: Console, Segments(id): Segments<Id>, Form(form): Form) -> Answer {
    let by_mail = form.has(BY_MAIL);
    match team::renew_invitation(&console.app, &console.actor(), id, by_mail).await {
        Ok(invitation) => announce(&console, invitation, by_mail),
        Err(error) => members::refuse(console, error).await,
    }
}

fn announce(console: &Console, Invitation { email, link }: Invitation, by_mail: bool) -> Answer {
    if !by_mail {
        return console.reveal("/team", &email, &link);
    }
    let why = match console.app.known_mail_setup().providers.first() {
        None => "waits until you connect an email provider",
        Some(first) if first.is_terminal() => {
            "is printed in the server's terminal, since no email provider is connected"
        }
        Some(_) => {
            return console.done("/team", &format!("The invitation for {email} is being emailed."));
        }
    };
    console.done_with_warnings("/team", "", &[format!("The invitation for {email} {why}.")])
}
