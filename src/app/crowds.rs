//! Request limits that let a crowd join from one network.
//!
//! Each network has a stock: an hourly number of requests that it may make beyond the limits of one
//! client (see [`limits::stock`]). A join that confirms is refunded, so only a network whose joins
//! do not confirm runs out.

use std::sync::atomic::Ordering;

use tokio::sync::SemaphorePermit;

use crate::{App, Error, Result};
use config::{CaptchaConfig, Proxy, Rate};
use domain::boxed;
use limits::captcha::{CaptchaFailure, Solved};
use limits::client::Client;
use limits::hits::Limit;
use limits::requests::Count;
use limits::stock::{self, Part, Receipt};

/// A receipt is stored with each ticket, so the hash in it is short.
const NETWORK_HASH_CHARS: usize = 16;

/// What a join has cost its network.
pub struct Charge {
    /// The receipt that [`App::refund_join`] takes. It is `None` if nothing was charged.
    pub key: Option<String>,
    /// How many earlier joins the network has made in this hour that have not confirmed.
    pub earlier_joins: i64,
}

impl App {
    /// The rate of one client, for reads or for writes. `None` stands for `off`.
    pub fn rate_of(&self, bucket: Limit) -> Option<Rate> {
        let limits = &self.config.limits;
        if bucket == Limit::ReadRequests { limits.read } else { limits.write }
    }

    /// Applies the limit of one client, with no stock. It suits requests that no crowd needs to
    /// make, such as one with a forged token.
    #[boxed]
    pub async fn limit_client(&self, bucket: Limit, client: Client) -> Result<()> {
        self.limit(bucket, client, false).await
    }

    /// Limits the pages and calls that anyone reads on the way to joining.
    #[boxed]
    pub async fn limit_reads(&self, client: Client) -> Result<()> {
        self.limit(Limit::ReadRequests, client, self.has_stock(client)).await
    }

    /// Limits the start of a sign-in, which has no captcha because it mails nobody.
    #[boxed]
    pub async fn limit_sign_ins(&self, client: Client) -> Result<()> {
        self.limit(Limit::WriteRequests, client, self.has_stock(client)).await
    }

    /// Limits a request that could cause mail, before anything in it is looked at. The request
    /// stores nothing until its captcha has passed, so it counts as a read. Without a captcha it
    /// counts as a write, and this is its only limit.
    #[boxed]
    pub async fn limit_attempt(&self, client: Client) -> Result<()> {
        if self.has_stock(client) {
            self.limit_reads(client).await
        } else {
            self.limit_client(Limit::WriteRequests, client).await
        }
    }

    /// Takes a join from its network's stock, after the captcha has passed.
    #[boxed]
    pub async fn charge_join(&self, client: Client, solved: Option<&Solved>) -> Result<Charge> {
        let network = self.network_of(client);
        let joins = self.spend(Part::Joins, &network, 1).await;
        let is_easy = solved.is_some_and(|solved| solved.is_from_stock);
        if let Err(refusal) = self.admit_join(client, joins.requests, is_easy).await {
            self.spend(Part::Joins, &network, -1).await;
            return Err(refusal);
        }
        let receipt = Receipt {
            network,
            window_ends_at: self.clock.now() + joins.window_left,
            proxy: client.unconfirmed_proxy.map(|(proxy, _)| proxy),
        };
        let earlier_joins = joins.requests.saturating_sub(1) as i64;
        Ok(Charge { key: Some(receipt.to_string()), earlier_joins })
    }

    /// Reads the network's count without adding to it, for a join whose captcha solution has been
    /// charged before.
    #[boxed]
    pub async fn charge_nothing(&self, client: Client) -> Charge {
        let joins = self.spend(Part::Joins, &self.network_of(client), 0).await;
        Charge { key: None, earlier_joins: joins.requests as i64 }
    }

    /// Refuses a join that is over a limit. `joins` is the network's count, including this join.
    async fn admit_join(&self, client: Client, joins: u64, is_easy: bool) -> Result<()> {
        if !self.has_stock(client) {
            return Ok(());
        }
        let rate = self.config.limits.write;
        if joins > stock::JOINS {
            self.limit_requests(Limit::NetworkJoins, rate, &client.as_named()).await?;
        }
        // Easy challenges stop passing soon after the stock runs out. Otherwise a script would
        // fetch all its challenges while they are easy.
        if is_easy && joins > stock::JOINS + stock::LATE_EASY_JOINS {
            self.count_hit(Limit::NetworkJoins);
            return Err(Error::Captcha(CaptchaFailure::Wrong));
        }
        self.limit_proxy(client, Part::Joins, rate).await
    }

    /// Gives a confirmed join back to the stock that it was taken from.
    #[boxed]
    pub async fn refund_join(&self, key: &str) {
        self.crowds.has_anyone_confirmed.store(true, Ordering::Relaxed);
        let Some(receipt) = Receipt::parse(key) else { return };
        if receipt.window_ends_at <= self.clock.now() {
            return;
        }
        self.spend(Part::Joins, &receipt.network, -1).await;
        if let Some(proxy) = receipt.proxy {
            self.spend(Part::Joins, &proxy.to_string(), -1).await;
        }
    }

    /// Counts a challenge, and gives how many the network has had since its stock ran out. It is
    /// `None` while the network has stock left.
    #[boxed]
    pub async fn challenges_past_stock(&self, client: Client) -> Option<u32> {
        let network = self.network_of(client);
        let joins = self.spend(Part::Joins, &network, 0).await;
        let holder = if joins.requests >= stock::JOINS {
            network
        } else if let Some((proxy, _)) = client.unconfirmed_proxy
            && self.is_proxy_spent(proxy).await
        {
            proxy.to_string()
        } else {
            return None;
        };
        Some(self.limiter.count_earlier(format!("challenges:{holder}"), stock::WINDOW).await)
    }

    async fn is_proxy_spent(&self, proxy: Proxy) -> bool {
        let joins = self.spend(Part::Joins, &proxy.to_string(), 0).await;
        joins.requests >= stock::PER_UNCONFIRMED_PROXY * stock::JOINS
    }

    /// Charges a code as a wrong one, before it is looked at. The caller keeps the permit until it
    /// has refunded a right one.
    pub async fn charge_guess(&self, client: Client) -> Result<SemaphorePermit<'_>> {
        let permit = self.crowds.guesses.acquire().await.map_err(Error::fault)?;
        let mut refusal = None;
        for (holder, stocks) in self.payers_of_guess(client) {
            let wrong = self.spend(Part::WrongCodes, &holder, 1).await;
            let joins = self.spend(Part::Joins, &holder, stock::WRONG_CODE).await;
            let is_spent = joins.requests >= stocks * stock::JOINS + stock::WRONG_CODE as u64;
            if wrong.requests > stocks * Part::WrongCodes.size() {
                refusal = Some(wrong.window_left);
            } else if is_spent && wrong.requests > stocks * stock::WRONG_CODES_ANYWAY {
                refusal = Some(joins.window_left.min(wrong.window_left));
            }
        }
        let Some(wait) = refusal else { return Ok(permit) };
        self.refund_guess(client).await;
        self.count_hit(Limit::NetworkCodes);
        Err(Error::TooManyRequests(wait))
    }

    #[boxed]
    pub async fn refund_guess(&self, client: Client) {
        for (holder, _) in self.payers_of_guess(client) {
            self.spend(Part::WrongCodes, &holder, -1).await;
            self.spend(Part::Joins, &holder, -stock::WRONG_CODE).await;
        }
    }

    /// Gives the holders that a guess is charged to, each with the number of stocks that it has.
    fn payers_of_guess(&self, client: Client) -> Vec<(String, u64)> {
        if self.config.limits.write.is_none() {
            return Vec::new();
        }
        let mut payers = vec![(self.network_of(client), 1)];
        if let Some((proxy, _)) = client.unconfirmed_proxy {
            payers.push((proxy.to_string(), stock::PER_UNCONFIRMED_PROXY));
        }
        payers
    }

    /// The client's bucket is asked first, so that all but a crowd cost one count.
    async fn limit(&self, bucket: Limit, client: Client, may_use_stock: bool) -> Result<()> {
        let Some(rate) = self.rate_of(bucket) else { return Ok(()) };
        let part = if bucket == Limit::ReadRequests { Part::Reads } else { Part::Writes };
        let key = self.keys.hash(bucket.into(), &client.as_named());
        if let Some(wait) = self.limiter.refuses(key, rate).await {
            let is_in_stock = may_use_stock
                && self.spend(part, &self.network_of(client), 1).await.requests <= part.size();
            if !is_in_stock {
                self.count_hit(bucket);
                return Err(Error::TooManyRequests(wait));
            }
        }
        self.limit_proxy(client, part, Some(rate)).await
    }

    /// An unconfirmed proxy may let a visitor name any address. So once its clients have spent
    /// their common stocks, they count as one client.
    async fn limit_proxy(&self, client: Client, part: Part, rate: Option<Rate>) -> Result<()> {
        let Some((proxy, _)) = client.unconfirmed_proxy else { return Ok(()) };
        let holder = proxy.to_string();
        let spent = self.spend(part, &holder, 1).await.requests;
        if spent <= stock::PER_UNCONFIRMED_PROXY * part.size() {
            return Ok(());
        }
        let limited = self.limit_requests(Limit::ProxyStock, rate, &counter(part, &holder)).await;
        if limited.is_err() {
            self.spend(part, &holder, -1).await;
        }
        limited
    }

    /// Whether the client's network has a stock. Without a captcha or a relay's key, a stock would
    /// only be a higher limit for scripts.
    pub fn has_stock(&self, client: Client) -> bool {
        client.is_relayed || !matches!(self.config.captcha, CaptchaConfig::None)
    }

    fn network_of(&self, client: Client) -> String {
        let mut hash = self.keys.hash("stock", &client.network());
        hash.truncate(NETWORK_HASH_CHARS);
        hash
    }

    /// Adds to a holder's count for one part of its stock. An amount of zero only reads the count,
    /// and a negative one refunds. A holder is a network's hash or a proxy's name.
    async fn spend(&self, part: Part, holder: &str, amount: i64) -> Count {
        self.limiter.add(counter(part, holder), amount, stock::WINDOW).await
    }
}

fn counter(part: Part, holder: &str) -> String {
    let part: &str = part.into();
    format!("{part}:{holder}")
}
