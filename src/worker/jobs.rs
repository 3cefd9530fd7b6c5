//! Declares every background job: its title, step, pace, deadline and condition for being due.

use std::fmt::Display;
use std::time::Duration;

use futures_util::TryFutureExt;
use futures_util::future::BoxFuture;

use crate::small_steps;
use actions::access::{admission, autopilot, invites, last_calls, waves};
use actions::campaigns::{broadcasts, digest, sequence};
use actions::contests::deciding;
use actions::hosting::certificate;
use actions::line::entries::{bulk, rerank};
use actions::line::signup::reminders;
use actions::line::tickets::expiry;
use actions::mail::{clock_skew, suppressions};
use actions::privacy::purge;
use actions::referrals::catch_up;
use actions::webhooks::log;
use actions::{backup, import, products};
use app::App;
use clock::{HOUR, MINUTE, SECOND};
use db::hosting::outstanding;

const USUAL_DEADLINE: Duration = Duration::from_secs(30);
/// A step that matches a filter gets longer, since that can take seconds in a long list.
const FILTER_DEADLINE: Duration = Duration::from_secs(120);

/// A job's name in logs and metrics is its variant's, in snake case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Job {
    SendingMail,
    SendingWebhooks,
    Reranking,
    GrantingRewards,
    Purging,
    EndingTickets,
    Reminding,
    PurgingWebhooks,
    EmptyingTheLog,
    ShorteningTheLog,
    MeasuringMail,
    RaisingAlerts,
    AnnouncingSuppressions,
    CorrectingTimes,
    DeletingProducts,
    ChangingEntries,
    Inviting,
    TimingInvites,
    FlyingTheAutopilot,
    AdmittingEveryone,
    SendingLastCalls,
    Broadcasting,
    SendingSteps,
    SendingDigests,
    DecidingContests,
    Importing,
    UndoingImports,
    RenewingTheCertificate,
    CountingViews,
    BackingUp,
}

pub(super) struct Definition {
    /// The job in the owner's words, for the console and `doctor`.
    pub title: &'static str,
    pub schedule: Schedule,
    /// How long one step may take before it is cut off, and tried again.
    pub deadline: Duration,
    pub due: Due,
}

/// Does a little of a job's work, and gives true if there is more to do at once. The future is boxed
/// so that one loop, compiled once, runs every job.
pub type Step = fn(&App) -> BoxFuture<'_, Result<bool, String>>;

pub enum Schedule {
    /// The step is repeated, with a pause of this length whenever it has no more to do.
    Every(Duration, Step),
    /// The same, but only on a node that passes this test when it starts.
    EveryIf(fn(&App) -> bool, Duration, Step),
    /// The job has a loop of its own, because it must finish its sends when the server stops.
    OwnLoop,
}

/// What ends a job's sleep on an idle PostgreSQL node. Whatever wakes one job wakes them all.
pub enum Due {
    /// The job is due when one of these queries finds a row. [`outstanding::any`] runs them.
    WhenFound(&'static [&'static str]),
    /// The job's work can wait for the end of the longest sleep, or comes with another job's work.
    NoCondition,
    /// The job never sleeps, since the time or the node's memory brings its work, and no row shows it.
    Always,
}

impl Job {
    pub(super) fn definition(self) -> Definition {
        match self {
            Self::SendingMail => Definition {
                title: "Email",
                schedule: Schedule::OwnLoop,
                deadline: USUAL_DEADLINE,
                due: Due::WhenFound(&[
                    outstanding::QUEUED_MAIL,
                    outstanding::CHANGED_MAIL_PROVIDERS,
                ]),
            },
            Self::SendingWebhooks => Definition {
                title: "Webhooks",
                schedule: Schedule::OwnLoop,
                deadline: USUAL_DEADLINE,
                due: Due::WhenFound(&[db::webhooks::endpoints::WITH_WORK]),
            },
            Self::Reranking => Definition {
                title: "Reordering the line",
                schedule: Schedule::Every(SECOND, |app| step_future(rerank::step(app))),
                deadline: USUAL_DEADLINE,
                due: Due::WhenFound(&[db::products::TO_REORDER]),
            },
            Self::GrantingRewards => Definition {
                title: "Rewards that people had reached already",
                schedule: Schedule::Every(SECOND, |app| step_future(catch_up::step(app))),
                deadline: USUAL_DEADLINE,
                due: Due::WhenFound(&[db::referrals::reward_catch_up::UNDER_WAY]),
            },
            Self::Purging => Definition {
                title: "Clearing out expired data",
                schedule: Schedule::Every(MINUTE, |app| step_future(purge::step(app))),
                deadline: USUAL_DEADLINE,
                due: Due::NoCondition,
            },
            Self::EndingTickets => Definition {
                title: "Ending old tickets and held places",
                schedule: Schedule::Every(MINUTE, |app| step_future(expiry::step(app))),
                deadline: USUAL_DEADLINE,
                due: Due::NoCondition,
            },
            Self::Reminding => Definition {
                title: "Reminders to confirm",
                schedule: Schedule::Every(MINUTE, |app| step_future(reminders::step(app))),
                deadline: USUAL_DEADLINE,
                due: Due::NoCondition,
            },
            Self::PurgingWebhooks => Definition {
                title: "Clearing out old webhook deliveries",
                schedule: Schedule::Every(MINUTE, |app| step_future(log::purge_step(app))),
                deadline: USUAL_DEADLINE,
                due: Due::NoCondition,
            },
            Self::EmptyingTheLog => Definition {
                title: "Tidying the database's files",
                schedule: Schedule::Every(MINUTE, |app| step_future(small_steps::empty_log(app))),
                deadline: USUAL_DEADLINE,
                due: Due::NoCondition,
            },
            Self::ShorteningTheLog => Definition {
                title: "Keeping the database's log short",
                schedule: Schedule::EveryIf(
                    |app| app.db.is_sqlite(),
                    SECOND / 4,
                    |app| step_future(small_steps::shorten_log(app)),
                ),
                deadline: USUAL_DEADLINE,
                due: Due::NoCondition,
            },
            Self::MeasuringMail => Definition {
                title: "Counting the email that waits",
                schedule: Schedule::Every(3 * SECOND, |app| {
                    step_future(small_steps::measure_and_sleep(app))
                }),
                deadline: USUAL_DEADLINE,
                due: Due::NoCondition,
            },
            Self::RaisingAlerts => Definition {
                title: "Alerts about email",
                schedule: Schedule::Every(10 * SECOND, |app| {
                    step_future(small_steps::raise_alerts(app))
                }),
                deadline: USUAL_DEADLINE,
                due: Due::NoCondition,
            },
            Self::AnnouncingSuppressions => Definition {
                title: "Events for suppressed addresses",
                schedule: Schedule::Every(2 * SECOND, |app| {
                    step_future(suppressions::announce_step(app))
                }),
                deadline: USUAL_DEADLINE,
                due: Due::WhenFound(&[outstanding::UNANNOUNCED_SUPPRESSIONS]),
            },
            Self::CorrectingTimes => Definition {
                title: "Email that a wrong clock has held up",
                schedule: Schedule::Every(3 * SECOND, |app| step_future(clock_skew::step(app))),
                deadline: USUAL_DEADLINE,
                due: Due::NoCondition,
            },
            Self::DeletingProducts => Definition {
                title: "Clearing out deleted products",
                schedule: Schedule::Every(SECOND, |app| step_future(products::removal_step(app))),
                deadline: USUAL_DEADLINE,
                due: Due::WhenFound(&[db::products::removal::UNDER_WAY]),
            },
            Self::ChangingEntries => Definition {
                title: "Changes to all people who match",
                schedule: Schedule::Every(SECOND, |app| step_future(bulk::step(app))),
                deadline: FILTER_DEADLINE,
                due: Due::WhenFound(&[db::line::bulk_changes::UNDER_WAY]),
            },
            Self::Inviting => Definition {
                title: "Waves",
                schedule: Schedule::Every(SECOND, |app| step_future(waves::step(app))),
                deadline: FILTER_DEADLINE,
                due: Due::WhenFound(&[db::access::waves::UNDER_WAY]),
            },
            Self::TimingInvites => Definition {
                title: "Reminders and expiry of invites",
                schedule: Schedule::Every(SECOND, |app| step_future(invites::step(app))),
                deadline: USUAL_DEADLINE,
                due: Due::WhenFound(&[db::access::invites::DUE]),
            },
            Self::FlyingTheAutopilot => Definition {
                title: "The autopilot",
                schedule: Schedule::Every(20 * SECOND, |app| step_future(autopilot::step(app))),
                deadline: USUAL_DEADLINE,
                due: Due::Always,
            },
            Self::AdmittingEveryone => Definition {
                title: "Letting people in after a launch",
                schedule: Schedule::Every(SECOND, |app| step_future(admission::step(app))),
                deadline: USUAL_DEADLINE,
                due: Due::WhenFound(&[outstanding::PEOPLE_TO_ADMIT]),
            },
            Self::SendingLastCalls => Definition {
                title: "Last calls to confirm",
                schedule: Schedule::Every(SECOND, |app| step_future(last_calls::step(app))),
                deadline: USUAL_DEADLINE,
                due: Due::WhenFound(&[db::access::last_calls::DUE]),
            },
            Self::Broadcasting => Definition {
                title: "Broadcasts",
                schedule: Schedule::Every(SECOND / 2, |app| step_future(broadcasts::step(app))),
                deadline: FILTER_DEADLINE,
                due: Due::WhenFound(&[db::campaigns::broadcasts::UNDER_WAY]),
            },
            Self::SendingSteps => Definition {
                title: "Sequences",
                schedule: Schedule::Every(SECOND, |app| step_future(sequence::step(app))),
                deadline: FILTER_DEADLINE,
                due: Due::WhenFound(&[
                    db::campaigns::sequences::NEXT_RELEASING,
                    db::campaigns::sequences::WITH_WORK,
                ]),
            },
            Self::SendingDigests => Definition {
                title: "Digests",
                schedule: Schedule::Every(MINUTE, |app| step_future(digest::step(app))),
                deadline: USUAL_DEADLINE,
                due: Due::NoCondition,
            },
            Self::DecidingContests => Definition {
                title: "The ends of contests",
                schedule: Schedule::Every(3 * SECOND, |app| step_future(deciding::step(app))),
                deadline: FILTER_DEADLINE,
                due: Due::WhenFound(&[db::contests::DUE]),
            },
            Self::Importing => Definition {
                title: "Imports",
                schedule: Schedule::Every(SECOND, |app| step_future(import::step(app))),
                // A step is a whole file. An import goes on from where it was cut off.
                deadline: 30 * MINUTE,
                due: Due::WhenFound(&[outstanding::RUNNING_IMPORTS]),
            },
            Self::UndoingImports => Definition {
                title: "Undoing imports",
                schedule: Schedule::Every(2 * SECOND, |app| step_future(import::undo::step(app))),
                deadline: USUAL_DEADLINE,
                due: Due::WhenFound(&[outstanding::IMPORTS_BEING_UNDONE]),
            },
            Self::RenewingTheCertificate => Definition {
                title: "The certificate for https",
                schedule: Schedule::EveryIf(
                    |app| app.config.https.is_some(),
                    10 * SECOND,
                    |app| step_future(certificate::step(app)),
                ),
                deadline: 5 * MINUTE,
                due: Due::Always,
            },
            Self::CountingViews => Definition {
                title: "Counting page views",
                schedule: Schedule::Every(5 * SECOND, |app| {
                    step_future(actions::page::funnel::save_views(app))
                }),
                deadline: USUAL_DEADLINE,
                due: Due::Always,
            },
            Self::BackingUp => Definition {
                title: "Automatic backups",
                schedule: Schedule::Every(10 * SECOND, |app| step_future(backup::step(app))),
                deadline: 2 * HOUR,
                due: Due::NoCondition,
            },
        }
    }
}

/// Gives the future of any step the one type that [`Step`] returns, with its error as text.
fn step_future<'a, E: Display + 'a>(
    step: impl Future<Output = Result<bool, E>> + Send + 'a,
) -> BoxFuture<'a, Result<bool, String>> {
    Box::pin(step.map_err(|error| error.to_string()))
}
