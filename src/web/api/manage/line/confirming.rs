//! The part of the funnel that says where people are lost between joining and confirming.

use serde::Serialize;
use utoipa::ToSchema;

use crate::manage::time;
use actions::line::confirming::{Confirming, Warning};
use domain::line::confirm_rates::Cohort;
use domain::line::confirm_time::TimeBand;
use domain::line::confirming::Way;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Confirming)]
pub struct ConfirmingBody {
    /// The period's confirmations, less imported ones.
    ways: Vec<ConfirmedByWay>,
    /// From joining to confirming, for those who did both by themselves. The quickest come first.
    times: Vec<ConfirmedInTime>,
    /// Those who joined in the period, and have had only the mail to confirm with.
    providers: Vec<MailboxProviderRate>,
    /// How many people are not in `providers` yet, since their mail waits or has just left.
    too_soon: i64,
    /// On a list that was upgraded in the period, `ways` and `providers` begin after this time.
    counted_after: Option<String>,
    /// The providers whose rate is far below the rest at present, whatever the period.
    warnings: Vec<MailboxProviderWarning>,
}

#[derive(Serialize, ToSchema)]
struct ConfirmedByWay {
    way: Way,
    confirms: i64,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ConfirmedInTime {
    /// Where this band ends and the next begins. Null for the last.
    under_seconds: Option<u64>,
    confirms: i64,
}

#[derive(Serialize, ToSchema)]
struct MailboxProviderRate {
    /// Such as `Gmail`, or `Other` for every domain that is not a large provider's.
    provider: String,
    joins: i64,
    confirms: i64,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MailboxProviderWarning {
    provider: String,
    /// The counts are of those who joined in so many past days.
    days: u64,
    joins: i64,
    confirms: i64,
    joins_elsewhere: i64,
    confirms_elsewhere: i64,
}

impl From<Confirming> for ConfirmingBody {
    fn from(read: Confirming) -> Self {
        let way = |(way, confirms): (Way, i64)| ConfirmedByWay { way, confirms };
        let band = |(band, confirms): (TimeBand, i64)| ConfirmedInTime {
            under_seconds: band.end().map(|end| end.as_secs()),
            confirms,
        };
        let rate = |(provider, cohort): (String, Cohort)| MailboxProviderRate {
            provider,
            joins: cohort.joined,
            confirms: cohort.confirmed,
        };
        let warning = |Warning { provider, days, theirs, rest }| MailboxProviderWarning {
            provider,
            days,
            joins: theirs.joined,
            confirms: theirs.confirmed,
            joins_elsewhere: rest.joined,
            confirms_elsewhere: rest.confirmed,
        };
        Self {
            ways: read.ways.into_iter().map(way).collect(),
            times: read.times.into_iter().map(band).collect(),
            providers: read.providers.into_iter().map(rate).collect(),
            too_soon: read.too_soon,
            counted_after: time(read.counted_after),
            warnings: read.warnings.into_iter().map(warning).collect(),
        }
    }
}
