//! The audit log's page.

use app::{Actor, UnitOfWork};

use super::*;

/// The numbers of the deeds on a page, in its order.
fn numbers(page: &Reply) -> Vec<usize> {
    let deeds = page.body.split(">Deed ").skip(1);
    deeds.map(|rest| rest.split('<').next().unwrap().parse().unwrap()).collect()
}

#[tokio::test]
async fn paging_shows_each_record_once_while_new_ones_arrive() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    owner.get("/admin/audit").await.is(200).has("Nothing is recorded yet");
    let record = async |number: usize| {
        Actor::command_line().did_only(&app.node, None, format!("Deed {number}")).await.unwrap();
    };
    for number in 0..100 {
        record(number).await;
    }

    let first = owner.get("/admin/audit").await;
    record(100).await;
    let links = first.attributes("href").into_iter();
    let older = only(links.filter(|link| link.starts_with("?cursor=")).collect());
    let second = owner.get(&format!("/admin/audit{older}")).await.lacks(">Older<");
    assert_eq!([numbers(&first), numbers(&second)].concat(), Vec::from_iter((0..100).rev()));
    assert_eq!(numbers(&owner.get("/admin/audit?cursor=nonsense").await)[0], 100);
}

#[tokio::test]
async fn a_record_links_to_its_entry_and_shows_its_words_as_text() {
    let app = TestApp::start().await;
    app.member("ann@example.com").await;
    let id = app.entry_id("ann@example.com").await.parse().unwrap();
    let mut work = UnitOfWork::on_entries(&app.node, &[id]).await.unwrap();
    work.record(&Actor::named("<i>a key</i>"), id, "Tagged <b>vip</b>");
    work.commit().await.unwrap();

    (app.owner().await.get("/admin/audit").await)
        .has(&format!("href=\"/admin/products/launch/entries/{id}\""))
        .has("vip")
        .lacks("<b>")
        .lacks("<i>")
        .lacks("ann@example.com");
}
