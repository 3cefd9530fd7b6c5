//! The dashboard's account of how people confirm, and of who does not.

use askama::Template;

use crate::Console;
use crate::products::counted;
use actions::line::confirming::Confirming;
use domain::line::confirming::Way;

#[derive(Template)]
#[template(path = "admin/line/confirming.html")]
pub struct Panel<'a> {
    pub console: &'a Console,
    pub confirming: &'a Confirming,
}

struct Bar<'a> {
    name: &'a str,
    count: i64,
    whole: i64,
}

impl Panel<'_> {
    fn ways(&self) -> Vec<Bar<'_>> {
        let ways = self.confirming.ways.iter();
        shares(ways.map(|(way, count)| (way_in_words(way), *count)).collect())
    }

    fn times(&self) -> Vec<Bar<'_>> {
        let times = self.confirming.times.iter();
        shares(times.map(|(band, count)| (band.in_words(), *count)).collect())
    }

    fn providers(&self) -> Vec<Bar<'_>> {
        let providers = self.confirming.providers.iter();
        providers.map(|(name, it)| Bar { name, count: it.confirmed, whole: it.joined }).collect()
    }
}

/// Each count as a share of them all. Empty where there is nothing to share.
fn shares(counts: Vec<(&str, i64)>) -> Vec<Bar<'_>> {
    let whole: i64 = counts.iter().map(|(_, count)| count).sum();
    if whole == 0 {
        return Vec::new();
    }
    counts.into_iter().map(|(name, count)| Bar { name, count, whole }).collect()
}

pub fn way_in_words(way: &Way) -> &'static str {
    match way {
        Way::Code => "Typed the code",
        Way::Link => "Opened the link",
        Way::SignIn => "Signed in",
        Way::Owner => "Confirmed by the team or through the API",
    }
}
