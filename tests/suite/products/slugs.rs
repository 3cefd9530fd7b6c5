//! The first day's guide, and changing a product's slug.

use crate::support::*;

#[tokio::test]
async fn the_set_up_link_leads_through_each_step_and_can_be_resumed() {
    let app = TestApp::start().await;
    let (link, browser) =
        (actions::team::admins::set_up_link(&app.node).await.unwrap().unwrap(), app.browser());
    let account = browser
        .open(&link)
        .await
        .form("Create account")
        .with("email", OWNER)
        .with("password", PASSWORD);
    let name = account.submit().await.form("Save and go on").with("name", "Field Notes");
    let look = name.double_click().await.says("Pick a theme");
    assert_eq!(look.url.path(), "/admin/products/field-notes/page");
    look.press("Skip this step").await.says("Step 3 of 5");

    let mail = app.owner().await.open("/admin/guide").await.says("Step 3 of 5");
    let share = mail.press("Skip this step").await.press("Skip this step").await;
    assert_eq!(share.value_of("link"), format!("{BASE_URL}/waitlist/field-notes"));
    share.press("Finish setting up").await;
    mail.reload().await.never_says("Skip this step");

    let app = app.restart(&[("WAITLIST_PRODUCTS", "launch")]).await;
    assert_eq!(app.status(&app.member("ann@example.com").await).await["product"], "field-notes");
    assert_eq!(app.rows_in("products").await, 1);
}

#[tokio::test]
async fn an_earlier_slug_keeps_working_everywhere() {
    let app = TestApp::start().await;
    let (ann, pending) = (app.member("ann@example.com").await, app.pending("bo@example.com").await);
    let ticket = app.ticket("cy@example.com").await;
    let key = app
        .owner()
        .await
        .open("/admin/api-keys")
        .await
        .form("Create key")
        .with("name", "App")
        .with("scope", "read")
        .with("product", "launch")
        .submit()
        .await
        .value_of("secret");
    for slug in ["first", "Lantern"] {
        app.patch(json!({"slug": slug})).await.is(200);
    }

    app.confirm("bo@example.com", &pending).await;
    app.ticket_through(&ticket, "fan@example.com").await;
    for slug in ["launch", "first", "lantern"] {
        let page = app.browser().open(&format!("/waitlist/{slug}?ref={}", ann.code)).await;
        assert_eq!(page.url.path(), "/waitlist/lantern");
        page.form("Join the waitlist").with("email", &format!("{slug}@example.com")).submit().await;
        app.confirm_by_mail(&format!("{slug}@example.com")).await;
        app.post(&format!("/waitlist/{slug}"))
            .form(&[("email", "form@example.com")])
            .followed()
            .await
            .is(200);
        app.browser().open(&format!("/waitlist/{slug}/embed")).await.is(200);
        app.join_with(json!({"email": "api@example.com", "product": slug})).await.is(202);
        let product = app
            .get(&format!("/v1/waitlist/admin/products/{slug}"))
            .bearer(&key)
            .await
            .is(200)
            .json();
        assert_eq!([&product["slug"], &product["id"]], ["lantern", "launch"]);
        app.get(&format!("/v1/waitlist/admin/export.csv?product={slug}&format=spreadsheet"))
            .bearer(&key)
            .await
            .has("/waitlist/lantern?ref=");
        app.manage("POST", "/gate")
            .json(json!({"product": slug, "email": "ann@example.com"}))
            .await
            .is(200);
        app.manage("POST", "/products")
            .json(json!({"name": "Other", "slug": slug}))
            .await
            .is(400)
            .has("has had it");
    }
    let status = app.status(&ann).await;
    assert_eq!((&status["product"], &status["referrals"]), (&json!("launch"), &json!(3)));
    assert!(status["shareUrl"].as_str().unwrap().contains("/waitlist/lantern?"));
    assert_eq!(app.patch(json!({"slug": "launch"})).await.is(200).json()["slug"], "launch");
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_friend_who_came_before_a_rename_keeps_their_referrer() {
    let app = TestApp::start().await;
    let ann = app.member("ann@example.com").await;
    let friends = ["launch", "lantern"].map(|slug| (slug, app.browser()));
    for (_, browser) in &friends {
        browser.open(&format!("/waitlist/launch?ref={}", ann.code)).await;
    }
    app.patch(json!({"slug": "lantern"})).await.is(200);
    for (slug, browser) in friends {
        let (page, email) = (format!("/waitlist/{slug}"), format!("{slug}@example.com"));
        browser.open(&page).await.form("Join the waitlist").with("email", &email).submit().await;
        app.confirm_by_mail(&email).await;
    }
    assert_eq!(app.status(&ann).await["referrals"], 2);
}

#[tokio::test]
async fn a_frame_and_the_element_keep_their_ticket_through_a_rename() {
    let app = TestApp::start().await;
    let page = app.browser().open("/waitlist/launch/embed").await;
    let ticket = page.form("Join the waitlist").with("email", "ann@example.com").submit().await;
    // On another site, a frame is sent no other cookie of ours.
    let cookies = ticket.reply.headers.get_all("set-cookie").iter();
    let cookies = cookies.map(|line| cookie::Cookie::parse(line.to_str().unwrap()).unwrap());
    let kept = cookies.filter(|it| it.partitioned() == Some(true) && !it.value().is_empty());
    let kept = only(kept.collect());
    app.patch(json!({"slug": "lantern"})).await.is(200);

    assert!("/waitlist/lantern/embed".starts_with(kept.path().unwrap()));
    let with_cookie = |route| app.get(route).header("cookie", &kept.stripped().to_string());
    with_cookie("/waitlist/lantern/embed").await.has("You are number");
    with_cookie("/waitlist/lantern").await.lacks("You are number");

    app.manage("POST", "/products").json(json!({"name": "Other"})).await.is(201);
    let others = json!({"email": "ann@example.com", "product": "other", "ticket": true});
    let others = Ticket::of(&app.join_with(others).await.json()).token;
    let own = app.ticket("bo@example.com").await.token;
    let element = format!("/waitlist/lantern/embed?layout=element&ticket=&ticket={others}");
    app.browser().open(&element).await.never_says("You are number");
    app.browser().open(&format!("{element}&ticket={own}")).await.says("You are number 2");
}
