//! The forms that change entries, from the list or from one entry's page.

use askama::Template;

use super::{entry_page, invite, list, list_query, suppressed};
use crate::Console;
use crate::paths::route;
use crate::question::is_sure;
use crate::text::counted;
use actions::line::entries::{self, Change, Changed, MAX_SELECTION, Move};
use app::Error;
use domain::access::passes::MAX_PASSES;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::products::Product;
use i18n::Phrase;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

#[derive(Template)]
#[template(path = "admin/line/confirm_removal.html")]
struct AreYouSure<'a> {
    console: &'a Console,
    product: &'a Product,
    action: &'a str,
    entries: Vec<Entry>,
    back: &'a str,
}

pub async fn change_selection(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let ids: Vec<_> = form.all("id").iter().filter_map(|id| id.parse().ok()).collect();
    match apply(&console, &product, &ids, &form, &list_query::same_page(&console)?).await {
        Ok(answer) => answer,
        Err(error) => list::list(console.refusing(form, error), Segments(slug)).await,
    }
}

pub async fn change_one(
    console: Console,
    Segments(segments): Segments<(String, String)>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&segments.0).await?;
    let id = segments.1.parse().map_err(|_| Error::NotFound)?;
    let back = format!("/entries/{id}");
    let outcome = if form.holds("action", "correct") {
        let actor = console.actor();
        let email = form.get("email");
        let done = "Corrected. Old links no longer work.";
        let promise = "A new one is queued.";
        match entries::correct_address(&console.app, &actor, &product.slug, id, email).await {
            Ok(()) => Ok(console
                .done_and_mailed(&route(product.address(), back), id, done, promise)
                .await),
            Err(error) => Err(error),
        }
    } else {
        apply(&console, &product, &[id], &form, &back).await
    };
    match outcome {
        Ok(answer) => answer,
        Err(error) => entry_page::show(console.refusing(form, error), Segments(segments)).await,
    }
}

async fn suited(
    console: &Console,
    product: &Product,
    ids: &[Id],
    change: &Change,
) -> Result<Vec<Entry>, Error> {
    let mut entries = db::line::entries::by_ids(&mut *console.read().await?, ids).await?;
    entries.retain(|entry| entry.product == product.slug && change.suits(entry));
    Ok(entries)
}

pub async fn ask_to_remove(console: Console, Segments(slug): Segments<String>) -> Answer {
    let (console, product) = (&console, &console.product(&slug).await?);
    let ids = console.query.get("ids").split('.').filter_map(|id| id.parse().ok());
    let (action, change) = match console.query.get("action") {
        "erase" => ("erase", Change::Erase),
        "unsubscribe" => ("unsubscribe", Change::Unsubscribe),
        _ => ("remove", Change::Remove),
    };
    let entries =
        suited(console, product, &Vec::from_iter(ids.take(MAX_SELECTION)), &change).await?;
    if entries.is_empty() {
        return console.redirect(&route(product.address(), "/entries"));
    }
    // The answer is sent there, so a link from elsewhere must not be able to name another route.
    let is_own = |back: &&str| {
        back.starts_with("/entries?")
            || entries.iter().any(|entry| *back == format!("/entries/{}", entry.id))
    };
    let back = console.query.find("back").filter(is_own).unwrap_or("/entries");
    console.answer(&AreYouSure { console, product, action, entries, back })
}

/// A change skips whoever is not on the list, since some of a selection may have been deleted. A
/// selection with nobody on it is not found.
async fn require_any_here(console: &Console, product: &Product, ids: &[Id]) -> Result<(), Error> {
    if !(1..=MAX_SELECTION).contains(&ids.len()) {
        return Ok(());
    }
    let entries = db::line::entries::by_ids(&mut *console.read().await?, ids).await?;
    entries.iter().find(|entry| entry.product == product.slug).map(drop).ok_or(Error::NotFound)
}

/// Makes the change and returns to `back`, or asks first if it cannot be undone.
async fn apply(
    console: &Console,
    product: &Product,
    ids: &[Id],
    form: &Fields,
    mut back: &str,
) -> Result<Answer, Error> {
    require_any_here(console, product, ids).await?;
    if form.has("invite") {
        let notice = invite::chosen(console, product, ids).await?;
        let warnings = suppressed::warnings(console, suppressed::count(console, ids).await?);
        return Ok(console.done_with_warnings(&route(product.address(), back), &notice, &warnings));
    }
    let (change, done) = read(form)?;
    let is_final = matches!(change, Change::Remove | Change::Erase | Change::Unsubscribe);
    if is_final && ids.len() <= MAX_SELECTION {
        let entries = suited(console, product, ids, &change).await?;
        if !is_sure(form) && !entries.is_empty() {
            let ids =
                entries.iter().map(|entry| entry.id.to_string()).collect::<Vec<_>>().join(".");
            let query =
                Fields::from_iter([("action", form.get("action")), ("ids", &ids), ("back", back)]);
            return Ok(console.redirect_with(&route(product.address(), "/entries/remove"), &query));
        }
        // Removing a pending entry deletes it, so its page is gone afterwards.
        let deletes = change == Change::Remove
            && entries.iter().any(|entry| entry.status() == Status::Pending);
        if deletes && back.starts_with("/entries/") {
            back = "/entries";
        }
    }
    let Changed { changed, moves } =
        entries::change(&console.app, &console.actor(), &product.slug, ids, &change).await?;
    let mut notice = format!("{done} {}.", counted(changed as i64, "person", "people"));
    if let [Move { from, to, .. }] = moves[..] {
        let from = console.number(from);
        let to = console.number(to);
        notice = if from == to {
            format!("Still at rank {to}, which is as near as the line allows.")
        } else {
            format!("Moved from rank {from} to rank {to}.")
        };
    } else if let (Some(first), Some(last)) =
        (moves.iter().min_by_key(|it| it.to), moves.iter().max_by_key(|it| it.to))
    {
        let [first, last] = [first, last].map(|it| {
            format!("from rank {} to {}", console.number(it.from), console.number(it.to))
        });
        notice += &format!(" The first went {first}, and the last {last}.");
    }
    if changed < ids.len() && moves.len() < ids.len() {
        notice += &format!(" It did not apply to {}.", ids.len() - changed);
    }
    if matches!(change, Change::GivePasses(_)) && changed < ids.len() {
        notice += &format!(
            " Passes are for those who are admitted, up to {MAX_PASSES} unused each, within your cap, and until the launch."
        );
    }
    let sends_mail = matches!(
        change,
        Change::Reject { tell: true }
            | Change::GivePasses(_)
            | Change::Confirm
            | Change::Resend
            | Change::AskAgain
            | Change::Reinstate
    );
    let mut warnings = Vec::new();
    if sends_mail && changed > 0 {
        let blocked = suppressed::count(console, ids).await?;
        if blocked > 0 && matches!(change, Change::Resend) {
            let mailed = counted(changed.saturating_sub(blocked) as i64, "person", "people");
            notice = format!("{done} {mailed}.");
        }
        warnings = suppressed::warnings(console, blocked);
    }
    Ok(console.done_with_warnings(&route(product.address(), back), &notice, &warnings))
}

/// Reads the change that a form asks for, with the words that report it.
pub fn read(form: &Fields) -> Result<(Change, &'static str), Error> {
    Ok(match form.get("action") {
        "confirm" => (Change::Confirm, "Confirmed"),
        "resend" => (Change::Resend, "Queued an email for"),
        "ask" => (Change::AskAgain, "Queued a reminder for"),
        "bump" => (Change::Bump(form.parsed("places", "a whole number")?.unwrap_or(0)), "Moved"),
        "front" => (Change::ToFront, "Moved"),
        "tag" => (Change::Tag(form.get("tag").into()), "Tagged"),
        "untag" => (Change::Untag(form.get("tag").into()), "Took the tag off"),
        "note" => (Change::Note(form.get("note").into()), "Added a note to"),
        "unsubscribe" => (Change::Unsubscribe, "Unsubscribed"),
        "remove" => (Change::Remove, "Removed"),
        "reinstate" => (Change::Reinstate, "Put back"),
        "reject" => (Change::Reject { tell: false }, "Rejected, without an email,"),
        "reject-and-tell" => (Change::Reject { tell: true }, "Rejected, with an email,"),
        "give-passes" => (
            Change::GivePasses(form.parsed("passes", "a whole number")?.unwrap_or(0)),
            "Gave guest passes to",
        ),
        "take-passes" => (Change::TakePasses, "Took the unused guest passes of"),
        "erase" => (Change::Erase, "Erased"),
        _ => return Err(Error::invalid("action", Phrase::english("Choose what to do."))),
    })
}
