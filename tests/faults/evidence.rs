//! Everything that the checks look at, gathered once all is quiet. The product's code is not
//! used: this reads its answers, its mail and a few of its rows.

use std::collections::BTreeMap;

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::Method;
use serde::Deserialize;

use crate::client::{Request, Tally};
use crate::crowd::Crowd;
use crate::post::Mail;
use crate::record::Record;

/// A row of the export.
#[derive(Clone, Deserialize)]
pub struct Entry {
    pub id: String,
    pub email: String,
    pub status: String,
    pub position: Option<i64>,
    pub referred_by: Option<String>,
    pub referrals: i64,
}

/// What the status route tells a person.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub position: i64,
    pub rank: Option<usize>,
    pub waiting: usize,
    pub referral_code: String,
}

/// What the ticket route tells its holder.
#[derive(Clone, Deserialize)]
pub struct ShownTicket {
    pub number: i64,
    pub friends: usize,
}

#[derive(Clone, row_derive::FromRow)]
pub struct StoredWave {
    pub id: String,
    pub invited: i64,
}

#[derive(Clone)]
pub struct Evidence {
    pub record: Record,
    pub tally: Tally,
    pub mails: Vec<Mail>,
    /// How many mails were in flight, at most, when a fault struck.
    pub mails_in_doubt: usize,
    pub entries: Vec<Entry>,
    /// By address.
    pub places: BTreeMap<String, Place>,
    pub tickets: BTreeMap<String, ShownTicket>,
    pub turns: BTreeMap<String, i64>,
    /// By address, the outbox's reason for a mail that it has not sent.
    pub excuses: BTreeMap<String, String>,
    pub waves: Vec<StoredWave>,
}

impl Evidence {
    pub async fn gather(crowd: &Crowd<'_>, mails_in_doubt: usize) -> Result<Self> {
        let Crowd { site, post, client, .. } = crowd;
        let record = crowd.record.borrow().clone();

        let export = Request::manage(Method::GET, "/export.csv?product=launch");
        let export = client.insist(&export).await?.expect_status(200)?.body;
        let entries = csv::Reader::from_reader(export.as_bytes()).into_deserialize();

        let tokens = (record.people.iter())
            .filter_map(|(email, person)| Some((email, person.status_token.as_deref()?)));
        let places = stream::iter(tokens).map(async |(email, token)| {
            let answer = client.insist(&Request::status(token)).await?.expect_status(200)?;
            anyhow::Ok((email.clone(), answer.json()?))
        });
        let places = places.buffer_unordered(4).try_collect().await?;

        let held = (record.people.iter())
            .filter_map(|(email, person)| Some((email, person.ticket.as_ref()?)));
        let tickets = stream::iter(held).map(async |(email, ticket)| {
            let answer =
                client.insist(&Request::ticket(&ticket.token)).await?.expect_status(200)?;
            anyhow::Ok((email.clone(), answer.json()?))
        });
        let tickets = tickets.buffer_unordered(4).try_collect().await?;
        let mut conn = site.connect().await?;
        let held_or_taken = "SELECT email,
            COALESCE(turn, (SELECT MIN(turn + 0) FROM tickets WHERE entry_id = entries.id)) FROM entries";
        let turns = sqlx::query_as(held_or_taken).fetch_all(&mut conn).await?.into_iter().collect();
        let excuses = "SELECT email, reason FROM outbox JOIN entries ON entries.id = entry_id
                       WHERE state <> 'sent' AND reason IS NOT NULL";
        let excuses = sqlx::query_as(excuses).fetch_all(&mut conn).await?.into_iter().collect();
        let waves = sqlx::query_as("SELECT id, invited FROM waves").fetch_all(&mut conn).await?;

        Ok(Self {
            record,
            tally: client.tally.borrow().clone(),
            mails: post.mails().clone(),
            mails_in_doubt: mails_in_doubt + post.desk().answered_late,
            entries: entries.collect::<Result<_, _>>()?,
            places,
            tickets,
            turns,
            excuses,
            waves,
        })
    }
}
