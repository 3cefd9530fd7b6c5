//! What is going wrong now, and loses people while it lasts.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use askama::Template;

use crate::Console;
use crate::limits::crowds::Notices;
use crate::text::{counted, percent};
use actions::limits::floods;
use actions::line::confirming::{Confirming, Warning};
use actions::mail::backlog;
use actions::products::dashboard::{Dashboard, Slump};
use app::{Backlog, Result};
use db::mail::blocked_domains;
use domain::limits::flood::{Flood, Sign};
use domain::mail::kind::Priority;
use domain::products::Product;

const STUCK_AFTER: Duration = Duration::from_secs(15 * 60);

#[derive(Template)]
#[template(path = "admin/overview/alarms.html")]
pub struct Alarms<'a> {
    console: &'a Console,
    product: &'a Product,
    slump: Option<&'a Slump>,
    spam_warnings: &'a [Warning],
    floods: Vec<Flood>,
    /// The floods' domains that are blocked already.
    blocked: HashSet<String>,
    stuck: Option<Arc<Backlog>>,
    crowds: Option<Notices>,
    backup_warning: Option<String>,
}

impl<'a> Alarms<'a> {
    pub async fn read(
        console: &'a Console,
        product: &'a Product,
        totals: &'a Dashboard,
        confirming: &'a Confirming,
    ) -> Result<Self> {
        let app = &console.app;
        let mut alarms = Self {
            console,
            product,
            slump: totals.slump.as_ref(),
            spam_warnings: &confirming.warnings,
            floods: Vec::new(),
            blocked: HashSet::new(),
            stuck: None,
            crowds: None,
            backup_warning: None,
        };
        if console.sees_people() {
            alarms.floods = floods::find(app, &product.slug).await?;
        }
        if console.sees_server() {
            let domains: Vec<_> = alarms.floods.iter().filter_map(Flood::domain).collect();
            alarms.blocked =
                blocked_domains::among(&domains).on(&mut *console.read().await?).await?;
            alarms.stuck = Some(backlog::last_known(app)).filter(|it| is_stuck(it));
            alarms.crowds = Some(Notices::read(app).await?);
            // The list of products has this warning, and is skipped when there is only one.
            if console.switcher.products.len() == 1 {
                alarms.backup_warning = actions::backup::health(app).await?.warning();
            }
        }
        Ok(alarms)
    }
}

/// Bulk mail that waits for a quota is not stuck. A fault is left out, since every page shows it.
fn is_stuck(backlog: &Backlog) -> bool {
    let is_as_planned = backlog.awaited == 0 && backlog.forecast.room(Priority::Bulk) == 0;
    backlog.oldest >= STUCK_AFTER && backlog.fault().is_none() && !is_as_planned
}
