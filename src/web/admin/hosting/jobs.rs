//! When each background job last made progress, on each running server.

use askama::Template;

use crate::Console;
use crate::text::counted;
use actions::hosting::jobs;
use domain::job::JobProgress;
use web::Answer;

struct Node {
    failing: Vec<JobProgress>,
    working: Vec<JobProgress>,
}

#[derive(Template)]
#[template(path = "admin/hosting/jobs.html")]
struct Jobs<'a> {
    console: &'a Console,
    nodes: Vec<Node>,
}

pub async fn show(console: Console) -> Answer {
    let mut nodes = Vec::new();
    for mut jobs in jobs::of_all_nodes(&console.app).await? {
        jobs.sort_by(|one, other| one.name().cmp(other.name()));
        let (failing, working) = jobs.into_iter().partition(|job| job.failure.is_some());
        nodes.push(Node { failing, working });
    }
    console.answer(&Jobs { console: &console, nodes })
}
