//! The server itself.

mod jobs;

use crate::route::{Route, get};
use domain::team::role::Role::Viewer;

pub fn routes() -> Vec<Route> {
    vec![get(Viewer, "/admin/jobs", jobs::show)]
}
