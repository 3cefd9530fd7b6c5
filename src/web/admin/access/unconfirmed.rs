//! The people who cannot be let in because they have not confirmed, for `unconfirmed.html`.

use crate::Console;
use actions::access::last_calls::{self, Audience};
use app::Result;
use domain::line::life::Status;
use domain::products::Product;

pub struct Unconfirmed {
    pub people: i64,
    /// Those of them whom the next wave, or the launch, asks to confirm.
    pub last_call: Audience,
}

impl Unconfirmed {
    pub async fn read(console: &Console, conn: &mut db::Conn, product: &Product) -> Result<Self> {
        let counts = db::products::counts(conn, &product.slug).await?;
        Ok(Self {
            people: counts.get(&Status::Pending).copied().unwrap_or(0),
            last_call: last_calls::audience(&console.app, conn, product).await?,
        })
    }
}
