//! The owner's list of domains whose addresses are flagged as friends.

use askama::Template;

use crate::Console;
use crate::route::{Route, get, post};
use crate::text::counted;
use actions::referrals::suspects::{self, MAX_THROWAWAY_DOMAINS};
use app::Error;
use app::heavy_work::MIB;
use db::referrals::throwaway_domains;
use domain::team::role::Role::{Owner, Viewer};
use i18n::Phrase;
use web::Answer;
use web::body::{Form, UPLOAD_DEADLINE};

const SHOWN: i64 = 20;
const MAX_UPLOAD_BYTES: usize = 16 * MIB;
/// What the longest list takes once it is parsed, besides its letters.
const LIST_BYTES: usize = 24 * MIB;

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/throwaway-domains", show),
        post(Owner, "/admin/throwaway-domains", save)
            .within(UPLOAD_DEADLINE)
            .with_upload(MAX_UPLOAD_BYTES),
    ]
}

#[derive(Template)]
#[template(path = "admin/referrals/throwaway_domains.html")]
struct Page<'a> {
    console: &'a Console,
    count: i64,
    first: Vec<String>,
}

async fn show(console: Console) -> Answer {
    let conn = &mut *console.read().await?;
    let count = throwaway_domains::count(conn).await?;
    let first = throwaway_domains::first(conn, SHOWN).await?;
    console.answer(&Page { console: &console, count, first })
}

async fn save(console: Console, Form(form): Form) -> Answer {
    let upload = form.file("file").cloned().unwrap_or_default();
    // The memory holds the file and its decoded text, which can be three times as long.
    let needed = 4 * (upload.size() + form.get("domains").len()) + LIST_BYTES;
    let _share = console.app.heavy_work.reserve(needed).await?;
    let file = tokio::task::spawn_blocking(move || upload.read()).await.map_err(Error::fault)??;
    let mut given = encoding_rs::UTF_8.decode(&file).0.into_owned();
    drop(file);
    given.extend(["\n", form.get("domains")]);
    let app = &console.app;
    let actor = &console.actor();
    let saved = if form.has("empty") {
        suspects::set_throwaway_domains(app, actor, "", true).await
    } else if given.trim().is_empty() {
        Err(Error::invalid("domains", Phrase::english("Paste some domains, or choose a file.")))
    } else {
        suspects::set_throwaway_domains(app, actor, &given, form.has("replace")).await
    };
    match saved {
        Ok(count) => console.done(
            "/throwaway-domains",
            &format!("The list has {}.", counted(count, "domain", "domains")),
        ),
        Err(error) => show(console.refusing(form, error)).await,
    }
}
