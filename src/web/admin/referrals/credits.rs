//! Flagged credits, by referrer, for the owner to accept, withdraw or restore.

use askama::Template;
use strum::VariantArray;

use crate::Console;
use crate::paths::route;
use crate::text::{counted, who};
use actions::referrals::review::{self, Decision, Shown};
use app::Error;
use clock::Time;
use db::line::entries;
use db::referrals::credits::{self, Flagged, Referral};
use domain::id::Id;
use domain::line::entry::Entry;
use domain::products::{Product, Slug};
use domain::referrals::credit::{BURST_JOINS, BURST_WINDOW, CreditState, Flag};
use i18n::Phrase;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::paged::{CURSOR, Paged};

const REFERRERS_PER_PAGE: usize = 20;
const FRIENDS_SHOWN: i64 = 5;

struct Group {
    referrer: Entry,
    flags: Flagged,
    friends: Vec<Referral>,
}

#[derive(Template)]
#[template(path = "admin/referrals/review.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    withdrawn: bool,
    groups: Paged<Group>,
}

impl Page<'_> {
    fn has_disputed(&self) -> bool {
        self.groups.rows.iter().any(|group| group.flags.disputed > 0)
    }
}

pub fn reason(flag: &Flag) -> &'static str {
    match flag {
        Flag::Burst => "Part of a burst",
        Flag::SharedNetwork => "Shared network",
        Flag::SharedDomain => "Friends at one uncommon domain",
        Flag::Numbered => "Numbered addresses",
        Flag::Throwaway => "Throwaway domain",
        Flag::Disputed => "Referrer in doubt",
    }
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let withdrawn = console.query.holds("state", "withdrawn");
    let states: &[CreditState] =
        if withdrawn { &[CreditState::Withdrawn] } else { CreditState::REVIEWABLE };
    let before = console.query.get(CURSOR).parse().unwrap_or(Id::MAX);
    let conn = &mut *console.read().await?;
    let slug = &product.slug;
    let limit = REFERRERS_PER_PAGE as i64 + 1;
    let mut groups = Vec::new();
    for flags in credits::flagged_by_referrer(conn, slug, states, before, limit).await? {
        let Some(referrer) = entries::get(conn, flags.referrer_id).await? else { continue };
        let friends = credits::flagged(conn, slug, referrer.id, states, FRIENDS_SHOWN).await?;
        groups.push(Group { referrer, flags, friends });
    }
    console.answer(&Page {
        console: &console,
        product,
        withdrawn,
        groups: Paged::cut(groups, REFERRERS_PER_PAGE),
    })
}

/// A field named for a decision holds a friend, and one that ends in `_all` a referrer.
pub async fn decide(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let app = &console.app;
    let actor = &console.actor();
    let product = console.product(&slug).await?;
    let slug = &product.slug;
    let back = match form.parsed("entry", "an entry's ID")? {
        Some(id) => {
            require_person(&console, slug, id).await?;
            format!("/entries/{id}")
        }
        None => "/referrals".into(),
    };
    for &decision in Decision::VARIANTS {
        let friend = form.parsed(&decision.to_string(), "an entry's ID")?;
        let decided = match (friend, form.parsed(&format!("{decision}_all"), "an entry's ID")?) {
            (Some(friend), _) => {
                let credit = credits::for_friend(&mut *console.read().await?, friend).await?;
                credit.filter(|credit| credit.product == *slug).ok_or(Error::NotFound)?;
                review::decide(app, actor, slug, &[friend], decision).await?
            }
            (_, Some(referrer)) => {
                require_person(&console, slug, referrer).await?;
                let number =
                    |name| form.parsed(name, "a whole number").map(|it| it.unwrap_or(i64::MAX));
                let shown = Shown {
                    referrer,
                    count: number("shown")?,
                    newest: Time::from_millis(number("newest")?),
                };
                review::decide_flagged(app, actor, slug, shown, decision).await?
            }
            (None, None) => continue,
        };
        let referrals = counted(decided as i64, "referral", "referrals");
        let notice = format!("{} {referrals}.", decision.past_tense());
        return console.done(&route(product.address(), back), &notice);
    }
    let why = Phrase::english("Accept, withdraw or restore a referral.");
    Err(Error::invalid("verdict", why).into())
}

async fn require_person(console: &Console, product: &Slug, id: Id) -> Result<(), Error> {
    let entry = entries::get(&mut *console.read().await?, id).await?;
    entry.filter(|entry| entry.product == *product).map(drop).ok_or(Error::NotFound)
}
