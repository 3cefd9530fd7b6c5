//! Many people who arrive by one address all get in, and junk does not.

mod mail;
mod proxies;
mod relay;
mod stock;

use std::collections::HashMap;

use data_encoding::BASE64;
use futures_util::{StreamExt, stream};

use crate::support::*;

const CROWD: usize = 300;
const VENUE: &str = "203.0.113.7";
const DASHBOARD: &str = "/admin/products/launch";

/// The defaults of a public server, but for a captcha that takes one guess at its base cost.
pub const PUBLIC: Settings = &[
    ("WAITLIST_BASE_URL", "https://list.example"),
    ("CAPTCHA", ""),
    ("CAPTCHA_DIFFICULTY", "1"),
    ("RATE_LIMIT_READ", ""),
    ("RATE_LIMIT_WRITE", ""),
];

async fn public_server(overrides: Settings<'_>) -> TestApp {
    TestApp::with(&[PUBLIC, overrides].concat()).await
}

/// Someone's way to the server: the peer that it sees, and the headers that proxies add.
pub struct Visitor<'a> {
    app: &'a TestApp,
    peer: String,
    headers: Vec<(&'static str, String)>,
}

impl<'a> Visitor<'a> {
    pub fn at(app: &'a TestApp, peer: &str) -> Self {
        Self { app, peer: peer.into(), headers: Vec::new() }
    }

    fn with(mut self, header: &'static str, value: &str) -> Self {
        self.headers.push((header, value.into()));
        self
    }

    async fn send(&self, method: &str, target: &str, body: Option<Value>) -> Reply {
        let mut call = self.app.browser().call(method, target).peer(&self.peer);
        for (name, value) in &self.headers {
            call = call.header(name, value);
        }
        match body {
            Some(body) => call.json(body).await,
            None => call.await,
        }
    }

    async fn get(&self, target: &str) -> Reply {
        self.send("GET", target, None).await
    }

    /// A captcha token, and how many guesses it took.
    async fn solve(&self) -> (String, u32) {
        let challenge = self.get("/v1/waitlist/challenge").await.is(200).json();
        let parsed = serde_json::from_value(challenge.clone()).unwrap();
        let solution = altcha::solve_challenge(altcha::SolveChallengeOptions::new(&parsed));
        let solution = solution.unwrap().unwrap();
        let guesses = solution.counter + 1;
        let payload = json!({"challenge": challenge, "solution": solution});
        (BASE64.encode(payload.to_string().as_bytes()), guesses)
    }

    async fn join_with(&self, email: &str, token: &str) -> Reply {
        let body =
            json!({"email": email, "product": "launch", "ticket": true, "captchaToken": token});
        self.send("POST", "/v1/waitlist", Some(body)).await
    }

    pub async fn join(&self, email: &str) -> Reply {
        self.join_with(email, &self.solve().await.0).await
    }

    /// Joins so many addresses at once, which all must be taken.
    pub async fn join_many(&self, name: &str, count: usize) -> Vec<Ticket> {
        let join = async |number| self.join(&format!("{name}{number}@example.com")).await;
        let replies = fifty_at_a_time((0..count).map(join)).await;
        replies.into_iter().map(|reply| Ticket::of(&reply.is(202).json())).collect()
    }

    async fn type_code(&self, ticket: &Ticket, code: &str) -> Reply {
        let body = json!({"token": ticket.token, "code": code});
        self.send("POST", "/v1/waitlist/ticket/confirm", Some(body)).await
    }
}

/// Delivers, and gives each address's mail.
async fn letters(app: &TestApp) -> HashMap<String, Letter> {
    app.deliver().await.into_iter().map(|letter| (letter.to.clone(), letter)).collect()
}

fn code_in(letter: &Letter) -> String {
    letter.subject().chars().filter(char::is_ascii_digit).take(6).collect()
}

/// A different address for each number.
fn network(number: usize) -> String {
    format!("198.18.{}.{}", number / 250, number % 250)
}

/// Within one minute, all of a crowd join with the reads that a browser makes, before anyone
/// confirms. Then half press the link and half type the code, all at once.
async fn all_join_and_confirm<'a>(app: &'a TestApp, visitor: impl Fn(usize) -> Visitor<'a>) {
    let emails = addresses(CROWD);
    let join = async |number: usize| {
        let visitor = visitor(number);
        visitor.get("/waitlist/launch/embed").await.is(200);
        visitor.get("/v1/waitlist/suggestion?domain=example.com").await.is(200);
        let (token, guesses) = visitor.solve().await;
        assert_eq!(guesses, 1, "the captcha is at its base cost");
        let ticket = Ticket::of(&visitor.join_with(&emails[number], &token).await.is(202).json());
        visitor.get(&format!("/v1/waitlist/ticket?token={}", ticket.token)).await.is(200);
        ticket
    };
    let mut tickets = Vec::new();
    for first in (0..CROWD).step_by(50) {
        tickets.extend(fifty_at_a_time((first..first + 50).map(&join)).await);
    }
    let letters = letters(app).await;
    let confirm = async |number: usize| {
        let (visitor, letter) = (visitor(number), &letters[&emails[number]]);
        let status_url: String = if number.is_multiple_of(2) {
            visitor.send("POST", &letter.link("/confirm/"), None).await.location().into()
        } else {
            let answer = visitor.type_code(&tickets[number], &code_in(letter)).await.is(200);
            answer.json()["statusUrl"].as_str().unwrap().into()
        };
        visitor.get(&status_url).await.is(200);
    };
    fifty_at_a_time((0..CROWD).map(confirm)).await;
    assert_eq!(app.count("confirmed").await, CROWD as i64);
    app.owner().await.open(DASHBOARD).await.never_says("turned away").never_says("flood");
}

/// Hundreds at once would outlast the pool's patience in an unoptimised build on a busy machine.
async fn fifty_at_a_time<F: Future>(requests: impl IntoIterator<Item = F>) -> Vec<F::Output> {
    stream::iter(requests).buffered(50).collect().await
}
