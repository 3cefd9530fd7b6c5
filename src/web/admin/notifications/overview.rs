//! A member's own digest, and the chats that the server writes to.

use askama::Template;

use crate::console::Console;
use actions::campaigns::digest;
use actions::webhooks::endpoints;
use db::campaigns::digests;
use db::webhooks::endpoints::Endpoint;
use web::Answer;
use web::body::Form;
use web::fields::Fields;

#[derive(Template)]
#[template(path = "admin/notifications/overview.html")]
struct Page<'a> {
    console: &'a Console,
    chats: Vec<Endpoint>,
}

pub async fn show(console: Console) -> Answer {
    let period = digests::period_of(&mut *console.read().await?, console.admin.id).await?;
    let period = period.map(|period| period.to_string()).unwrap_or_default();
    let mut chats = Vec::new();
    if console.sees_server() {
        chats = endpoints::all(&console.app).await?;
        chats.retain(|endpoint| endpoint.chat().is_some());
    }
    let console = &console.showing(Fields::from_iter([("digest", period)]));
    console.answer(&Page { console, chats })
}

pub async fn ask_for_digest(console: Console, Form(form): Form) -> Answer {
    let period = form.parsed("digest", "daily or weekly")?;
    digest::ask_for(&console.app, console.admin.id, period).await?;
    let notice = match period {
        Some(period) => {
            let next = period.next_after(console.app.clock.now(), &console.zone);
            format!("Saved. Your next digest is due on {}.", console.time(next))
        }
        None => "Saved. You get no digest.".into(),
    };
    console.done("/notifications", &notice)
}
