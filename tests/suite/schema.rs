//! Each table is covered by erasure, by deleting a product and by a person's download, or is left
//! out of them on purpose. A new table fails here until it is given a line.

use actions::products;

use crate::support::*;

const ZELDA: &str = "zelda@hyrule.example";

#[derive(Clone, Copy)]
enum Erasure {
    /// Its rows go, or no longer name the entry.
    Deletes,
    /// Rows stay under the entry's ID, and say nothing of who it was.
    KeepsTheId,
    /// No row names an entry.
    Passes,
}

#[derive(Clone, Copy, PartialEq)]
enum Deletion {
    Empties,
    /// It belongs to the server, and not to one product.
    Passes,
}

#[derive(Clone, Copy)]
enum Download {
    As(&'static str),
    /// It has the entry's ID, and nothing about the person that the entry has not.
    Repeats,
    /// With the reason.
    Omits(&'static str),
}

const NOBODYS: Download = Download::Omits("no row is about one person");
const HASHED: Download = Download::Omits("it holds only keyed hashes that prevent abuse");

#[rustfmt::skip]
const TABLES: &[(&str, Erasure, Deletion, Download)] = &[
    ("admin_products", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("admins", Erasure::Passes, Deletion::Passes, NOBODYS),
    ("alerts", Erasure::Passes, Deletion::Passes, NOBODYS),
    ("aliases", Erasure::Deletes, Deletion::Empties, Download::As("earlierReferralCodes")),
    ("allowance_uses", Erasure::Passes, Deletion::Passes, HASHED),
    ("api_keys", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("audit_log", Erasure::KeepsTheId, Deletion::Passes, Download::As("history")),
    ("blocked_domains", Erasure::Passes, Deletion::Passes, NOBODYS),
    ("broadcasts", Erasure::KeepsTheId, Deletion::Empties, Download::Repeats),
    ("bulk_changes", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("code_claims", Erasure::Deletes, Deletion::Empties, Download::As("access/codesBrought")),
    ("code_uses", Erasure::KeepsTheId, Deletion::Empties, Download::As("access/cameInWith")),
    ("codes", Erasure::KeepsTheId, Deletion::Empties, Download::As("access/passes")),
    ("consents", Erasure::Passes, Deletion::Passes, Download::As("agreedTo")),
    ("contest_credits", Erasure::Deletes, Deletion::Empties, Download::Repeats),
    ("contest_lists", Erasure::Passes, Deletion::Empties, Download::Omits("it holds only codes")),
    ("contests", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("corrected_addresses", Erasure::Passes, Deletion::Empties, HASHED),
    ("counted_entries", Erasure::KeepsTheId, Deletion::Empties, Download::Repeats),
    ("coupons", Erasure::KeepsTheId, Deletion::Empties, Download::As("coupons")),
    ("credits", Erasure::KeepsTheId, Deletion::Empties, Download::As("friends")),
    ("digests", Erasure::Passes, Deletion::Passes, NOBODYS),
    ("entrants", Erasure::Deletes, Deletion::Empties, Download::As("contests")),
    ("entries", Erasure::KeepsTheId, Deletion::Empties, Download::As("answers")),
    ("entry_changes", Erasure::KeepsTheId, Deletion::Empties, Download::Repeats),
    ("entry_counts", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("figures", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("funnel", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("funnel_sources", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("gate_admissions", Erasure::Passes, Deletion::Empties, Download::As("access/allowedAtGate")),
    ("gate_entries", Erasure::Deletes, Deletion::Empties, Download::As("access/allowedAtGate")),
    ("grants", Erasure::Deletes, Deletion::Empties, Download::As("rewards")),
    ("import_chunks", Erasure::Passes, Deletion::Empties, Download::Omits("an upload is soon deleted")),
    ("import_journal", Erasure::Passes, Deletion::Empties, Download::Omits("it holds only IDs and hashes, for a month")),
    ("import_runs", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("imports", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("invites", Erasure::Deletes, Deletion::Empties, Download::As("invite")),
    ("keyed_calls", Erasure::Passes, Deletion::Passes, HASHED),
    ("labels", Erasure::Deletes, Deletion::Empties, Download::As("tags")),
    ("last_call_progress", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("last_calls", Erasure::Passes, Deletion::Empties, HASHED),
    ("logos", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("mail_providers", Erasure::Passes, Deletion::Passes, NOBODYS),
    ("mail_state", Erasure::Passes, Deletion::Passes, NOBODYS),
    ("newly_suppressed", Erasure::Deletes, Deletion::Empties, Download::Repeats),
    ("nodes", Erasure::Passes, Deletion::Passes, NOBODYS),
    ("notes", Erasure::Deletes, Deletion::Empties, Download::As("notes")),
    ("opt_outs", Erasure::Passes, Deletion::Empties, HASHED),
    ("outbox", Erasure::Deletes, Deletion::Empties, Download::As("mails")),
    ("pages", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("pictures", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("product_slugs", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("products", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("rank_buckets", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("recovery_codes", Erasure::Passes, Deletion::Passes, NOBODYS),
    ("saved_filters", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("seen_reports", Erasure::Passes, Deletion::Passes, HASHED),
    ("sequence_steps", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("sessions", Erasure::Passes, Deletion::Passes, NOBODYS),
    ("settings", Erasure::Passes, Deletion::Passes, NOBODYS),
    ("sign_in_attempts", Erasure::Passes, Deletion::Passes, Download::Omits("only their browser can decrypt it")),
    ("sign_in_providers", Erasure::Passes, Deletion::Passes, NOBODYS),
    ("spent_captchas", Erasure::Passes, Deletion::Passes, NOBODYS),
    ("spent_mailboxes", Erasure::Passes, Deletion::Empties, HASHED),
    ("step_people", Erasure::Deletes, Deletion::Empties, Download::As("sequence")),
    ("suppressions", Erasure::Passes, Deletion::Passes, Download::As("suppressed")),
    ("tallies", Erasure::Passes, Deletion::Passes, NOBODYS),
    ("throwaway_domains", Erasure::Passes, Deletion::Passes, NOBODYS),
    ("ticket_friends", Erasure::Passes, Deletion::Empties, HASHED),
    ("tickets", Erasure::Deletes, Deletion::Empties, Download::As("tickets")),
    ("tie_buckets", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("transports", Erasure::Passes, Deletion::Passes, NOBODYS),
    ("waves", Erasure::Passes, Deletion::Empties, NOBODYS),
    ("webhook_deliveries", Erasure::KeepsTheId, Deletion::Passes, Download::Repeats),
    ("webhook_endpoints", Erasure::Passes, Deletion::Empties, NOBODYS),
];

pub fn tables_of_a_product() -> Vec<&'static str> {
    let own = TABLES.iter().filter(|(_, _, deletion, _)| *deletion == Deletion::Empties);
    own.map(|(table, ..)| *table).collect()
}

/// A product with something in each of its tables. Gives Zelda's ID and the link to her data.
pub async fn fill(app: &TestApp) -> (String, String) {
    let owner = app.owner().await;
    app.patch(json!({"rewards": [{"referrals": 1, "title": "Tea"}]})).await.is(200);
    app.manage("PUT", "/products/launch/logo").body("image/png", PNG).await.is(200);
    let step = json!({"after": "confirmed", "delay": "9d", "subject": "Hi", "markdown": "Hi.", "filter": {"search": ZELDA}});
    let contest = json!({"title": "Win", "rules": "None.", "endsAt": (app.clock.now() + MINUTE).to_string(), "topPrizes": ["Gold"]});
    app.manage("POST", "/products/launch/sequence").json(step).await.is(201);
    let saved = json!({"name": "One person", "filter": {"search": ZELDA}});
    app.manage("POST", "/products/launch/filters").json(saved).await.is(201);
    app.manage("POST", "/products/launch/rewards/1/coupons")
        .json(json!({"codes": ["TEA-1", "TEA-2"]}))
        .await
        .is(200);
    let contest =
        app.manage("POST", "/products/launch/contests").json(contest).await.is(201).json();
    app.manage("POST", "/products/launch/pictures").body("image/png", PNG).await.is(201);
    app.manage("PUT", "/products/launch/page").json(json!({})).await.is(200);

    let endpoint = json!({"url": "https://example.com/", "product": "launch"});
    app.manage("POST", "/webhooks").json(endpoint).await.is(201);
    let key = [("name", "App"), ("scope", "read"), ("product", "launch")];
    owner.post("/admin/api-keys").form(&key).await;
    crate::team::client(app, &owner, "client@example.com", "viewer", &["launch"]).await;
    let upload = owner.post("/admin/products/launch/import");
    upload.multipart(&[], &[("file", b"email\nnew@example.com\n")]).await.is(303);

    let zelda = app.member_with(json!({"email": ZELDA, "answers": {"name": "Zelda"}, "source": {"utm_source": "zelda-blog"}})).await;
    let id = app.entry_id(ZELDA).await;
    app.friend_of(&app.friend_of(&zelda, "link@example.com").await, "navi@example.com").await;
    let command = format!("/products/launch/contests/{}/command", contest["id"].as_str().unwrap());
    app.clock.advance(MINUTE);
    let out = json!({"order": "disqualify", "entry": id, "reason": "Zelda works here"});
    app.accept_flags().await;
    for order in [out, json!({"order": "publish"})] {
        app.manage("POST", &command).json(order).await.is(200);
    }

    app.join_with(json!({"email": "reader@example.com", "source": {"utm_source": "blog"}})).await;
    app.erase(&app.member("gone@example.com").await).await;
    app.ticket_through(&app.ticket(ZELDA).await, "fan@example.com").await;
    app.change_all(json!({"search": ZELDA}), json!({"action": "untag", "tag": "zelda-foes"})).await;
    let count = json!({"filter": {}, "action": "resend", "dryRun": true});
    app.manage("POST", "/products/launch/entries/changes").json(count).await.is(200);
    for (action, text) in [("tag", "zelda-fans"), ("note", "Zelda wrote in")] {
        let change = json!({"ids": [id], "action": action, action: text});
        app.manage("POST", "/products/launch/entries/changes").json(change).await.is(200);
    }
    app.execute(&format!(
        "INSERT INTO aliases (product, code, entry_id) VALUES ('launch', 'zelda', '{id}')"
    ))
    .await;

    app.patch(json!({"guestPasses": 2, "slug": "later"})).await.is(200);
    crate::import::import(app, "email\ntpyo@example.com").await;
    let typo = format!("/entries/{}", app.entry_id("tpyo@example.com").await);
    app.execute("INSERT INTO tie_buckets VALUES ('launch', 1, 9000, 0, 1)").await;
    app.manage("PATCH", &typo).json(json!({"email": "typo@example.com"})).await.is(200);
    app.manage("POST", "/products/launch/codes")
        .json(json!({"code": "PRESS", "uses": 1}))
        .await
        .is(201);
    app.manage("POST", "/gate").json(json!({"email": ZELDA, "code": "PRESS"})).await.is(200);
    let pass = app.read(&format!("/entries/{id}")).await["passes"][0]["code"].take();
    app.manage("POST", "/gate")
        .json(json!({"email": "guest@example.com", "code": pass}))
        .await
        .is(200);
    app.execute("INSERT INTO gate_admissions VALUES ('launch', 'a hash', 'invite', 1)").await;
    app.member("waiting@example.com").await;
    app.execute(&format!("INSERT INTO code_claims VALUES ('{id}', '{id}', 1, 'used')")).await;
    app.patch(json!({"keepUnconfirmed": true})).await.is(200);
    app.wave(1).await;
    app.execute("INSERT INTO last_calls VALUES ('launch', 'a hash')").await;
    app.settle().await;
    let link = app.data_link(&zelda).await;
    app.relay.when(|step| step == Step::Recipient(ZELDA), Act::Refuse("550 5.1.1 no zelda here"));
    let draft = json!({"subject": "Hi", "markdown": "Soon.", "filter": {"search": ZELDA}});
    app.broadcast(draft).await;
    app.settle().await;
    app.execute(&format!("INSERT INTO newly_suppressed VALUES ('{id}')")).await;
    (id, link)
}

async fn mentions(app: &TestApp, table: &str, text: &str) -> bool {
    app.rows_of(table).await.iter().any(|row| row.to_lowercase().contains(&text.to_lowercase()))
}

#[tokio::test]
async fn every_table_has_a_line() {
    let listed: Vec<_> = TABLES.iter().map(|(table, ..)| *table).collect();
    assert_eq!(TestApp::start().await.tables().await, listed);
}

#[tokio::test]
async fn a_download_has_what_each_table_holds_of_the_person() {
    let app = TestApp::start().await;
    let (id, link) = fill(&app).await;
    let data = app.get(&format!("{link}/download")).await.is(200).json();
    for &(table, .., download) in TABLES {
        match download {
            Download::As(part) => {
                let part = data.pointer(&format!("/{part}")).unwrap();
                assert!(![Value::Null, json!([])].contains(part), "{table}")
            }
            Download::Repeats => {}
            Download::Omits(why) => assert!(!mentions(&app, table, &id).await, "{table}: {why}"),
        }
    }
    assert_eq!(
        (&data["tags"][1], &data["notes"][0]["text"]),
        (&json!("zelda-fans"), &json!("Zelda wrote in"))
    );
}

#[tokio::test]
async fn erasure_leaves_the_id_only_where_it_is_meant_to_and_the_name_nowhere() {
    let app = TestApp::start().await;
    let (id, link) = fill(&app).await;
    for &(table, erasure, ..) in TABLES {
        assert_eq!(
            mentions(&app, table, &id).await,
            !matches!(erasure, Erasure::Passes),
            "{table}"
        );
    }
    app.post(&format!("{link}/erase")).followed().await.is(200);
    for &(table, erasure, ..) in TABLES {
        assert_eq!(
            mentions(&app, table, &id).await,
            matches!(erasure, Erasure::KeepsTheId),
            "{table}"
        );
        assert!(!mentions(&app, table, "zelda").await, "{table}");
    }
}

#[tokio::test]
async fn deleting_a_product_empties_each_of_its_tables() {
    let app = TestApp::start().await;
    fill(&app).await;
    for table in tables_of_a_product() {
        assert_ne!(app.rows_in(table).await, 0, "`fill` puts nothing in {table}");
    }
    app.manage("DELETE", "/products/launch").await.is(204);
    while products::removal_step(&app.node).await.unwrap() {}
    for table in tables_of_a_product() {
        assert_eq!(app.rows_in(table).await, 0, "{table}");
    }
    assert!(!app.everything_stored().await.contains("zelda"));
}
