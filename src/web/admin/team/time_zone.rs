//! The time zone of all the console's times.

use askama::Template;

use crate::console::Console;
use crate::edit::Edit;
use actions::team::time_zone;
use web::Answer;
use web::body::Form;
use web::fields::Fields;

#[derive(Template)]
#[template(path = "admin/team/time_zone.html")]
struct Page<'a> {
    console: &'a Console,
}

/// UTC is left empty, so that the browser's own zone is suggested.
fn stored(console: &Console) -> Fields {
    let name = console.zone.iana_name().filter(|name| *name != "UTC");
    Fields::from_iter([("zone", name.unwrap_or_default())])
}

pub async fn show(console: Console) -> Answer {
    let stored = stored(&console);
    let console = &console.editing(&stored);
    console.answer(&Page { console })
}

pub async fn save(mut console: Console, Form(form): Form) -> Answer {
    // The zone is read again, since the console's copy was read before the edit lock was taken.
    console.zone = time_zone::get(&mut *console.app.db.read().await?).await?;
    let edit = Edit::new(&form, &stored(&console));
    let saved = async {
        let name = edit.checked()?.find("zone").unwrap_or("UTC");
        time_zone::set(&console.app, &console.actor(), name).await
    };
    match saved.await {
        Ok(()) => console.done("/time-zone", "Saved."),
        Err(error) => show(edit.refused(console, error)).await,
    }
}
