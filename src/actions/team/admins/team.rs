//! Inviting admins, changing their rights and removing them. There is always an owner.

use super::change::begin_with_password;
use super::refusal;
use super::rights::Rights;
use crate::mail::reach;
use app::{Actor, App, Error, Result};
use db::team::admin_products;
use db::team::admins::{self, Admin};
use db::{Conn, Tx};
use domain::boxed;
use domain::id::Id;
use domain::line::address::parse_address;
use domain::links;
use domain::mail::content::MailContent;
use domain::team::role::Role;
use domain::token::{Purpose, Token};

pub use domain::mail::kind::INVITATION_LIFE;
pub const MAX_ADMINS: usize = 100;
/// The field of a refusal that is about a member of the team, rather than about what was typed.
pub const ADMIN: &str = "admin";

/// The link is not stored, so this is the only chance to show it.
pub struct Invitation {
    pub email: String,
    pub link: String,
}

#[boxed]
pub async fn invite(
    app: &App,
    actor: &Actor,
    email: &str,
    rights: Rights,
    by_mail: bool,
) -> Result<Invitation> {
    let address = parse_address(email)?;
    let mut tx = app.db.write().await?;
    let team = admins::lock(&mut tx).await?;
    if let Some(admin) = team.iter().find(|admin| admin.email_key == address.key()) {
        let state = if admin.has_accepted() { "is on the team" } else { "has been invited" };
        return Err(refusal("email", format!("{} {state} already.", admin.email)));
    }
    if team.len() >= MAX_ADMINS {
        return Err(refusal("email", format!("A team has at most {MAX_ADMINS} members.")));
    }
    let rights = rights.checked(&mut tx).await?;
    let admin = Admin::new(Id::new(&app.clock), &address, rights.role);
    if by_mail {
        require_mailable(app, &mut tx, &admin, "email").await?;
    }
    admins::save(&mut tx, &admin).await?;
    admin_products::set(&mut tx, admin.id, &rights.products).await?;
    let deed = format!("Invited {} as {}", admin.email, rights.in_words());
    issue_link(app, actor, tx, admin, deed, by_mail).await
}

/// Makes a new invitation link. The earlier link stops working.
#[boxed]
pub async fn renew_invitation(
    app: &App,
    actor: &Actor,
    id: Id,
    by_mail: bool,
) -> Result<Invitation> {
    let mut tx = app.db.write().await?;
    let (admin, _) = lock_one(&mut tx, id).await?;
    if admin.has_accepted() {
        return Err(refusal(ADMIN, format!("{} has accepted already.", admin.email)));
    }
    if by_mail {
        require_mailable(app, &mut tx, &admin, ADMIN).await?;
    }
    let deed = format!("Made a new invitation link for {}", admin.email);
    issue_link(app, actor, tx, admin, deed, by_mail).await
}

async fn require_mailable(
    app: &App,
    tx: &mut Tx,
    admin: &Admin,
    field: &'static str,
) -> Result<()> {
    if !reach::is_suppressed(app, tx, admin.email.parse().ok()).await? {
        return Ok(());
    }
    let why = format!(
        "Email to {} is suppressed. Lift that under Email delivery, or create a link and send it \
         yourself.",
        admin.email
    );
    Err(refusal(field, why))
}

async fn issue_link(
    app: &App,
    actor: &Actor,
    mut tx: Tx,
    mut admin: Admin,
    deed: String,
    by_mail: bool,
) -> Result<Invitation> {
    let until = app.clock.now() + INVITATION_LIFE;
    admin.generation += 1;
    admin.invited_by = Some(actor.to_string());
    admin.invited_until = Some(until);
    admins::save(&mut tx, &admin).await?;
    if by_mail {
        super::mail_link(app, &mut tx, MailContent::TeamInvitation, &admin).await?;
    }
    actor.did(app, &mut tx, None, deed).await?;
    tx.commit().await?;
    app.mail_queued.notify_one();
    let token = Token::lasting(Purpose::JoinTeam, admin.id, admin.generation).until(until);
    let link = app.config.base_url.url(&links::join_team(&token.sign(&app.keys)));
    Ok(Invitation { email: admin.email, link })
}

/// Like `ann@example.com has invited you as a viewer for Acme`.
#[boxed]
pub async fn offer(conn: &mut Conn, invited: &Admin) -> db::Result<String> {
    let inviter = invited.invited_by.as_deref().unwrap_or("An owner");
    let offer = format!("{inviter} has invited you as {}", invited.role.with_article());
    if invited.has_all_products() {
        return Ok(offer);
    }
    let mut products = db::products::all(conn).await?;
    products.retain(|product| invited.sees(&product.slug));
    let names = Vec::from_iter(products.iter().map(|product| product.settings.name.as_str()));
    Ok(match names.len() {
        0 => offer,
        1..=3 => format!("{offer} for {}", names.join(", ")),
        many => format!("{offer} for {many} products"),
    })
}

/// Gives the admin that a link invites, while the link is valid.
#[boxed]
pub async fn invited(app: &App, token: &str) -> Result<Admin> {
    let token = app.verify(token, Purpose::JoinTeam)?;
    let admin = admins::get(&mut *app.db.read().await?, token.subject).await?;
    admin
        .filter(|admin| {
            admin.generation == token.generation && admin.invited_until > Some(app.clock.now())
        })
        .ok_or(Error::InvalidToken)
}

#[boxed]
pub async fn accept(app: &App, invited: &Admin, password: &str) -> Result<Admin> {
    let mut change = begin_with_password(app, invited, password).await?;
    change.record_own(format!("Joined the team as {}", change.admin.role.with_article())).await?;
    change.commit().await
}

/// Changes an admin's role and products, which takes effect at their next request.
#[boxed]
pub async fn set_rights(app: &App, actor: &Actor, id: Id, rights: Rights) -> Result<Admin> {
    let mut tx = app.db.write().await?;
    let (mut admin, others) = lock_one(&mut tx, id).await?;
    let rights = rights.checked(&mut tx).await?;
    if Rights::of(&admin) == rights {
        return Ok(admin);
    }
    if admin.role == Role::Owner {
        step_down(app, &mut tx, &admin, others).await?;
    }
    let deed = format!("Made {} {}", admin.email, rights.in_words());
    admin.role = rights.role;
    admin.products = rights.products;
    admins::save(&mut tx, &admin).await?;
    admin_products::set(&mut tx, id, &admin.products).await?;
    actor.did(app, &mut tx, None, deed).await?;
    tx.commit().await?;
    Ok(admin)
}

#[boxed]
pub async fn remove(app: &App, actor: &Actor, id: Id) -> Result<Admin> {
    let mut tx = app.db.write().await?;
    let (admin, others) = lock_one(&mut tx, id).await?;
    step_down(app, &mut tx, &admin, others).await?;
    admins::delete(&mut tx, id).await?;
    actor.did(app, &mut tx, None, format!("Removed {} from the team", admin.email)).await?;
    tx.commit().await?;
    Ok(admin)
}

/// Locks the team, and gives one admin apart from the rest.
async fn lock_one(tx: &mut Tx, id: Id) -> Result<(Admin, Vec<Admin>)> {
    let mut team = admins::lock(tx).await?;
    let index = team.iter().position(|admin| admin.id == id).ok_or(Error::NotFound)?;
    Ok((team.remove(index), team))
}

/// Refuses unless another active owner remains. It also ends the invitation links that this admin
/// made, since any of them would let the admin back in.
async fn step_down(app: &App, tx: &mut Tx, admin: &Admin, others: Vec<Admin>) -> Result<()> {
    if !others.iter().any(Admin::is_active_owner) {
        let why = format!("{} is the only owner. Make someone else an owner first.", admin.email);
        return Err(refusal(ADMIN, why));
    }
    for mut other in others {
        if other.invited_by.as_ref() == Some(&admin.email) {
            other.generation += 1;
            other.invited_until = Some(app.clock.now());
            admins::save(tx, &other).await?;
        }
    }
    Ok(())
}
