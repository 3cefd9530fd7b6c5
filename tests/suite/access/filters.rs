//! Finding applicants by their answers, referrals and dates.

use super::*;

/// Ann has two friends and Bob one. They join a day apart, from 2027-01-01 on.
async fn start() -> TestApp {
    let app = TestApp::at(1_798_761_600_000, &[]).await;
    let questions = json!([
        {"key": "role", "label": "Role", "kind": "one_choice", "choices": ["CTO", "Dev", "Fan"]},
        {"key": "team", "label": "Team", "kind": "one_choice", "choices": ["Big", "Small"]},
        {"key": "why", "label": "Why?", "kind": "long_text"},
    ]);
    app.patch(json!({"questions": questions})).await.is(200);
    let mut members = Vec::<Member>::new();
    for (email, role, team, why, referrer) in [
        (BOB, "Dev", "Big", "Über 100% \"sure\"", None),
        (ANN, "CTO", "Small", "A role model", None),
        (CY, "Fan", "Big", "Music", Some(0)),
        ("di@labs.test.example", "Dev", "Small", "", Some(1)),
        ("ed@test.example", "CTO", "Big", "", Some(1)),
    ] {
        let code = referrer.map(|index: usize| members[index].code.clone());
        members.push(app.member_with(json!({"email": email, "ref": code, "answers": {"role": role, "team": team, "why": why}})).await);
        app.clock.advance(DAY);
    }
    app
}

fn names(entries: &[Value]) -> String {
    Vec::from_iter(
        entries.iter().map(|entry| entry["email"].as_str().unwrap().split('@').next().unwrap()),
    )
    .join(" ")
}

#[tokio::test]
async fn each_part_of_a_filter_finds_the_same_people_in_a_short_list_and_a_long_one() {
    let app = start().await;
    for sample_people in [0, 5100] {
        app.clock.advance(days(40));
        let newcomers =
            Vec::from_iter((0..sample_people).map(|number| format!("{number}@crowd.example")));
        for batch in newcomers.chunks(500) {
            app.join_all(batch).await;
        }
        for (query, expected) in [
            ("anyAnswer=role=CTO&anyAnswer=role=Dev", "bob ann di ed"),
            ("anyAnswer=role=CTO&anyAnswer=role=Dev&anyAnswer=team=Big", "bob ed"),
            ("answer=role=CTO&answer=role=Dev", ""),
            ("answerText=MUSIC", "cy"),
            ("answerText=%C3%BCber", "bob"),
            ("answerText=0%25+%22s", "bob"),
            ("answerText=role", "ann"),
            ("search=music", ""),
            ("domain=test.example", "di ed"),
            ("minReferrals=1", "bob ann"),
            ("minReferrals=1&maxReferrals=1&sort=rank", "bob"),
            ("since=2027-01-02&until=2027-01-03", "ann cy"),
            ("since=2027-01-02&until=2027-01-04&sort=referrals", "ann cy di"),
            ("status=confirmed&sort=referrals", "ann bob cy di ed"),
        ] {
            assert_eq!(names(&app.listed(query).await), expected, "{query}");
        }
    }
}

#[tokio::test]
async fn pages_by_referrals_miss_nobody() {
    let app = TestApp::start().await;
    app.fill(300).await;
    let (mut paged, mut cursor) = (Vec::new(), json!(""));
    while let Some(after) = cursor.as_str() {
        let mut page = app
            .read(&format!("/products/launch/entries?sort=referrals&limit=7&cursor={after}"))
            .await;
        paged.extend(page["entries"].as_array().unwrap().clone());
        cursor = page["nextCursor"].take();
    }
    let mut all = app.listed("").await;
    all.sort_by_key(|entry| {
        entry["referrals"]
            .as_i64()
            .filter(|count| *count > 0)
            .map_or((0, 0), |count| (-count, entry["position"].as_i64().unwrap()))
    });
    assert_eq!(names(&paged), names(&all));
}

#[tokio::test]
async fn the_list_shows_the_picked_answers_and_reads_days_in_the_owners_zone() {
    let app = start().await;
    let owner = app.owner().await;
    let list = owner.open(&format!("{PRODUCT}/entries?minReferrals=2")).await;
    assert_eq!(list.all("td.answer"), ["CTO", "Small"]);
    assert_eq!(
        list.form("Save columns").with("column", "why").submit().await.all("td.answer"),
        ["A role model"]
    );

    owner
        .open("/admin/time-zone")
        .await
        .form("Save time zone")
        .with("zone", "America/New_York")
        .submit()
        .await;
    let day =
        owner.open(&format!("{PRODUCT}/entries?first_day=2027-01-01&last_day=2027-01-01")).await;
    assert_eq!(
        (day.all("td .who a"), day.value_of("last_day")),
        (vec![ANN.into()], "2027-01-01".into())
    );
}
