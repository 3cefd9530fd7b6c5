//! Campaigns: broadcasts and sequences.

pub mod broadcasts;
pub mod sequence;

use crate::route::Route;

pub fn routes() -> Vec<Route> {
    let mut routes = broadcasts::routes();
    routes.extend(sequence::routes());
    routes
}
