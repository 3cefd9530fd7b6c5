//! Inviting the people who are ticked in the list, or the one whose page is open.

use crate::Console;
use crate::access::WHO_CAN_BE_INVITED;
use crate::text::counted;
use actions::access::waves::{self, Invitees};
use app::Error;
use domain::id::Id;
use domain::line::life::Status;
use domain::products::Product;

/// Invites them, and gives the words that report it.
pub async fn chosen(console: &Console, product: &Product, ids: &[Id]) -> Result<String, Error> {
    let (app, invitees) = (&console.app, Invitees::Chosen(ids.to_vec()));
    let id = Id::new(&app.clock);
    let wave = waves::run(app, &console.actor(), id, &product.slug, invitees).await?;
    if wave.invited == 0 {
        if let [only] = ids
            && let Some(entry) = db::line::entries::get(&mut *console.read().await?, *only).await?
            && entry.product == product.slug
            && entry.status() == Status::Invited
        {
            return Err(Error::Conflict("They are invited already, so nothing was sent.".into()));
        }
        return Err(Error::Conflict(format!("Nobody was invited. {WHO_CAN_BE_INVITED}")));
    }
    let mut notice = format!("Invited {}.", counted(wave.invited, "person", "people"));
    if wave.invited < wave.size {
        let skipped = console.number(wave.size - wave.invited);
        notice += &format!(" It did not apply to {skipped}. {WHO_CAN_BE_INVITED}");
    }
    Ok(notice)
}
