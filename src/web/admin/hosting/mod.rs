//! The server itself.

mod jobs;
mod system;

use crate::route::{Route, get};
use domain::team::role::Role::Viewer;

pub fn routes() -> Vec<Route> {
    vec![get(Viewer, "/admin/system", system::show), get(Viewer, "/admin/jobs", jobs::show)]
}
