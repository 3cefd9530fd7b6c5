//! What the domain of an address tells: a likely typo, and where its mail is read.

use crate::support::*;

async fn suggestion(app: &TestApp, domain: &str) -> Value {
    app.get(&format!("/v1/waitlist/suggestion?domain={domain}")).await.json()["domain"].take()
}

#[tokio::test]
async fn slips_in_the_large_providers_of_many_countries_are_caught() {
    let app = TestApp::start().await;
    for (meant, slips) in [
        ("gmail.com", "gmial.com gmai.com gnail.com gmail.co gmail.c gmial.con gmail.com.br"),
        ("hotmail.com", "hotmial.com hotmail.co hotmail.cm"),
        ("hotmail.com.br", "hotmail.com.b hotmail.con.br hotmal.com.br"),
        ("yahoo.co.jp", "yahoo.co.jo yaho.co.jp yahoo.cojp"),
        ("uol.com.br", "uol.com.b uol.co.br"),
        ("docomo.ne.jp", "docomo.nejp docmoo.ne.jp"),
        ("t-online.de", "tonline.de t-onlien.de"),
        ("web.de", "web.d web.dee"),
        ("orange.fr", "oragne.fr orange.frr"),
        ("qq.com", "qq.co qq.con"),
        ("163.com", "163.cm"),
        ("naver.com", "navre.com naverr.com naver.co"),
        ("hanmail.net", "hanmial.net hanmail.ne"),
        ("rediffmail.com", "redifmail.com"),
        ("yandex.ru", "yandx.ru yandex.r"),
        ("interia.pl", "inteira.pl"),
        ("libero.it", "libreo.it libero.itt"),
        ("example.com", "example.con"),
    ] {
        for slip in slips.split(' ') {
            assert_eq!(suggestion(&app, slip).await, meant, "{slip}");
        }
    }
}

#[tokio::test]
async fn a_real_domain_that_looks_like_a_provider_gets_no_hint() {
    let app = TestApp::start().await;
    let real = "gmail.com mail.com email.com ymail.com foxmail.com grail.com cloud.com pcloud.com \
        wahoo.com hotmail.be hotmail.cz hotmail.com.ar hotmail.co.in yahoo.ca yahoo.co.id \
        yahoo.com.tr outlook.com.au love.com life.com web.dev web.be mai.ru mail.ro mail.de \
        libera.it grange.fr orange.es terra.com.ar bol.com.br sol.com.br op.pl e-online.de \
        qa.com never.com photon.me proton.ch yandex.kz gmail.example.com example.co";
    for domain in real.split(' ') {
        assert_eq!(suggestion(&app, domain).await, Value::Null, "{domain}");
    }
}

#[tokio::test]
async fn the_ticket_opens_the_readers_account_on_a_search_for_our_sender() {
    let app = TestApp::with(&[("MAIL_FROM", "Us <hello+list@example.com>")]).await;
    for (email, link) in [
        (
            "Ann.Lee+news@gmail.com",
            "https://mail.google.com/mail/u/0/?authuser=ann.lee%40gmail.com\
             #search/from%3Ahello%2Blist%40example.com+in%3Aanywhere",
        ),
        ("ann@hotmail.com.br", "https://outlook.live.com/mail/?login_hint=ann%40hotmail.com.br"),
        ("ann@pm.me", "https://mail.proton.me/u/0/all-mail#from=hello%2Blist%40example.com"),
        ("ann@icloud.com", "https://www.icloud.com/mail"),
    ] {
        let ticket = app.post("/waitlist/launch").form(&[("email", email)]).await.is(200);
        assert!(ticket.attributes("href").iter().any(|href| href == link), "{}", ticket.body);
    }
}

#[tokio::test]
async fn without_scripts_the_first_press_is_held_and_either_choice_joins() {
    let app = TestApp::start().await;
    for (typed, choice, joined) in [
        ("joao@gmial.com", "Did you mean gmail.com?", "joao@gmail.com"),
        ("ana@gmial.com", "No, keep what I typed", "ana@gmial.com"),
    ] {
        let page = app.browser().open("/waitlist/launch").await;
        assert!(
            page.reply.body.contains(r#"<noscript><input type="hidden" name="ask-about-typo""#)
        );
        let form = page.form("Join the waitlist").with("ask-about-typo", "yes");
        let held = form.with("email", typed).submit().await.is(200);
        assert!(app.deliver().await.is_empty());
        held.press(choice).await.says("You are number");
        assert_eq!(recipients(&app.deliver().await), [joined]);
    }
}
