//! Invitations, roles and removal.

use actions::team::admins;
use actions::team::admins::rights::Rights;
use app::Actor;
use db::team::admin_products::Products;

use super::*;

async fn route(app: &TestApp, email: &str, action: &str) -> String {
    format!("{}/{action}", member_page(app, email).await)
}

async fn set_role(app: &TestApp, browser: &Browser, email: &str, role: &str) -> Reply {
    let form = [("role", role), ALL_PRODUCTS, ("sure", "yes")];
    browser.post(&member_page(app, email).await).form(&form).await
}

async fn remove(app: &TestApp, browser: &Browser, email: &str) -> Reply {
    browser.post(&route(app, email, "remove").await).await
}

#[tokio::test]
async fn an_invitation_is_shown_once_and_works_once() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let link = invite(&owner, VAL, "viewer").await;
    owner.get("/admin/team").await.has(VAL).has(">Invited<").lacks(token_in(&link));
    let page = owner.get(&member_page(&app, VAL).await).await;
    page.has("link works until").lacks(token_in(&link));
    assert!(!app.everything_stored().await.contains(token_in(&link)));

    let val = app.browser();
    val.get(&link).await.is(200).has(VAL).has("as a viewer").has("Create account");
    val.post(&link).form(&[("password", "short")]).await.is(400).has("10 to 1000");
    // The link decides the address and the role, whatever the form says.
    let form = [("email", "other@example.com"), ("role", "owner"), ("password", PASSWORD)];
    let replies = join_all([(); 2].map(|()| val.post(&link).form(&form).into_future())).await;
    assert_eq!(replies.iter().filter(|reply| reply.status == 303).count(), 1);
    val.open("/admin/account").await.says(&format!("Email{VAL} RoleViewer"));
    val.get("/admin/team").await.has(OWNER).lacks("/admin/team/");
    app.get(&link).await.is(400).has("has been used");

    let expected = [
        "owner@example.com: Invited val@example.com as a viewer",
        "val@example.com: Joined the team as a viewer",
    ];
    assert_eq!(deeds(&app).await, expected);
}

#[tokio::test]
async fn someone_who_has_not_accepted_cannot_sign_in() {
    let app = TestApp::start().await;
    invite(&app.owner().await, VAL, "owner").await;
    for password in ["", PASSWORD] {
        sign_in(&app.browser(), VAL, password).await.is(400).has("address or the password");
    }
}

#[tokio::test]
async fn a_link_ends_after_a_week_with_a_newer_one_and_on_removal() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let renew =
        async || invitation_in(owner.post(&route(&app, VAL, "link").await).followed().await);
    let is_dead = async |link: &str| app.post(link).form(&[("password", PASSWORD)]).await.is(400);

    let first = invite(&owner, VAL, "viewer").await;
    app.clock.advance(days(7) - MINUTE);
    app.get(&first).await.is(200);
    app.clock.advance(MINUTE);
    is_dead(&first).await.has("ask an owner for a new link");
    owner.get("/admin/team").await.has("Link expired");

    let (second, third) = (renew().await, renew().await);
    is_dead(&second).await;
    app.get(&third).await.is(200);
    remove(&app, &owner, VAL).await.is(303);
    is_dead(&third).await;
}

#[tokio::test]
async fn no_link_is_made_for_an_account_in_use() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let val = colleague(&app, &owner, VAL, "viewer").await;
    owner.post(&route(&app, VAL, "link").await).await.is(400).has("has accepted already");
    let again = [("email", "VAL@example.com"), ("role", "owner")];
    owner.post("/admin/team/invite").form(&again).await.is(400).has("is on the team already");
    assert!(is_signed_in(&val).await);
}

#[tokio::test]
async fn a_bad_invitation_is_refused_with_its_reason() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let send = |email, role| {
        owner.post("/admin/team/invite").form(&[("email", email), ("role", role), ALL_PRODUCTS])
    };
    send("nobody", "viewer").await.is(400).has("value=\"nobody\"").has("aria-invalid");
    send(VAL, "king").await.is(400).has("Choose from the list");
    for email in addresses(admins::team::MAX_ADMINS - 1) {
        let rights = Rights { role: "viewer".parse().unwrap(), products: Products::All };
        admins::team::invite(&app.node, &Actor::command_line(), &email, rights, false)
            .await
            .unwrap();
    }
    send(VAL, "viewer").await.is(400).has("at most 100");
}

#[tokio::test]
async fn a_new_role_or_a_removal_holds_from_the_next_request() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let val = colleague(&app, &owner, VAL, "viewer").await;
    let write = async || val.post("/admin/blocked-domains").await.status;
    set_role(&app, &val, VAL, "owner").await.is(403);

    owner.follow(set_role(&app, &owner, VAL, "owner").await).await.has("is now an owner");
    assert_eq!(write().await, 303);
    set_role(&app, &owner, VAL, "viewer").await.is(303);
    assert_eq!(write().await, 403);

    owner.get(&route(&app, VAL, "remove").await).await.is(200).has(VAL);
    assert!(is_signed_in(&val).await);
    remove(&app, &owner, VAL).await.is(303);
    assert!(!is_signed_in(&val).await);
    sign_in(&val, VAL, PASSWORD).await.is(400);

    let expected = [
        "owner@example.com: Made val@example.com an owner",
        "val@example.com: Set 0 blocked domains",
        "owner@example.com: Made val@example.com a viewer",
        "owner@example.com: Removed val@example.com from the team",
    ];
    assert_eq!(deeds(&app).await[2..], expected);
}

#[tokio::test]
async fn the_only_owner_stays_until_another_has_accepted() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let link = invite(&owner, VAL, "owner").await;
    set_role(&app, &owner, OWNER, "viewer").await.is(400).has("is the only owner");
    remove(&app, &owner, OWNER).await.is(400).has("is the only owner");

    app.post(&link).form(&[("password", PASSWORD)]).await.is(303);
    remove(&app, &owner, OWNER).await.is(303);
    assert!(!is_signed_in(&owner).await);
}

#[tokio::test]
async fn two_owners_who_step_down_at_once_leave_one() {
    let app = TestApp::start().await;
    let other = app.another_node(&[]).await;
    let owner = app.owner().await;
    let val = colleague(&other, &owner, VAL, "owner").await;
    tokio::join!(set_role(&app, &owner, OWNER, "viewer"), remove(&other, &val, VAL));
    only(app.texts("SELECT email FROM admins WHERE role = 'owner'").await);
}

#[tokio::test]
async fn an_owner_who_is_removed_or_demoted_cannot_return_by_a_link_that_they_made() {
    for demoted in [false, true] {
        let app = TestApp::start().await;
        let owner = app.owner().await;
        let val = colleague(&app, &owner, VAL, "owner").await;
        let theirs = invite(&val, "spare@example.com", "owner").await;
        let ours = invite(&owner, "new@example.com", "viewer").await;
        match demoted {
            true => set_role(&app, &owner, VAL, "viewer").await.is(303),
            false => remove(&app, &owner, VAL).await.is(303),
        };
        assert_eq!([app.get(&theirs).await.status, app.get(&ours).await.status], [400, 200]);
    }
}
