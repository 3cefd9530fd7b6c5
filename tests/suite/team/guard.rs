//! Walks every route of the console, as the router itself lists them.

use std::collections::BTreeSet;

use actions::team::admins;
use admin::guarded_routes;

use super::*;

/// All that a viewer may send. A new one is added here on purpose, or not at all.
const OWN_BUSINESS: [&str; 8] = [
    "/admin/sign-out",
    "/admin/notifications",
    "/admin/account/password",
    "/admin/account/sign-out-everywhere",
    "/admin/account/two-step",
    "/admin/account/two-step/on",
    "/admin/account/two-step/off",
    "/admin/account/recovery-codes",
];

/// How browsers, new and old, say that a request comes from another site.
const CROSS_SITE: [(&str, &str); 4] = [
    ("sec-fetch-site", "cross-site"),
    ("sec-fetch-site", "same-site"),
    ("origin", "https://other.example"),
    ("origin", "null"),
];

#[derive(Debug)]
struct Route {
    method: String,
    path: String,
}

impl Route {
    fn writes(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | "HEAD")
    }
}

/// Each path with each of its methods, which the router names when it is asked for another.
async fn routes(owner: &Browser, entry_id: &str) -> Vec<Route> {
    let mut routes = Vec::new();
    for pattern in BTreeSet::from_iter(guarded_routes().iter().map(|route| route.path)) {
        let segments = pattern.split('/').map(|segment| match segment {
            "{slug}" => "launch",
            parameter if parameter.starts_with('{') => entry_id,
            fixed => fixed,
        });
        let path = segments.collect::<Vec<_>>().join("/");
        let refusal = owner.call("TRACE", &path).await.is(405);
        for method in refusal.header("allow").split(',') {
            routes.push(Route { method: method.into(), path: path.clone() });
        }
    }
    routes
}

#[tokio::test]
async fn every_console_route_refuses_a_stranger_another_site_and_a_viewers_write() {
    let app = TestApp::start().await;
    app.member("ann@example.com").await;
    let owner = app.owner().await;
    let viewer = colleague(&app, &owner, VAL, "viewer").await;
    let routes = routes(&owner, &app.entry_id("ann@example.com").await).await;
    for path in OWN_BUSINESS {
        assert!(routes.iter().any(|route| route.writes() && route.path == path), "{path}");
    }
    let before = app.everything_stored().await;

    for route @ Route { method, path } in &routes {
        let stranger = app.browser().call(method, path).await;
        assert_eq!(stranger.header("location"), "/admin/sign-in", "{route:?}");
        if !route.writes() {
            continue;
        }
        for (name, value) in CROSS_SITE {
            let reply = owner.call(method, path).header(name, value).await;
            assert!(reply.status == 403 && reply.body.contains("another site"), "{route:?} {name}");
        }
        if !OWN_BUSINESS.contains(&path.as_str()) {
            let reply = viewer.call(method, path).header("origin", BASE_URL).await;
            assert!(reply.status == 403 && reply.body.contains("A viewer can"), "{route:?}");
        }
    }
    assert_eq!(app.everything_stored().await, before);

    // The same requests get past the guard from those who may send them.
    for route @ Route { method, path } in &routes {
        let own = OWN_BUSINESS.contains(&path.as_str());
        let browser = if own { &viewer } else { &owner };
        let reply = browser.call(method, path).header("origin", BASE_URL).await;
        assert!(reply.status != 403 && reply.status < 500, "{route:?} {}", reply.status);
        if route.writes() && path.contains("/sign-out") {
            assert!(!is_signed_in(&viewer).await, "{route:?}");
            sign_in(&viewer, VAL, PASSWORD).await.is(303);
        } else {
            assert_ne!(reply.header("location"), "/admin/sign-in", "{route:?}");
        }
    }
}

#[tokio::test]
async fn no_way_in_takes_a_form_from_another_site() {
    let app = TestApp::start().await;
    let form = [("email", OWNER), ("password", PASSWORD)];
    let refuses = async |target: &str| {
        for (name, value) in CROSS_SITE {
            let reply = app.post(target).header(name, value).form(&form).await;
            assert_eq!(reply.is(403).has("another site").header("set-cookie"), "");
        }
    };
    refuses(&admins::set_up_link(&app.node).await.unwrap().unwrap()).await;
    assert_eq!(app.rows_in("admins").await, 0);

    let invitation = invite(&app.owner().await, VAL, "viewer").await;
    for target in ["/admin/sign-in", "/admin/sign-in/code", &invitation] {
        refuses(target).await;
    }
    app.get(&invitation).await.is(200);
}

#[tokio::test]
async fn below_a_sub_path_a_viewer_still_changes_their_own_account_and_nothing_else() {
    let app = TestApp::with(&[("WAITLIST_BASE_URL", "http://127.0.0.1:8080/list")]).await;
    let viewer = colleague(&app, &app.owner().await, VAL, "viewer").await;
    let invitation = [("email", "a@example.com"), ("role", "owner")];
    viewer.post("/admin/team/invite").form(&invitation).await.is(403);
    let form = [("current_password", PASSWORD), ("password", "another long password")];
    viewer.follow(viewer.post("/admin/account/password").form(&form).await).await.has("is changed");
}
