//! When each background job last made progress, on each running server.

use askama::Template;

use crate::Console;
use actions::hosting::jobs;
use domain::job::JobProgress;
use web::Answer;

#[derive(Template)]
#[template(path = "admin/hosting/jobs.html")]
struct Jobs<'a> {
    console: &'a Console,
    nodes: Vec<Vec<JobProgress>>,
}

pub async fn show(console: Console) -> Answer {
    console.answer(&Jobs { console: &console, nodes: jobs::of_all_nodes(&console.app).await? })
}
