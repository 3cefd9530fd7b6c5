//! A member who has one product learns nothing of another and changes nothing in it, on any route.
//!
//! Routes come from the router, and forms from the pages that an owner is shown, so a new route is
//! tried by itself. One that cannot be tried that way fails here, and the failure says what to add.

mod crawl;
mod sample;

use std::collections::BTreeSet;

use admin::{Route, Scope, guarded_routes};
use domain::team::role::Role;
use scraper::{Html, Selector};

use self::crawl::crawl;
use self::sample::{Markers, Sample};
use super::client;
use crate::support::*;

const OURS: Markers = Markers { slug: "ours", words: "plain", people: "linkle" };
const THEIRS: Markers = Markers { slug: "hyrule", words: "zelda", people: "ganon" };
const ROLES: [Role; 3] = [Role::Reports, Role::Viewer, Role::Editor];

/// The routes that every member may use, whose handlers must leave out the products that they lack.
const FOR_ANY_MEMBER: &[&str] = &[
    "/admin",
    "/admin/",
    "/admin/account",
    "/admin/account/password",
    "/admin/account/recovery-codes",
    "/admin/account/sign-out-everywhere",
    "/admin/account/two-step",
    "/admin/account/two-step/off",
    "/admin/account/two-step/on",
    "/admin/notifications",
    "/admin/search",
    "/admin/sign-out",
    "/admin/unsaved",
];

/// Pages that only a form leads to. `{entries}` stands for each person's ID.
const BEHIND_FORMS: &[&str] = &[
    "/contests/{contests}/disqualify?entry={entries}",
    "/entries/all?action=tag&tag=new",
    "/entries/remove?id={entries}&action=remove",
    "/filters/new?tag=new",
    "/invites/wave?people=1",
    "/questions/remove?key=why",
];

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

struct World {
    app: TestApp,
    owner: Browser,
    ours: Sample,
    theirs: Sample,
}

impl World {
    async fn new() -> Self {
        let app = TestApp::with(&[("WAITLIST_PRODUCTS", "ours,hyrule")]).await;
        let owner = app.owner().await;
        let ours = Sample::new(&app, &owner, &OURS).await;
        let theirs = Sample::new(&app, &owner, &THEIRS).await;
        Self { app, owner, ours, theirs }
    }

    async fn member(&self, role: Role) -> Browser {
        let email = format!("{role}@example.com");
        client(&self.app, &self.owner, &email, &role.to_string(), &[OURS.slug]).await
    }

    /// Every row that is the other product's, holds its words, or belongs to the whole server.
    async fn not_ours(&self) -> BTreeSet<String> {
        const SHARED: [&str; 7] = [
            "admin_products",
            "admins",
            "api_keys",
            "blocked_domains",
            "suppressions",
            "throwaway_domains",
            "webhook_endpoints",
        ];
        let mut rows = BTreeSet::new();
        for table in self.app.tables().await {
            for row in self.app.rows_of(&table).await {
                let is_theirs =
                    row.split('\t').any(|it| it == THEIRS.slug || self.theirs.has_id(it));
                if is_theirs || leak(&row, "hyrule").is_some() || SHARED.contains(&table.as_str()) {
                    rows.insert(format!("{table}: {row}"));
                }
            }
        }
        rows
    }

    /// Fails if anything but our product has changed.
    async fn assert_untouched(&self, before: &BTreeSet<String>, by: &str) {
        let now = self.not_ours().await;
        let changed = Vec::from_iter(now.symmetric_difference(before));
        assert!(changed.is_empty(), "{by} changed {changed:#?}");
    }
}

/// The other product's marker that `text` holds. One that was `sent` may be said back.
fn leak(text: &str, sent: &str) -> Option<&'static str> {
    let text = text.to_lowercase();
    let markers = [THEIRS.slug, THEIRS.words, THEIRS.people].into_iter();
    markers.filter(|marker| !sent.contains(marker)).find(|marker| text.contains(marker))
}

fn routes(scope: Scope) -> Vec<Route> {
    guarded_routes().into_iter().filter(|route| route.scope == scope).collect()
}

fn has_id(route: &Route) -> bool {
    route.path.matches('{').count() > 1
}

fn product_page(slug: &str, rest: &str) -> String {
    format!("/admin/products/{slug}{rest}")
}

fn pages_behind_forms(world: &World) -> Vec<String> {
    let pages = BEHIND_FORMS.iter().map(|page| product_page(THEIRS.slug, page));
    pages.flat_map(|page| world.theirs.fill_in(&page)).collect()
}

/// The route that the router would choose, where a fixed segment wins over a parameter.
fn route_of(method: &str, path: &str) -> Option<Route> {
    let fits = |route: &Route| {
        let (wanted, found) = (route.path.split('/'), path.split('/'));
        route.method == method
            && wanted.clone().count() == found.clone().count()
            && wanted.zip(found).all(|(wanted, found)| wanted == found || wanted.starts_with('{'))
    };
    guarded_routes().into_iter().filter(fits).min_by_key(|route| route.path.matches('{').count())
}

#[test]
fn a_route_that_changes_something_takes_an_editor_or_for_the_server_an_owner() {
    for Route { method, path, role, scope, .. } in guarded_routes() {
        match scope {
            Scope::Product => assert!(method == "GET" || role >= Role::Editor, "{path}"),
            Scope::Server => assert!(method == "GET" || role == Role::Owner, "{path}"),
            Scope::AnyMember => {
                assert!(FOR_ANY_MEMBER.contains(&path), "decide whether {path} may be");
            }
        }
    }
}

#[tokio::test]
async fn another_product_looks_like_one_that_does_not_exist_and_the_server_is_closed() {
    let world = World::new().await;
    let members = join_all(ROLES.map(|role| world.member(role))).await;
    let before = world.not_ours().await;
    for (role, member) in ROLES.iter().zip(&members) {
        let missing = member.get(&product_page("missing", "")).await.is(404).page();
        assert_eq!(leak(&missing, ""), None);
        for route in routes(Scope::Product) {
            let path = &world.theirs.paths(route.path, THEIRS.slug)[0];
            // A route that only takes forms answers a GET too, with a redirect.
            for method in BTreeSet::from([route.method.as_str(), "GET"]) {
                let reply = member.call(method, path).await;
                assert!(reply.status == 404 && reply.page() == missing, "{role}: {method} {path}");
            }
        }
        for route in routes(Scope::Server) {
            let path = route.path.replace(['{', '}'], "");
            for method in BTreeSet::from([route.method.as_str(), "GET"]) {
                let reply = member.call(method, &path).await;
                let found = (reply.status, leak(&reply.body, ""));
                assert_eq!(found, (403, None), "{role}: {method} {path}");
            }
        }
    }
    world.assert_untouched(&before, "a refused request").await;
}

#[tokio::test]
async fn each_role_is_refused_what_is_above_it_in_words_that_are_true() {
    let world = World::new().await;
    let reasons = ["shows only each product", "A viewer cannot", "Only an owner can"];
    for (role, why) in ROLES.into_iter().zip(reasons) {
        let member = world.member(role).await;
        for route in routes(Scope::Product).iter().filter(|route| route.role > role) {
            let path = &world.ours.paths(route.path, OURS.slug)[0];
            let reply = member.call(route.method.as_str(), path).await;
            assert!(reply.status == 403 && reply.body.contains(why), "{role}: {path}");
        }
    }
}

#[tokio::test]
async fn no_page_shows_another_product_or_links_to_what_the_member_cannot_open() {
    let world = World::new().await;
    let mut faults = Vec::new();
    for role in ROLES {
        let member = world.member(role).await;
        let mut starts = Vec::new();
        for route in guarded_routes() {
            if route.method == "GET" && route.scope != Scope::Server && route.role <= role {
                starts.extend(world.ours.paths(route.path, OURS.slug));
            }
        }
        // A search says its words back, so it is given all but the end of each marker.
        let whole = ["linkle-waiting%40example.com", "ganon-waiting%40example.com"];
        let parts = ["linkl", "zeld", "gano", "hyrul", world.theirs.ids("entries")[0]];
        starts.extend(parts.map(|words| format!("/admin/search?q={words}")));
        for address in whole {
            let results = member.open(&format!("/admin/search?q={address}")).await;
            let is_found =
                results.reply.body.contains("/entries/") || results.url.query().is_none();
            assert_eq!(is_found, role > Role::Reports && address == whole[0], "{role}: {address}");
        }

        let visits = crawl(&member, &starts, "/admin").await;
        let mut sees_people = false;
        for crawl::Visit { url, linked_from, page } in visits {
            let Reply { status, body, .. } = page.reply;
            let shows_people = body.contains(OURS.people);
            sees_people |= shows_people;
            if let Some(marker) = leak(&body, "") {
                faults.push(format!("{role} sees {marker} at {url}"));
            }
            if role == Role::Reports && shows_people {
                faults.push(format!("{role} sees an address or an answer at {url}"));
            }
            match linked_from {
                Some(from) if status >= 400 => {
                    faults.push(format!("{role} gets {status} at {url}, a link on {from}"));
                }
                None if status == 403 || status >= 500 => {
                    faults.push(format!("{role} gets {status} at {url}"));
                }
                _ => {}
            }
        }
        assert!(sees_people || role == Role::Reports, "{role} found nobody");
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[tokio::test]
async fn another_products_id_in_a_path_is_not_found() {
    let world = World::new().await;
    let members = join_all(ROLES.map(|role| world.member(role))).await;
    let before = world.not_ours().await;
    let mut faults = Vec::new();
    for route in routes(Scope::Product).iter().filter(|it| it.method == "GET" && has_id(it)) {
        let mut real = world.theirs.paths(route.path, THEIRS.slug);
        let with_query = pages_behind_forms(&world).into_iter().filter(|page| {
            let path = page.split('?').next().unwrap();
            route_of("GET", path).is_some_and(|it| it.path == route.path)
        });
        real.extend(with_query);
        let replies = join_all(real.iter().map(|path| world.owner.get(path).into_future())).await;
        if replies.iter().all(|it| it.status == 404) {
            faults.push(format!("no ID of the sample opens {}", route.path));
        }

        for (role, member) in ROLES.into_iter().zip(&members) {
            for path in real.iter().map(|path| path.replace(THEIRS.slug, OURS.slug)) {
                let reply = member.open(&path).await.reply;
                let expected = if role < route.role { 403 } else { 404 };
                if reply.status != expected || leak(&reply.body, "").is_some() {
                    faults.push(format!("{role} gets {} at {path}", reply.status));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    world.assert_untouched(&before, "opening a page").await;
}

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
