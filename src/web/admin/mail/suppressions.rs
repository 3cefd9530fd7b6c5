//! Who gets no mail: suppressed addresses, and blocked domains.

use askama::Template;
use strum::VariantArray;

use crate::console::Console;
use crate::edit::Edit;
use crate::question::{Question, is_sure};
use crate::text::counted;
use actions::mail::{blocking, suppressions};
use app::Error;
use clock::Time;
use db::mail::blocked_domains;
use db::mail::suppressions::{Search, Suppression};
use domain::line::address::parse_address;
use domain::mail::SuppressionReason;
use web::Answer;
use web::body::Form;
use web::fields::Fields;
use web::paged::{CURSOR, Paged};

const PAGE: usize = 100;
const SEARCH_FIELDS: [&str; 3] = ["search", "reason", "since"];

#[derive(Template)]
#[template(path = "admin/mail/suppressions.html")]
struct Suppressions<'a> {
    console: &'a Console,
    suppressions: Paged<Suppression>,
    /// The search, for links.
    query: String,
    matches: i64,
    complaints: i64,
}

fn search_in(console: &Console, fields: &Fields) -> Result<Search, Error> {
    suppressions::search(
        &console.app,
        fields.get("search"),
        fields.get("reason"),
        fields.get("since"),
    )
}

async fn stored(console: &Console) -> Result<Fields, Error> {
    let domains = blocked_domains::all(&mut *console.read().await?).await?;
    Ok(Fields::from_iter([("domains", domains.join("\n"))]))
}

pub async fn show(console: Console) -> Answer {
    let stored = stored(&console).await?;
    let asked = console.query.only(&SEARCH_FIELDS);
    let (mut console, search) = match search_in(&console, &asked) {
        Ok(search) => (console, Some(search)),
        Err(error) => (console.refusing(Fields::default(), error), None),
    };
    console.form.extend(&asked);
    let console = &console.editing(&stored);
    let conn = &mut *console.read().await?;
    let mut rows = Vec::new();
    let mut counts = (0, 0);
    if let Some(search) = search {
        rows = search.newest(conn, console.query.get(CURSOR), PAGE as i64 + 1).await?;
        counts = search.count(conn).await?;
    }
    let query =
        Fields::from_iter(asked.pairs().iter().filter(|(_, value)| !value.is_empty()).cloned())
            .encode();
    console.answer(&Suppressions {
        console,
        suppressions: Paged::cut(rows, PAGE),
        query,
        matches: counts.0,
        complaints: counts.1,
    })
}

pub async fn ask_to_lift_all(console: Console) -> Answer {
    let mut form = console.query.only(&SEARCH_FIELDS);
    let seen_at = console.app.clock.now();
    let back = &format!("/suppressions?{}", form.encode());
    let (matches, complaints) =
        search_in(&console, &form)?.count(&mut *console.read().await?).await?;
    if matches == complaints {
        return console.redirect(back);
    }
    form.push("seen_at", seen_at.millis().to_string());
    let spared =
        if complaints > 0 { " Those who marked an email as spam stay suppressed." } else { "" };
    let question = Question {
        title: format!("Lift {}?", counted(matches - complaints, "suppression", "suppressions")),
        consequence: format!(
            "They can then get email again. Any that really do not exist will bounce again, \
             which your provider holds against you.{spared}"
        ),
        button: "Lift them",
        action: "/suppressions/lift-all",
        form: &form,
        back,
    };
    question.ask(&console)
}

pub async fn lift_all(console: Console, Form(form): Form) -> Answer {
    let seen_at = match form.get("seen_at").parse() {
        Ok(millis) if is_sure(&form) => millis,
        _ => return console.redirect_with("/suppressions/lift-all", &form.only(&SEARCH_FIELDS)),
    };
    let lifted = suppressions::lift_all(
        &console.app,
        &console.actor(),
        &search_in(&console, &form)?,
        Time::from_millis(seen_at),
    )
    .await?;
    let notice = format!(
        "Lifted: {}. The email that they missed can be retried in the outbox.",
        console.number(lifted as i64)
    );
    console.done("/suppressions", &notice)
}

/// Lifts one suppression, given by a row's hash or by a typed address.
pub async fn lift(console: Console, Form(form): Form) -> Answer {
    let lifted = async {
        let hash = match form.find("hash") {
            Some(hash) => hash.to_owned(),
            None => {
                db::mail::suppressions::hash(&console.app.keys, &parse_address(form.get("email"))?)
            }
        };
        suppressions::lift(&console.app, &console.actor(), &hash).await
    };
    match lifted.await {
        Ok(()) => console.done("/suppressions", "They can get email again."),
        Err(error) => show(console.refusing(form, error)).await,
    }
}

pub async fn block_domains(console: Console, Form(form): Form) -> Answer {
    let edit = Edit::new(&form, &stored(&console).await?);
    let saved = async {
        blocking::block_domains(&console.app, &console.actor(), edit.checked()?.get("domains"))
            .await
    };
    match saved.await {
        Ok(cancelled) => {
            console.done("/suppressions", &edit.notice(&with_cancelled("Saved.", cancelled)))
        }
        Err(error) => show(edit.refused(console, error)).await,
    }
}

pub fn with_cancelled(done: &str, cancelled: u64) -> String {
    match cancelled {
        0 => done.into(),
        _ => format!(
            "{done} {} cancelled.",
            counted(cancelled as i64, "queued confirmation is", "queued confirmations are")
        ),
    }
}
