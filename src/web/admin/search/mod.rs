//! One search for a person, a page or a setting.

mod index;

use askama::Template;

use self::index::{Destination, PRODUCT, SERVER};
use crate::Console;
use crate::route::{Route, get};
use app::Error;
use db::line::search::quick::{Position, first_matches};
use domain::line::entry::Entry;
use domain::products::Product;
use domain::team::role::Role::{self, Reports};
use domain::text;
use web::Answer;

const MAX_QUERY_CHARS: usize = 300;
const PEOPLE_SHOWN: i64 = 5;
const PAGES_SHOWN: usize = 8;
/// How many addresses one search may read, over all products. A product that would pass this is
/// searched by the start of its addresses, and links to its own list's full search.
const ADDRESSES_READ: i64 = 200_000;

pub fn routes() -> Vec<Route> {
    vec![get(Reports, "/admin/search", show).for_any_member()]
}

/// Each URL that the search can lead to for a product, with the lowest role that is shown it.
pub fn destinations(product: &str) -> Vec<(String, Role)> {
    let mut all = Vec::new();
    for (start, index) in
        [(format!("/admin/products/{product}"), PRODUCT), ("/admin".into(), SERVER)]
    {
        for destination in index.iter().flat_map(|(_, destinations)| *destinations) {
            all.push((format!("{start}{}", destination.route), destination.role));
        }
    }
    all
}

struct FoundPage {
    path: String,
    title: String,
    /// The product or section that the page is in.
    within: String,
}

struct FoundPeople<'a> {
    product: &'a Product,
    entries: Vec<Entry>,
    /// Whether the product's own list could find more.
    has_more: bool,
}

#[derive(Template)]
#[template(path = "admin/search.html")]
struct Results<'a> {
    console: &'a Console,
    query: &'a str,
    pages: Vec<FoundPage>,
    people: Vec<FoundPeople<'a>>,
}

impl Results<'_> {
    /// People go first if the text starts an address, and is no whole word in a page's title.
    fn has_people_first(&self) -> bool {
        let text = self.query.to_lowercase();
        let mut entries = self.people.iter().flat_map(|found| &found.entries);
        let names_a_page =
            |word: &String| self.pages.iter().any(|it| words(&it.title).contains(word));
        entries.any(|entry| entry.person.email.to_lowercase().starts_with(&text))
            && !words(&text).iter().any(names_a_page)
    }
}

async fn show(console: Console) -> Answer {
    let query = &text::line(console.query.get("q"), MAX_QUERY_CHARS)
        .map_err(|why| Error::invalid("q", why))?;
    let mut results = Results { console: &console, query, pages: Vec::new(), people: Vec::new() };
    if !query.is_empty() {
        results.pages = find_pages(&console, query);
        if console.sees_people() {
            results.people = find_people(&console, query).await?;
        }
    }
    console.answer(&results)
}

fn find_pages(console: &Console, query: &str) -> Vec<FoundPage> {
    let wanted = words(query);
    let mut found = Vec::new();
    for product in &console.switcher.products {
        let title = &product.settings.name;
        if let Some(score) = score(&wanted, title, product.address().as_str()) {
            let path = console.product_path(product, "");
            found.push((score, FoundPage { path, title: title.clone(), within: "Product".into() }));
        }
    }
    let mut consider = |destination: &Destination, path: String, within: String| {
        let Destination { title, other_words, .. } = *destination;
        if let Some(score) = score(&wanted, title, other_words)
            && destination.is_open_to(console)
        {
            found.push((score, FoundPage { path, title: title.into(), within }));
        }
    };
    if let Some(product) = &console.switcher.chosen {
        for (section, destinations) in PRODUCT {
            for destination in *destinations {
                let within = format!("{} › {section}", product.settings.name);
                consider(destination, console.product_path(product, destination.route), within);
            }
        }
    }
    for (section, destinations) in SERVER {
        for destination in *destinations {
            consider(destination, console.path(destination.route), (*section).into());
        }
    }
    found.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    found.into_iter().take(PAGES_SHOWN).map(|(_, page)| page).collect()
}

async fn find_people<'a>(console: &'a Console, query: &str) -> Result<Vec<FoundPeople<'a>>, Error> {
    let is_chosen = |product: &Product| {
        console.switcher.chosen.as_ref().is_some_and(|chosen| chosen.slug == product.slug)
    };
    let mut products: Vec<_> = console.switcher.products.iter().collect();
    products.sort_by_key(|product| !is_chosen(product));

    let conn = &mut *console.read().await?;
    let mut reads_left = ADDRESSES_READ;
    let mut found = Vec::new();
    for product in products {
        let size: i64 = db::products::counts(conn, &product.slug).await?.values().sum();
        let limit = PEOPLE_SHOWN + 1;
        let mut entries = first_matches(conn, &product.slug, query, Position::Start, limit).await?;
        let is_read_whole = size <= reads_left;
        if is_read_whole {
            reads_left -= size;
            let mut others =
                first_matches(conn, &product.slug, query, Position::Anywhere, limit).await?;
            others.retain(|other| entries.iter().all(|entry| entry.id != other.id));
            entries.extend(others);
        }
        let has_more = entries.len() > PEOPLE_SHOWN as usize || !is_read_whole;
        entries.truncate(PEOPLE_SHOWN as usize);
        if has_more || !entries.is_empty() {
            found.push(FoundPeople { product, entries, has_more });
        }
    }
    Ok(found)
}

/// Words that people type around what they look for, as in "change the logo".
const FILLERS: [&str; 12] =
    ["an", "the", "my", "to", "for", "of", "how", "do", "change", "edit", "set", "up"];

/// The words that tell pages apart, in the singular. A single letter starts too many.
fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for word in text.to_lowercase().split(|letter: char| !letter.is_alphanumeric()) {
        let singular = word.strip_suffix('s').unwrap_or(word);
        if singular.len() > 1 && !FILLERS.contains(&word) {
            words.push(singular.to_owned());
        }
    }
    words
}

/// How well a page fits, if each wanted word starts one of its words. The title counts for more,
/// and a short title for most.
fn score(wanted: &[String], title: &str, other_words: &str) -> Option<i64> {
    let (title, other_words) = (words(title), words(other_words));
    let mut score = -(title.len() as i64);
    for word in wanted {
        let is_among = |words: &[String]| words.iter().any(|it| it.starts_with(word));
        if is_among(&title) {
            score += 100;
        } else if !is_among(&other_words) {
            return None;
        }
    }
    (!wanted.is_empty()).then_some(score)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_goes_before_other_words_and_every_word_must_fit() {
        let score_of = |query, title, other| score(&words(query), title, other);
        assert!(score_of("Change the LOGO", "Logo", "") > score_of("logo", "Design", "logo"));
        assert!(score_of("logo", "Design", "logo").is_some());
        assert!(score_of("backups", "Backup", "").is_some());
        assert!(score_of("back", "Backups", "").is_some());
        assert_eq!(score_of("dark logo", "Logo", ""), None);
        assert_eq!(score_of("the", "The logo", ""), None);
    }
}
