//! The sender's records, and whether a joiner's domain takes mail.

use crate::support::*;

#[tokio::test]
async fn check_my_domain_gives_the_record_that_is_missing_or_wrong() {
    let (dns, resend) =
        (NameServer::start(&[]).await, StandIn::start(|_| respond(200, json!({}))).await);
    let app = TestApp::with(&[
        ("DNS_SERVER", &dns.address),
        ("RESEND_API_KEY", "re_key"),
        ("RESEND_BASE_URL", &resend.url),
    ])
    .await;
    let check = async |zone: Zone, query: &str| {
        dns.publish(zone);
        let findings =
            app.read(&format!("/mail-domain{query}")).await["findings"].as_array().unwrap().clone();
        json!(Vec::from_iter(findings[1..].iter().map(|it| [
            &it["verdict"],
            &it["record"]["name"],
            &it["record"]["value"]
        ])))
    };

    let missing = json!([
        ["missing", "send.example.com", "v=spf1 include:amazonses.com ~all"],
        ["missing", "resend._domainkey.example.com", null],
        ["missing", "_dmarc.example.com", "v=DMARC1; p=none"],
    ]);
    assert_eq!(check(&[], "").await, missing);

    let wrong: Zone = &[
        ("send.example.com", "TXT", "v=spf1 ip4:192.0.2.1 -all"),
        ("resend._domainkey.example.com", "TXT", "v=DKIM1; p="),
        ("_dmarc.example.com", "TXT", "v=DMARC1; rua=mailto:a@example.com"),
    ];
    let mended = json!([
        ["wrong", "send.example.com", "v=spf1 ip4:192.0.2.1 include:amazonses.com -all"],
        ["wrong", "resend._domainkey.example.com", null],
        ["wrong", "_dmarc.example.com", "v=DMARC1; p=none"],
    ]);
    assert_eq!(check(wrong, "").await, mended);
    let page = app
        .owner()
        .await
        .open("/admin/mail-domain?check=yes")
        .await
        .says("leaves out your provider");
    assert_eq!(page.value_of("record-2"), mended[0][2]);

    let right: Zone = &[
        ("send.example.com", "TXT", "v=spf1 include:ours.example.com ~all"),
        ("send.example.com", "TXT", "site-verification=1"),
        ("ours.example.com", "TXT", "v=spf1 include:amazonses.com ~all"),
        ("own._domainkey.example.com", "TXT", "v=DKIM1; k=rsa; p=MIGf"),
        ("_dmarc.example.com", "TXT", "v=DMARC1; p=reject"),
    ];
    let good = json!(["good", null, null]);
    assert_eq!(
        check(right, "?selector=own._domainkey.example.com").await,
        json!([good, good, good])
    );

    let broken: Zone = &[
        ("send.example.com", "SERVFAIL", ""),
        ("resend._domainkey.example.com", "SILENCE", ""),
        ("_dmarc.example.com", "SERVFAIL", ""),
    ];
    let unknown = json!(["unknown", null, null]);
    assert_eq!(check(broken, "").await, json!([unknown, unknown, unknown]));
}

#[tokio::test]
async fn a_domain_that_takes_no_mail_gets_none_and_any_doubt_lets_the_mail_through() {
    let dns = NameServer::start(&[
        ("example.com", "MX", "mx.example.com"),
        ("plain.example", "A", ""),
        ("closed.example", "MX", ""),
        ("parked.example", "TXT", "for sale"),
        ("broken.example", "SERVFAIL", ""),
        ("silent.example", "SILENCE", ""),
    ])
    .await;
    let app = TestApp::with(&[("DNS_SERVER", &dns.address)]).await;
    app.pending("early@gone.example").await;
    app.manage("PATCH", "/mail-settings").json(json!({"checkDomains": true})).await.is(200);

    let domains = ["broken", "closed", "gone", "parked", "plain", "silent"];
    app.join_all(&domains.map(|domain| format!("ann@{domain}.example"))).await;
    assert!(dns.asked().is_empty(), "a join looks nothing up");
    assert_eq!(
        recipients(&app.deliver().await),
        ["ann@broken.example", "ann@plain.example", "ann@silent.example"]
    );
    assert_eq!(app.rows_in("suppressions").await, 0);
    app.owner().await.open("/admin/outbox?state=failed").await.says("its domain takes no mail");

    let asked = dns.asked().len();
    app.join_all(&domains.map(|domain| format!("bob@{domain}.example"))).await;
    assert_eq!((app.deliver().await.len(), dns.asked().len()), (3, asked));

    // As on a network whose resolver knows no outside names.
    dns.publish(&[]);
    app.pending("cy@elsewhere.example").await;
}
