//! A product with one of everything that a console route can name by its ID.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat};

use crate::support::*;

/// What is put in a sample's texts, so that they are recognised wherever they show.
pub struct Markers {
    pub slug: &'static str,
    /// In its name, and in all that its owner wrote.
    pub words: &'static str,
    /// In its people's addresses, answers and notes.
    pub people: &'static str,
}

/// For each segment that comes before an ID in a route, the tables that hold such IDs.
const TABLES: &[(&str, &[&str])] = &[
    ("all", &["bulk_changes"]),
    ("broadcasts", &["broadcasts"]),
    ("codes", &["codes"]),
    ("contests", &["contests"]),
    ("entries", &["entries"]),
    ("filters", &["saved_filters"]),
    ("import", &["imports", "import_runs"]),
    ("pictures", &["pictures"]),
    ("sequence", &["sequence_steps"]),
    ("waves", &["waves"]),
];

pub struct Sample {
    /// Each ID, after the segment that comes before it in a route.
    ids: Vec<(&'static str, String)>,
}

impl Sample {
    pub async fn new(app: &TestApp, owner: &Browser, markers: &Markers) -> Self {
        fill(app, owner, markers).await;
        let slug = markers.slug;
        let mut ids = Vec::new();
        for (kind, tables) in TABLES {
            for table in *tables {
                let found = format!("SELECT id FROM {table} WHERE product = '{slug}' ORDER BY id");
                let found = app.texts(&found).await;
                assert!(!found.is_empty(), "`fill` puts nothing in {table}");
                ids.extend(found.into_iter().map(|id| (*kind, id)));
            }
        }
        let reward = app.read(&format!("/products/{slug}")).await["rewards"][0]["id"].take();
        ids.push(("rewards", reward.as_str().unwrap().into()));
        Self { ids }
    }

    pub fn ids(&self, kind: &str) -> Vec<&str> {
        self.ids.iter().filter(|(of, _)| *of == kind).map(|(_, id)| id.as_str()).collect()
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        self.ids.iter().any(|(_, id)| text.contains(id))
    }

    pub fn has_id(&self, text: &str) -> bool {
        self.ids.iter().any(|(_, id)| text == id)
    }

    /// Writes out `text` with each ID that fits a placeholder such as `{entries}`.
    pub fn fill_in(&self, text: &str) -> Vec<String> {
        let filled = self.ids.iter().map(|(kind, id)| text.replace(&format!("{{{kind}}}"), id));
        let filled = filled.filter(|it| it != text).flat_map(|it| self.fill_in(&it));
        let mut filled = Vec::from_iter(filled);
        filled.sort();
        filled.dedup();
        if filled.is_empty() { vec![text.into()] } else { filled }
    }

    /// Puts this sample's IDs in place of those of `other`, which was filled alike.
    pub fn in_place_of(&self, other: &Self, text: &str) -> String {
        let pairs = other.ids.iter().zip(&self.ids);
        pairs.fold(text.into(), |text, ((_, old), (_, new))| text.replace(old, new))
    }

    /// The paths that a route has below the product `slug`, with each of this sample's IDs that fits.
    pub fn paths(&self, pattern: &str, slug: &str) -> Vec<String> {
        let mut paths = vec![pattern.replace("{slug}", slug)];
        let segments = Vec::from_iter(pattern.split('/'));
        for pair in segments.windows(2) {
            let (kind, parameter) = (pair[0], pair[1]);
            if !parameter.starts_with('{') || parameter == "{slug}" {
                continue;
            }
            let ids = self.ids(kind);
            assert!(!ids.is_empty(), "give `fill` and `TABLES` what {pattern} names");
            let with_ids = |path: &String| {
                Vec::from_iter(ids.iter().map(|id| path.replacen(parameter, id, 1)))
            };
            paths = paths.iter().flat_map(with_ids).collect();
        }
        paths
    }
}

async fn fill(app: &TestApp, owner: &Browser, &Markers { slug, words, people }: &Markers) {
    let manage = async |method: &str, route: &str, body: Value| {
        let reply = app.manage(method, &format!("/products/{slug}{route}")).json(body).await;
        assert!(reply.status < 300, "{route}: {}", reply.body);
        reply
    };
    let settings = json!({
        "name": words, "guestPasses": 1, "leaderboard": true,
        "rewards": [{"referrals": 1, "title": words}],
        "questions": [{"key": "why", "label": words, "kind": "short_text"}],
    });
    manage("PATCH", "", settings).await;
    manage("POST", "/rewards/1/coupons", json!({"codes": [words]})).await;
    let end = (app.clock.now() + days(9)).to_string();
    let contest = json!({"title": words, "rules": words, "endsAt": end, "topPrizes": [words]});
    manage("POST", "/contests", contest).await;

    let address = |name: &str| format!("{people}-{name}@example.com");
    let join = |name: &str, code: &str| {
        json!({
            "product": slug, "email": address(name), "ref": code,
            "answers": {"why": people}, "source": {"utm_source": words},
        })
    };
    let first = app.member_with(join("invited", "")).await;
    let second = app.member_with(join("waiting", &first.code)).await;
    app.member_with(join("friend", &second.code)).await;
    app.join_with(join("pending", "")).await.is(202);
    manage("POST", "/waves", json!({"size": 1})).await;

    let note =
        json!({"ids": [app.entry_id(&second.email).await], "action": "note", "note": people});
    manage("POST", "/entries/changes", note).await;
    manage("POST", "/entries/changes", json!({"filter": {}, "action": "tag", "tag": words})).await;
    manage("POST", "/filters", json!({"name": words, "filter": {"search": people}})).await;
    manage("POST", "/codes", json!({"code": words, "uses": 5})).await;
    let step = json!({"after": "confirmed", "delay": "9d", "subject": words, "markdown": words});
    manage("POST", "/sequence", step).await;
    for (name, value) in [("draft", json!(true)), ("draft", json!(false)), ("sendAt", json!(end))] {
        manage("POST", "/broadcasts", json!({"subject": words, "markdown": words, name: value}))
            .await;
    }

    // A picture's ID comes from its content, so the two samples have pictures of different widths.
    let mut picture = Cursor::new(Vec::new());
    DynamicImage::new_rgb8(slug.len() as u32, 1).write_to(&mut picture, ImageFormat::Png).unwrap();
    let upload = app.manage("POST", &format!("/products/{slug}/pictures"));
    upload.body("image/png", picture.into_inner()).await.is(201);

    // An import cannot be undone once its people have had mail.
    app.settle().await;
    let preview = async |name: &str| {
        let file = format!("email\n{}\n{people} is refused\n", address(name));
        let upload = owner.post(&format!("/admin/products/{slug}/import"));
        let reply = upload.multipart(&[], &[("file", file.as_bytes())]).await;
        owner.open(reply.location()).await
    };
    let mut forms = preview("imported").await.forms().into_iter();
    forms.find(|form| form.button.starts_with("Import")).unwrap().submit().await.is(200);
    while actions::import::step(&app.node).await.unwrap() {}
    preview("uploaded").await;
}
