//! Moves forward the confirmation mail of a crowd, which is many joins from one network, once
//! enough of them have confirmed to show that they are people.

use app::App;
use db::limits::floods;
use db::mail::outbox;
use db::products;
use domain::boxed;
use domain::limits::crowd;
use limits::stock;

const JOINS_LOOKED_AT: i64 = 5000;

/// Networks take turns in the queue, so without this a whole crowd would get no more turns than one
/// script does.
#[boxed]
pub async fn prioritise_confirming_crowds(app: &App) -> db::Result<()> {
    if !app.crowds.take_confirmed_flag() {
        return Ok(());
    }
    let mut conn = app.db.read().await?;
    if outbox::due::confirmations(&mut conn, 1).await? == 0 {
        return Ok(());
    }
    let since = app.clock.now() - stock::WINDOW;
    let mut entries = Vec::new();
    for product in products::all(&mut conn).await? {
        let joins = floods::recent_joins(&mut conn, &product.slug, since, JOINS_LOOKED_AT).await?;
        entries.extend(crowd::vouched_for(&joins));
    }
    drop(conn);
    if entries.is_empty() {
        return Ok(());
    }
    let mut tx = app.db.write().await?;
    outbox::move_to_first_round(&mut tx, &entries).await?;
    tx.commit().await
}
