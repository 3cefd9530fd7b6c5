//! The console's sidebar, tabs and search, and the links that earlier releases gave out.

use std::collections::HashMap;

use crate::support::*;
use crate::team::{client, colleague};

const LAUNCH: &str = "/admin/products/launch";
const TWO_PRODUCTS: Settings = &[("WAITLIST_PRODUCTS", "launch,beta")];

async fn results(browser: &Browser, query: &str) -> Vec<String> {
    let query: String = url::form_urlencoded::byte_serialize(query.as_bytes()).collect();
    browser.open(&format!("/admin/search?q={query}")).await.is(200).all("main .link-row strong")
}

#[tokio::test]
async fn a_page_marks_its_section_and_has_tabs_or_a_way_back_even_below_a_prefix() {
    let app = TestApp::with(&[("WAITLIST_BASE_URL", "http://127.0.0.1:8080/admin/list")]).await;
    let owner = app.owner().await;
    let page = owner.open(&format!("{LAUNCH}/codes")).await;
    assert_eq!(page.all("[aria-current=page]"), ["Invites", "Shared codes"]);
    assert!(page.all(".way-back").is_empty());

    let page = owner.open("/admin/mail-domain").await;
    assert_eq!(page.all("[aria-current=page]"), ["Email delivery"]);
    assert_eq!(page.all(".way-back"), ["Providers"]);
    assert!(page.all(".tabs").is_empty());
}

#[tokio::test]
async fn review_and_guest_passes_get_a_tab_once_they_are_used() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let tabs = async |route| owner.open(&format!("{LAUNCH}/{route}")).await.all(".tabs a");
    assert!(tabs("rewards").await.is_empty());
    assert_eq!(tabs("contests").await, ["Rewards", "Contests"]);
    assert_eq!(tabs("invites").await, ["Waves", "Shared codes"]);

    app.patch(json!({"guestPasses": 2})).await.is(200);
    assert_eq!(tabs("invites").await, ["Waves", "Shared codes", "Guest passes"]);
    let ann = app.member("ann@example.com").await;
    for name in ["bob", "cy", "dee", "eve"] {
        app.friend_of(&ann, &format!("{name}@example.com")).await;
    }
    assert_eq!(tabs("rewards").await, ["Rewards", "Review"]);
}

#[tokio::test]
async fn the_servers_pages_keep_the_links_of_the_product_that_was_open_last() {
    let app = TestApp::with(TWO_PRODUCTS).await;
    let owner = app.owner().await;
    for slug in ["launch", "beta"] {
        owner.get(&format!("/admin/products/{slug}/entries")).await.is(200);
        owner.get("/admin/team").await.has(&format!("/admin/products/{slug}/emails"));
    }
}

#[tokio::test]
async fn the_sidebar_offers_each_role_only_what_it_can_open() {
    let app = TestApp::with(TWO_PRODUCTS).await;
    let owner = app.owner().await;
    let links = async |browser: Browser| browser.open(LAUNCH).await.all(".sidebar .links a");
    let reader = client(&app, &owner, "rae@example.com", "reports", &["launch"]).await;
    assert_eq!(links(reader).await, ["Overview", "Notifications", "Account"]);
    let editor = links(client(&app, &owner, "ed@example.com", "editor", &["launch"]).await).await;
    assert_eq!(editor.len(), 9, "{editor:?}");
    assert_eq!(links(owner).await.len(), 13);
}

#[tokio::test]
async fn everything_that_the_search_leads_to_is_there_for_its_lowest_role() {
    let app = TestApp::start().await;
    app.member("ann@example.com").await;
    let questions = json!([{"key": "role", "label": "Role", "kind": "short_text"}]);
    app.patch(json!({"questions": questions})).await.is(200);
    let owner = app.owner().await;
    let mut members = HashMap::new();
    for role in ["reports", "viewer", "editor", "owner"] {
        members.insert(role, colleague(&app, &owner, &format!("{role}@example.org"), role).await);
    }
    let mut missing = Vec::new();
    for (url, role) in admin::search_destinations("launch") {
        let (path, id) = url.split_once('#').unwrap_or((&url, "main"));
        let tab = members[role.to_string().as_str()].open(path).await;
        let page = &tab.reply;
        let has_stayed = path.split('?').next() == Some(tab.url.path());
        if page.status != 200 || !has_stayed || !page.attributes("id").iter().any(|it| it == id) {
            missing.push(format!("{url} as {role}: {}", page.status));
        }
    }
    assert!(missing.is_empty(), "{}", missing.join(", "));
}

#[tokio::test]
async fn the_start_of_an_address_finds_its_person_first_unless_it_is_a_pages_word() {
    let app = TestApp::start().await;
    app.join_all(&addresses(6)).await;
    for email in ["ama@example.com", "mateo@example.com", "logofan@example.com"] {
        app.pending(email).await;
    }
    let owner = app.owner().await;
    assert_eq!(results(&owner, "m").await[0], "mateo@example.com");
    assert_eq!(results(&owner, "ma").await[..2], ["mateo@example.com", "ama@example.com"]);
    let logo = results(&owner, "logo").await;
    assert_eq!([&logo[0], logo.last().unwrap()], ["Logo", "logofan@example.com"]);
}

#[tokio::test]
async fn the_search_finds_people_pages_and_settings() {
    let app = TestApp::with(TWO_PRODUCTS).await;
    let ann = app.member("Ann.Lee@example.com").await;
    app.member_with(json!({"email": "lee_b@example.com", "product": "beta"})).await;
    let owner = app.owner().await;
    owner.get(LAUNCH).await.is(200);

    assert_eq!(results(&owner, " LEE ").await, ["Ann.Lee@example.com", "lee_b@example.com"]);
    assert_eq!(results(&owner, "e_b").await, ["lee_b@example.com"]);
    assert_eq!(results(&owner, "n_lee").await, [""; 0]);
    let code = app.status(&ann).await["referralCode"].as_str().unwrap().to_owned();
    assert_eq!(results(&owner, &code).await, ["Ann.Lee@example.com"]);
    for (query, first) in [
        ("change the logo", "Logo"),
        ("google sign in", "Visitor sign-in"),
        ("backup", "Backups"),
        ("give a client access", "Invite a member"),
        ("beta", "Beta"),
    ] {
        assert_eq!(results(&owner, query).await[0], first);
    }
    owner.open("/admin/search?q=%3Cb%3E%25zz").await.says("Nothing found");
    owner.get(&format!("/admin/search?q={}", "a".repeat(301))).await.is(400);

    app.erase(&ann).await;
    assert_eq!(results(&owner, "lee").await, ["lee_b@example.com"]);
}

#[tokio::test]
async fn the_search_keeps_to_a_members_products_and_role() {
    let app = TestApp::with(TWO_PRODUCTS).await;
    app.member("ann.lee@example.com").await;
    app.member_with(json!({"email": "bob.lee@example.com", "product": "beta"})).await;
    let owner = app.owner().await;
    let editor = client(&app, &owner, "ed@example.com", "editor", &["launch"]).await;
    assert_eq!(results(&editor, "lee").await, ["ann.lee@example.com"]);
    for query in ["beta", "outbox", "bob.lee@example.com"] {
        assert_eq!(results(&editor, query).await, [""; 0], "{query}");
    }
    let reader = colleague(&app, &owner, "rae@example.com", "reports").await;
    for query in ["lee", "logo", "outbox"] {
        assert_eq!(results(&reader, query).await, [""; 0], "{query}");
    }
}

#[tokio::test]
async fn a_long_list_is_searched_by_the_start_of_its_addresses_and_offers_the_rest() {
    let app = TestApp::start().await;
    app.member("ann.lee@example.com").await;
    let owner = app.owner().await;
    app.execute("UPDATE entry_counts SET entries = 1000000").await;
    assert_eq!(results(&owner, "ann.le").await, ["ann.lee@example.com", "Search the whole list"]);
    assert_eq!(results(&owner, "lee").await, ["Search the whole list"]);
}

#[tokio::test]
async fn every_page_in_the_menus_of_release_0_2_0_still_opens() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let of_server = "mail outbox mail-reports mail-domain suppressions throwaway-domains \
        visitor-sign-in rate-limits webhooks api-keys jobs team team-sign-in backups audit \
        time-zone account guide products";
    for route in of_server.split(' ') {
        owner.open(&format!("/admin/{route}")).await.is(200);
    }
    let of_product = "page pictures page-options share embed entries review import export invites \
        codes passes referrals rewards contests broadcasts sequence settings address questions mails";
    for route in of_product.split(' ') {
        owner.open(&format!("{LAUNCH}/{route}")).await.is(200);
    }
}
