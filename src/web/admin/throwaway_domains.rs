//! The owner's list of domains whose addresses are flagged as friends.

use askama::Template;

use super::Console;
use super::product::counted;
use super::route::{Route, get, post};
use crate::actions::referrals::suspects::{self, MAX_THROWAWAY_DOMAINS};
use crate::app::Error;
use crate::db::throwaway_domains;
use crate::domain::role::Role::{Owner, Viewer};
use crate::i18n::Phrase;
use crate::web::Answer;
use crate::web::body::Form;

const SHOWN: i64 = 20;
const MAX_UPLOAD_BYTES: usize = 16 * 1024 * 1024;

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/throwaway-domains", show),
        post(Owner, "/admin/throwaway-domains", save).with_upload(MAX_UPLOAD_BYTES),
    ]
}

#[derive(Template)]
#[template(path = "admin/throwaway_domains.html")]
struct Page<'a> {
    console: &'a Console,
    count: i64,
    first: Vec<String>,
}

async fn show(console: Console) -> Answer {
    let conn = &mut *console.read().await?;
    let (count, first) =
        (throwaway_domains::count(conn).await?, throwaway_domains::first(conn, SHOWN).await?);
    console.answer(&Page { console: &console, count, first })
}

async fn save(console: Console, Form(form): Form) -> Answer {
    let (file, ..) = encoding_rs::UTF_8.decode(form.file("file").map_or(&[], |bytes| bytes));
    let (given, empties) = ([&file, form.get("domains")].join("\n"), form.has("empty"));
    let saved = match (empties, given.trim().is_empty()) {
        (false, true) => {
            Err(Error::invalid("domains", Phrase::english("Paste some domains, or choose a file.")))
        }
        _ => {
            suspects::set_throwaway_domains(
                &console.app,
                &console.actor(),
                if empties { "" } else { &given },
                empties || form.has("replace"),
            )
            .await
        }
    };
    match saved {
        Ok(count) => console.done(
            "/throwaway-domains",
            &format!("The list has {}.", counted(count, "domain", "domains")),
        ),
        Err(error) => show(console.refusing(form, error)).await,
    }
}
