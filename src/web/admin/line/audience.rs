//! Choosing people: everyone, a saved filter, or the filter that a page was opened with.
//! `templates/admin/line/audience.html` shows the choice, and explains how to use it.

use crate::Console;
use app::Error;
use db::Conn;
use db::line::saved_filters::{self, SavedFilter};
use db::line::search::Search;
use domain::line::filter::Filter;
use domain::line::life::Status;
use domain::line::paging::Sort;
use domain::products::Product;
use i18n::Phrase;
use web::fields::Fields;

/// The radio buttons' name. Each value is a whole filter, written as a query.
pub const AUDIENCE: &str = "audience";
/// Keeps a filter that has no name on offer after another has been chosen.
const OPENED_WITH: &str = "audience_opened_with";
const EVERYONE: &str = "everyone";

/// On a list of up to this many people, every saved filter is counted.
const SMALL_LIST: i64 = 1000;

/// Which of those who match a filter the page is about.
#[derive(Clone, Copy, PartialEq)]
pub enum Counting {
    All,
    /// Those who can be invited or reviewed.
    Waiting,
    /// Those whom a broadcast reaches.
    Subscribed,
    /// No count is shown, as suits a step, which also reaches those who join later.
    Nobody,
}

pub struct Audience {
    pub choices: Vec<Choice>,
    /// The hidden field that goes with a choice which is neither everyone nor saved.
    pub opened_with: Option<(&'static str, String)>,
}

pub struct Choice {
    pub value: String,
    pub name: String,
    /// The filter in words. Empty for everyone.
    pub words: String,
    /// `None` where counting would take too long for a page.
    pub count: Option<i64>,
    pub is_chosen: bool,
}

/// The filter that a form or a query gives: the choice if it has one, or else its filter's
/// parameters, as a link from the list of people has them.
pub fn read(fields: &Fields) -> Result<Filter, Error> {
    match fields.find(AUDIENCE) {
        Some(value) => decode(value),
        None => Ok(Filter::from_pairs(fields.pairs())?),
    }
}

/// A filter as the value of the field [`AUDIENCE`].
pub fn encode(filter: &Filter) -> String {
    match Fields::from_iter(filter.to_pairs()).encode() {
        query if query.is_empty() => EVERYONE.into(),
        query => query,
    }
}

/// A value that no choice has is refused, since skipping a part of it would widen a mailing.
fn decode(value: &str) -> Result<Filter, Error> {
    if value == EVERYONE {
        return Ok(Filter::default());
    }
    let parts = Fields::parse(value.as_bytes());
    let names = Filter::names();
    let is_whole = |(name, value): &(String, String)| {
        names.contains(&name.as_str()) && !value.trim().is_empty()
    };
    let is_known = !parts.pairs().is_empty() && parts.pairs().iter().all(is_whole);
    let filter = Filter::from_pairs(parts.pairs()).ok().filter(|_| is_known);
    filter.ok_or_else(|| Error::invalid(AUDIENCE, Phrase::english("Choose who this is for.")))
}

/// The saved filters that this admin may see, which are those that name no code hidden from them.
pub async fn saved(
    console: &Console,
    conn: &mut Conn,
    product: &Product,
) -> db::Result<Vec<SavedFilter>> {
    let mut all = saved_filters::of_product(conn, &product.slug).await?;
    all.retain(|saved| console.hidden_codes.in_filter(&saved.filter) == saved.filter);
    Ok(all)
}

/// Counts a filter's people where that is quick: from the counters, or among few candidates.
pub async fn count(
    conn: &mut Conn,
    product: &Product,
    filter: &Filter,
    counting: Counting,
) -> db::Result<Option<i64>> {
    let mut filter = Filter { sort: Sort::default(), ..filter.clone() };
    match counting {
        Counting::Nobody => return Ok(None),
        Counting::Waiting => {
            if *filter.status.get_or_insert(Status::Confirmed) != Status::Confirmed {
                return Ok(Some(0));
            }
        }
        Counting::All | Counting::Subscribed => {}
    }
    let is_by_status_alone = filter.labels.is_empty() && !filter.needs_a_scan();
    let search = Search::plan(conn, &product.slug, filter, Sort::default()).await?;
    if counting != Counting::Subscribed {
        search.quick_count(conn).await
    } else if is_by_status_alone || search.has_few_candidates() {
        search.count_subscribed(conn).await.map(Some)
    } else {
        Ok(None)
    }
}

/// Whether the product has so few people that a page can count all of its saved filters.
pub async fn is_small(conn: &mut Conn, product: &Product) -> db::Result<bool> {
    Ok(db::products::counts(conn, &product.slug).await?.values().sum::<i64>() <= SMALL_LIST)
}

impl Audience {
    /// The choices for a page, with `chosen` ticked. It takes a connection of its own, so the caller
    /// must hold none.
    pub async fn load(
        console: &Console,
        product: &Product,
        chosen: &Filter,
        counting: Counting,
    ) -> Result<Self, Error> {
        let conn = &mut *console.read().await?;
        let chosen = console.hidden_codes.in_filter(chosen);
        let mut offered = vec![("Everyone".to_owned(), Filter::default())];
        let all_saved = saved(console, conn, product).await?;
        offered.extend(all_saved.into_iter().map(|saved| (saved.name, saved.filter)));

        let earlier = console.form.find(OPENED_WITH).or(console.query.find(OPENED_WITH));
        let earlier = earlier.and_then(|value| decode(value).ok());
        let unnamed = [Some(chosen.clone()), earlier].into_iter().flatten().find(|unnamed| {
            offered.iter().all(|(_, filter)| !saved_filters::are_alike(filter, unnamed))
        });
        let opened_with = unnamed.as_ref().map(|filter| (OPENED_WITH, encode(filter)));
        if let Some(filter) = unnamed {
            offered.insert(1, ("This filter".into(), filter));
        }

        let counts_all = is_small(conn, product).await?;
        let place = offered.iter().position(|(_, it)| saved_filters::are_alike(it, &chosen));
        let mut choices = Vec::new();
        for (index, (name, filter)) in offered.into_iter().enumerate() {
            let is_chosen = place == Some(index);
            let is_everyone = index == 0;
            // The chosen filter may have an order, which a saved one lacks.
            let filter = if is_chosen { &chosen } else { &filter };
            let is_counted = counts_all || is_everyone || is_chosen;
            choices.push(Choice {
                value: encode(filter),
                name,
                words: if is_everyone { String::new() } else { filter.to_string() },
                count: if is_counted {
                    count(conn, product, filter, counting).await?
                } else {
                    None
                },
                is_chosen,
            });
        }
        Ok(Self { choices, opened_with })
    }

    pub fn chosen(&self) -> Option<&Choice> {
        self.choices.iter().find(|choice| choice.is_chosen)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_gives_its_filter_back_and_a_damaged_one_is_refused() {
        let filter = read(&Fields::parse(b"tag=a%26b&status=confirmed")).unwrap();
        for filter in [filter, Filter::default()] {
            let form = Fields::from_iter([(AUDIENCE, encode(&filter)), ("tag", "other".into())]);
            assert_eq!(read(&form).unwrap(), filter);
        }
        for value in ["tags=vip", "tag=", "status=waiting", "&", "Everyone"] {
            assert!(read(&Fields::from_iter([(AUDIENCE, value)])).is_err(), "{value}");
        }
    }
}
