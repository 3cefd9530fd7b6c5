//! Downloads.

use super::Table;

pub fn routes() -> Table {
    vec![("/admin/export.csv", axum::routing::get(crate::web::api::export::download))]
}
