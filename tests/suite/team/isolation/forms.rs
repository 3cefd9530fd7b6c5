//! Sends each of the other product's forms and links to our product, with their IDs left in.

use std::collections::BTreeSet;

use admin::Scope;
use domain::team::role::Role;
use scraper::{Html, Selector};

use super::crawl::crawl;
use super::sample::Sample;
use super::world::{World, leak};
use super::{OURS, THEIRS, has_id, pages_behind_forms, product_page, route_of, routes};
use crate::support::*;

/// Forms that no page of the sample shows, or whose IDs do nothing without more fields. Each is a
/// path, a space and its fields.
const WRITTEN_FORMS: &[&str] = &[
    "/broadcasts/{broadcasts} subject=New&markdown=New",
    "/checklist step=embed",
    "/entries id={entries}&action=erase&sure=yes",
    "/entries id={entries}&action=remove&sure=yes",
    "/entries id={entries}&action=tag&tag=new",
    "/entries id={entries}&invite=yes",
    "/invites/stop id={waves}",
    "/invites/wave people=1&entries={entries}",
    "/invites/wave people=1&wave={waves}",
    "/referrals withdraw={entries}",
    "/referrals withdraw_all={entries}",
    "/sequence/{sequence} subject=New&markdown=New&after=confirmed&delay=1&unit=d",
];

/// A request below a product: the rest of its URL, and the fields of a POST.
type Request = (String, Option<Vec<(String, String)>>);

/// Every link and form that the other product's pages give an owner. A form also comes with each
/// of the product's IDs that its page offers as a choice.
async fn their_requests(world: &World) -> BTreeSet<Request> {
    let home = product_page(THEIRS.slug, "");
    let pages = routes(Scope::Product).into_iter().filter(|route| route.method == "GET");
    let mut starts = Vec::from_iter(pages.flat_map(|it| world.theirs.paths(it.path, THEIRS.slug)));
    starts.extend(pages_behind_forms(world));
    let below = |url: &url::Url| Some(url.as_str().split_once(&home)?.1.to_owned());

    let mut requests = BTreeSet::new();
    for visit in crawl(&world.owner, &starts, &home).await {
        requests.extend(below(&visit.url).map(|rest| (rest, None)));
        let choices = choices_on(&visit.page, &world.theirs);
        for form in visit.page.forms() {
            let Some(rest) = below(&form.action) else { continue };
            // Without its ID a form is never taken for a repeat, and without its stamp never as stale.
            let mut fields = form.fields;
            fields.retain(|(name, _)| name != "form_id" && name != "stamp");
            for (name, id) in &choices {
                let others = fields.iter().filter(|(other, _)| other != name).cloned();
                let chosen = others.chain([(name.clone(), id.clone())]);
                requests.insert((rest.clone(), Some(chosen.collect())));
            }
            requests.insert((rest, Some(fields)));
        }
        for (name, id) in choices {
            let page = below(&visit.page.url).unwrap_or_default();
            let path = page.split('?').next().unwrap();
            requests.insert((format!("{path}?{name}={id}"), None));
        }
    }
    // A script sends a form to its live preview too.
    for (rest, fields) in requests.clone().into_iter().filter(|(_, fields)| fields.is_some()) {
        let (path, query) = rest.split_once('?').unwrap_or((&rest, ""));
        requests.insert((format!("{path}/preview?{query}"), fields));
    }
    for route in routes(Scope::Product).iter().filter(|it| it.method == "POST" && has_id(it)) {
        for path in world.theirs.paths(route.path, THEIRS.slug) {
            let sure = vec![("sure".into(), "yes".into())];
            requests.insert((path.replace(&home, ""), Some(sure)));
        }
    }
    for written in WRITTEN_FORMS.iter().flat_map(|it| world.theirs.fill_in(it)) {
        let (rest, form) = written.split_once(' ').unwrap();
        let fields = url::form_urlencoded::parse(form.as_bytes()).into_owned();
        requests.insert((rest.into(), Some(fields.collect())));
    }
    // Each is also aimed at a thing of our own, with their IDs left in its query and its fields.
    for (rest, fields) in requests.clone() {
        let (path, query) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
        requests.insert((world.ours.in_place_of(&world.theirs, path) + query, fields));
    }
    requests
}

/// The names and values of a page's boxes and options that hold one of the sample's IDs.
fn choices_on(page: &Tab, sample: &Sample) -> BTreeSet<(String, String)> {
    let html = Html::parse_document(&page.reply.body);
    let choices = Selector::parse("[type=checkbox], [type=radio], option").unwrap();
    let choices = html.select(&choices).filter_map(|choice| {
        let named = std::iter::once(*choice).chain(choice.ancestors());
        let name = named.filter_map(|node| node.value().as_element()?.attr("name")).next()?;
        Some((name.to_owned(), choice.attr("value")?.to_owned()))
    });
    choices.filter(|(_, value)| sample.is_named_in(value)).collect()
}

#[tokio::test]
async fn another_products_id_in_a_form_or_a_query_reaches_nothing() {
    let world = World::new().await;
    let requests = their_requests(&world).await;
    let editor = world.member(Role::Editor).await;
    let before = world.not_ours().await;
    let forms = routes(Scope::Product).into_iter().filter(|route| route.method == "POST");
    let mut untried =
        BTreeSet::from_iter(forms.filter(|it| it.role < Role::Owner).map(|it| it.path));
    let mut faults = Vec::new();

    for (rest, fields) in requests {
        // Their words are taken out, so that any which come back were looked up by an ID.
        let disguise = |text: &str| {
            let markers = [THEIRS.words, &THEIRS.words.to_uppercase(), THEIRS.people];
            markers.iter().fold(text.to_owned(), |text, marker| text.replace(marker, "other"))
        };
        let url = editor.url(&product_page(OURS.slug, &disguise(&rest)));
        let method = if fields.is_some() { "POST" } else { "GET" };
        let Some(route) = route_of(method, url.path()) else { continue };
        let fields = Vec::from_iter(fields.iter().flatten().map(|(name, it)| (name, disguise(it))));
        let sent = format!("{method} {url} {fields:?}");
        if method == "POST" && untried.remove(route.path) {
            world.assert_untouched(&before, &format!("a request before {sent}")).await;
        }
        if !world.theirs.is_named_in(&sent) {
            continue;
        }

        let fields = Vec::from_iter(fields.iter().map(|(name, it)| (name.as_str(), it.as_str())));
        let reply = editor.call(method, url.as_str()).form(&fields).await;
        let page = editor.arrive(url.clone(), reply).await;
        let last = page.reply.status;
        if last >= 500 || (world.theirs.is_named_in(url.path()) && last < 400) {
            faults.push(format!("{last} for {sent}"));
        }
        if let Some(marker) = leak(&page.reply.body, &sent) {
            faults.push(format!("{marker} is shown for {sent}"));
        }
    }
    world.app.catch_up().await;
    world.assert_untouched(&before, "the last forms, or work that a form began").await;
    let advice = "is not tried. Add to `fill`, `BEHIND_FORMS` or `WRITTEN_FORMS`";
    faults.extend(untried.iter().map(|route| format!("{route} {advice}")));
    assert!(faults.is_empty(), "{faults:#?}");
}
