//! The figures of the whole list, whatever the period.

use askama::Template;

use crate::Console;
use crate::text::{counted, percent};
use actions::products::dashboard::Dashboard;
use domain::line::life::Status;
use domain::products::Product;

#[derive(Template)]
#[template(path = "admin/overview/whole_list.html")]
pub struct WholeList<'a> {
    pub console: &'a Console,
    pub product: &'a Product,
    pub totals: &'a Dashboard,
}

impl WholeList<'_> {
    fn joined(&self) -> i64 {
        self.totals.joins.total()
    }

    fn confirmed(&self) -> i64 {
        self.totals.confirmations.total()
    }

    fn stages(&self) -> [(&'static str, i64); 4] {
        [
            ("Joined", self.joined()),
            ("Confirmed", self.confirmed()),
            ("Invited", self.totals.ever_invited()),
            ("Admitted", self.totals.count(&[Status::Admitted])),
        ]
    }

    fn sharers(&self) -> [(&'static str, i64); 5] {
        let bands = [
            ("1 friend", 1..=1),
            ("2 friends", 2..=2),
            ("3 to 5", 3..=5),
            ("6 to 10", 6..=10),
            ("More than 10", 11..=i64::MAX),
        ];
        bands.map(|(name, band)| (name, self.totals.tally.people_with(band)))
    }
}
