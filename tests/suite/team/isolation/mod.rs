//! A member who has one product learns nothing of another and changes nothing in it, on any route.
//!
//! Routes come from the router, and forms from the pages that an owner is shown, so a new route is
//! tried by itself. One that cannot be tried that way fails here, and the failure says what to add.

mod crawl;
mod forms;
mod sample;
mod world;

use std::collections::BTreeSet;

use admin::{Route, Scope, guarded_routes};
use domain::team::role::Role;

use self::crawl::crawl;
use self::sample::Markers;
use self::world::{World, leak};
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
