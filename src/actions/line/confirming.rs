//! Where people are lost between joining and confirming.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::time::Duration;

use strum::VariantArray;

use app::App;
use clock::{HOUR, Time, days};
use db::Conn;
use db::line::confirm_counts::{self, PROVIDER_CONFIRMS, PROVIDER_JOINS, Progress, TIMES, WAYS};
use db::line::entries;
use domain::boxed;
use domain::line::confirm_rates::{Cohort, OTHER_PROVIDERS};
use domain::line::confirm_time::TimeBand;
use domain::line::confirming::Way;
use domain::line::entry::Entry;
use domain::mail::kind::MailKind;
use domain::page::funnel::slot_of;
use domain::products::Slug;
use i18n::{group_digits, percent};

/// Nobody counts in a rate until their mail has been out for this long.
const TIME_TO_CONFIRM: Duration = HOUR;
/// With more late mail than this, the rates end where the rest of it begins.
const LATE_MAILS_READ: i64 = 2000;
/// The periods, in days, that providers are compared over. A provider is judged on the shortest one
/// that has [`ENOUGH_PEOPLE`] on both sides, or else on the longest. So on a busy list a warning
/// appears soon after a fault begins, and goes soon after it ends.
const PERIODS: [u64; 3] = [1, 7, LONGEST_PERIOD];
const LONGEST_PERIOD: u64 = 30;
const ENOUGH_PEOPLE: i64 = 30;

pub struct Confirming {
    pub ways: Vec<(Way, i64)>,
    pub times: Vec<(TimeBand, i64)>,
    /// The largest first, and the other domains last.
    pub providers: Vec<(String, Cohort)>,
    /// People who are left out of `providers` until they have had time to confirm.
    pub too_soon: i64,
    /// Set where the ways and the providers are known for only the later part of the period.
    pub counted_after: Option<Time>,
    /// The warnings that apply now, whatever period was asked for.
    pub warnings: Vec<Warning>,
}

impl Confirming {
    #[boxed]
    pub async fn read(app: &App, product: &Slug, period: Range<Time>) -> db::Result<Self> {
        let now = app.clock.now();
        let conn = &mut *app.db.read().await?;
        let ways = confirm_counts::within(conn, product, WAYS, &period).await?;
        let times = confirm_counts::within(conn, product, TIMES, &period).await?;
        let of_way = |way: &Way| (*way, ways.get(&way.to_string()).copied().unwrap_or(0));
        let of_band =
            |band: &TimeBand| (*band, times.get(<&str>::from(*band)).copied().unwrap_or(0));

        let rates = Rates::prepare(conn, product, now).await?;
        let mut providers = Vec::from_iter(rates.within(conn, &period).await?);
        providers.sort_by_key(|(name, it)| (name == OTHER_PROVIDERS, Reverse(it.joined)));
        let joins = confirm_counts::within(conn, product, PROVIDER_JOINS, &period).await?;
        let in_rates: i64 = providers.iter().map(|(_, cohort)| cohort.joined).sum();
        let counted_after = confirm_counts::counted_after(conn, product).await?;
        Ok(Self {
            ways: Way::VARIANTS.iter().map(of_way).collect(),
            times: TimeBand::VARIANTS.iter().map(of_band).collect(),
            providers,
            too_soon: (joins.values().sum::<i64>() - in_rates).max(0),
            counted_after: counted_after.filter(|time| *time >= period.start),
            warnings: rates.warnings(conn, now).await?,
        })
    }
}

/// A provider whose people confirm far less than everyone else.
pub struct Warning {
    pub provider: String,
    /// Both cohorts joined within this many days before now.
    pub days: u64,
    pub theirs: Cohort,
    pub rest: Cohort,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let share = |cohort: Cohort| {
            let confirmed = group_digits(cohort.confirmed, ",");
            let joined = group_digits(cohort.joined, ",");
            format!("{confirmed} of {joined} ({})", percent(cohort.confirmed, cohort.joined))
        };
        let period = if self.days == 1 { "24 hours".into() } else { format!("{} days", self.days) };
        write!(
            f,
            "Of those who joined in the last {period}, {} have confirmed at {}, against {} elsewhere.",
            share(self.theirs),
            self.provider,
            share(self.rest),
        )
    }
}

#[boxed]
pub async fn warnings(app: &App, product: &Slug) -> db::Result<Vec<Warning>> {
    let now = app.clock.now();
    let conn = &mut *app.db.read().await?;
    Rates::prepare(conn, product, now).await?.warnings(conn, now).await
}

/// Reads the providers' counts, less the people who have not had time to confirm. Those are left
/// out even if they have confirmed, or the quick ones would raise the rate.
struct Rates<'a> {
    product: &'a Slug,
    /// Whoever joined from then on is left out.
    until: Time,
    /// These entries joined earlier, but are left out too because their mail is late.
    mailed_late: Vec<Entry>,
}

impl<'a> Rates<'a> {
    async fn prepare(conn: &mut Conn, product: &'a Slug, now: Time) -> db::Result<Self> {
        let left_by = now - TIME_TO_CONFIRM;
        let mut until = Time::from_millis(slot_of(left_by));
        let late = confirm_counts::late_mail(conn, until, left_by, LATE_MAILS_READ).await?;
        if late.len() as i64 == LATE_MAILS_READ
            && let Some(newest) = late.last()
        {
            until = Time::from_millis(slot_of(newest.id.made_at()));
        }
        let confirmations = late.iter().filter(|mail| mail.kind == MailKind::Confirmation);
        let ids = Vec::from_iter(confirmations.filter_map(|mail| mail.entry_id));
        let mut mailed_late = entries::by_ids(conn, &ids).await?;
        mailed_late
            .retain(|it| it.product == *product && Progress::of(it).counts_in_provider_rate());
        Ok(Self { product, until, mailed_late })
    }

    /// Counts the people who joined in this period, by mailbox provider.
    async fn within(
        &self,
        conn: &mut Conn,
        period: &Range<Time>,
    ) -> db::Result<BTreeMap<String, Cohort>> {
        let period = period.start..period.end.min(self.until);
        let joins = confirm_counts::within(conn, self.product, PROVIDER_JOINS, &period).await?;
        let confirms =
            confirm_counts::within(conn, self.product, PROVIDER_CONFIRMS, &period).await?;
        let mut cohorts = BTreeMap::new();
        for (provider, joined) in joins {
            let confirmed = confirms.get(&provider).copied().unwrap_or(0);
            cohorts.insert(provider, Cohort { joined, confirmed });
        }
        let slots = slot_of(period.start)..slot_of(period.end);
        for entry in self.mailed_late.iter().filter(|it| slots.contains(&slot_of(it.created_at))) {
            let provider = entry.person.mailbox_provider.as_ref();
            if let Some(cohort) = provider.and_then(|provider| cohorts.get_mut(provider)) {
                cohort.joined -= 1;
                if entry.standing.confirmed_at.is_some() {
                    cohort.confirmed -= 1;
                }
            }
        }
        cohorts.retain(|_, cohort| cohort.joined > 0);
        // Someone can confirm or be removed between these reads.
        for cohort in cohorts.values_mut() {
            cohort.confirmed = cohort.confirmed.clamp(0, cohort.joined);
        }
        Ok(cohorts)
    }

    async fn warnings(&self, conn: &mut Conn, now: Time) -> db::Result<Vec<Warning>> {
        let mut judged = BTreeMap::new();
        for period in PERIODS {
            let cohorts = self.within(conn, &(now - days(period)..now)).await?;
            let joined: i64 = cohorts.values().map(|cohort| cohort.joined).sum();
            let confirmed: i64 = cohorts.values().map(|cohort| cohort.confirmed).sum();
            for (provider, theirs) in cohorts {
                let rest = Cohort {
                    joined: joined - theirs.joined,
                    confirmed: confirmed - theirs.confirmed,
                };
                if theirs.joined.min(rest.joined) >= ENOUGH_PEOPLE || period == LONGEST_PERIOD {
                    let warning =
                        Warning { provider: provider.clone(), days: period, theirs, rest };
                    judged.entry(provider).or_insert(warning);
                }
            }
        }
        // The other domains get no warning: they share no spam filter, and include mistyped and
        // made-up ones.
        judged.remove(OTHER_PROVIDERS);
        Ok(judged.into_values().filter(|it| it.theirs.is_far_below(it.rest)).collect())
    }
}
