//! The last check before a broadcast is sent or scheduled, with a fresh count of its recipients.

use super::draft_page::stored_fields;
use super::path::{BroadcastPath, route};
use super::timing;
use crate::Console;
use crate::campaigns::editor::THEN;
use crate::campaigns::row::title;
use crate::edit;
use crate::question::Question;
use crate::text::counted;
use actions::campaigns::broadcasts::{self, SendTime};
use domain::campaigns::broadcast::{Broadcast, BroadcastState};
use domain::time_zones::time_zone;
use web::Answer;
use web::extract::Segments;

pub async fn ask(console: Console, Segments((slug, id)): BroadcastPath) -> Answer {
    let product = &console.product(&slug).await?;
    let draft = broadcasts::get(&console.app, &product.slug, id).await?;
    let here = &route(product, id);
    let back = &timing::carried(here, &console.query);
    let (BroadcastState::Draft, Ok(when)) = (draft.state, timing::read(&console, &console.query))
    else {
        return console.redirect(back);
    };
    let recipients =
        broadcasts::count_recipients(&console.app, &product.slug, &draft.content.filter).await?;
    let people = counted(recipients, "person", "people");
    let subject = title(product, &draft.content.subject);

    // The stamp makes the answer fail if the draft has changed since this count.
    let mut form = stored_fields(Some(&draft));
    form.push(edit::STAMP, edit::stamp(&form));
    form.push(THEN, "send");
    form.push("was_saved", "yes");
    form.extend(&timing::fields(&console.query));

    let (title, consequence, button) = if let SendTime::At(time) = when {
        let zone = time_zone(console.query.get("zone")).unwrap_or(console.zone.clone());
        let start = time.in_zone(&zone).strftime("%A, %-d %B %Y at %H:%M").to_string();
        let consequence = format!(
            "“{subject}” starts on {start} ({}). Its audience is {people} today, and is counted \
             again then. You can unschedule it until it starts.",
            zone.iana_name().unwrap_or("UTC")
        );
        (format!("Schedule for {people}?"), consequence, "Schedule it")
    } else if recipients == 0 {
        return console
            .done(here, "Saved as a draft. It was not sent, because nobody would get it.");
    } else {
        let estimate = timing::estimate(&console, &Broadcast { recipients, ..draft }).await?;
        let estimate = estimate.map(|it| format!(" {}", it.text)).unwrap_or_default();
        let consequence = format!(
            "“{subject}” is queued at once.{estimate} You can pause it, but an email that has \
             left cannot be called back."
        );
        (format!("Send to {people} now?"), consequence, "Send it now")
    };
    Question { title, consequence, button, action: here, form: &form, back }
        .ask_to_go_ahead(&console)
}
