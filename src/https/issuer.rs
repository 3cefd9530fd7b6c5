//! Talking to a certificate authority, by ACME and its challenge over http.

use std::time::Duration;

use anyhow::{Context, bail};
use futures_util::future::BoxFuture;
use hyper::body::Bytes;
use instant_acme::{
    Account, AuthorizationStatus, BodyWrapper, BytesResponse, ChallengeType, HttpClient,
    Identifier, NewAccount, NewOrder, OrderStatus, RetryPolicy,
};

use crate::Pem;
use config::HttpsConfig;

const POLLING: RetryPolicy = RetryPolicy::new().timeout(Duration::from_secs(90));

struct Client(reqwest::Client);

impl HttpClient for Client {
    fn request(
        &self,
        request: hyper::Request<BodyWrapper<Bytes>>,
    ) -> BoxFuture<'static, Result<BytesResponse, instant_acme::Error>> {
        let client = self.0.clone();
        Box::pin(async move {
            let send = async { client.execute(request.map(reqwest::Body::wrap).try_into()?).await };
            let response = send.await.map_err(|error| instant_acme::Error::Other(error.into()))?;
            Ok(hyper::Response::<reqwest::Body>::from(response).into())
        })
    }
}

fn client(config: &HttpsConfig) -> anyhow::Result<Box<Client>> {
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("waitlist/", env!("CARGO_PKG_VERSION")))
        .timeout(Duration::from_secs(30));
    if let Some(path) = &config.authority {
        let pem = std::fs::read(path)
            .with_context(|| format!("cannot read {} (ACME_CA_FILE)", path.display()))?;
        builder = builder.tls_certs_only(reqwest::Certificate::from_pem_bundle(&pem)?);
    }
    Ok(Box::new(Client(builder.build()?)))
}

/// Gives the account, and what to store to have it again.
pub async fn account(
    config: &HttpsConfig,
    stored: Option<String>,
) -> anyhow::Result<(Account, String)> {
    let builder = Account::builder_with_http(client(config)?);
    if let Some(stored) = stored {
        return Ok((builder.from_credentials(serde_json::from_str(&stored)?).await?, stored));
    }
    let new =
        NewAccount { contact: &[], terms_of_service_agreed: true, only_return_existing: false };
    let (account, credentials) = builder.create(&new, config.directory.clone(), None).await?;
    Ok((account, serde_json::to_string(&credentials)?))
}

/// `publish` has every node answer the challenge with this text.
pub async fn order<F: Future<Output = anyhow::Result<()>>>(
    account: &Account,
    domain: &str,
    publish: impl Fn(String) -> F,
) -> anyhow::Result<Pem> {
    let mut order = account.new_order(&NewOrder::new(&[Identifier::Dns(domain.into())])).await?;
    if let Some(mut authorization) = order
        .authorizations()
        .next()
        .await
        .transpose()?
        .filter(|it| it.status == AuthorizationStatus::Pending)
    {
        let mut challenge = authorization
            .challenge(ChallengeType::Http01)
            .context("it offers no challenge over http")?;
        publish(challenge.key_authorization().as_str().into()).await?;
        challenge.set_ready().await?;
    }
    if order.poll_ready(&POLLING).await? != OrderStatus::Ready {
        let mut authorizations = order.authorizations();
        let mut authorization = authorizations.next().await.context("it refused the order")??;
        let problem = authorization
            .refresh()
            .await?
            .challenges
            .iter()
            .find_map(|challenge| challenge.error.as_ref()?.detail.clone());
        bail!(problem.unwrap_or_else(|| "it refused the order".into()));
    }
    let key = order.finalize().await?;
    Ok(Pem { chain: order.poll_certificate(&POLLING).await?, key })
}
