//! Looks up DNS records, within a deadline.

use std::net::SocketAddr;
use std::sync::OnceLock;
use std::time::Duration;

use hickory_resolver::TokioResolver;
use hickory_resolver::config::{NameServerConfig, ResolveHosts, ResolverConfig};
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use hickory_resolver::net::{DnsError, NetError};
use hickory_resolver::proto::op::ResponseCode;
use hickory_resolver::proto::rr::{RData, RecordType};

use domain::boxed;

pub const DEADLINE: Duration = Duration::from_secs(2);

/// DNS gave no answer, which says nothing about the name.
#[derive(Debug, Clone, thiserror::Error)]
#[error("DNS did not answer: {0}")]
pub struct Unanswered(String);

pub struct Dns {
    server: Option<SocketAddr>,
    /// Made on first use, so that a host with no DNS settings can still serve.
    resolver: OnceLock<Result<TokioResolver, Unanswered>>,
}

impl Dns {
    pub fn new(server: Option<SocketAddr>) -> Self {
        Self { server, resolver: OnceLock::new() }
    }

    fn build(&self) -> Result<TokioResolver, NetError> {
        let mut builder = match self.server {
            None => TokioResolver::builder_tokio()?,
            Some(address) => {
                let mut server = NameServerConfig::udp_and_tcp(address.ip());
                for connection in &mut server.connections {
                    connection.port = address.port();
                }
                TokioResolver::builder_with_config(
                    ResolverConfig::from_name_servers(vec![server]),
                    TokioRuntimeProvider::default(),
                )
            }
        };
        let options = builder.options_mut();
        // Nothing is cached here: an owner who has just added a record wants to see it, and
        // recipients' domains have a cache of their own.
        options.cache_size = 0;
        options.use_hosts_file = ResolveHosts::Never;
        options.timeout = DEADLINE / 2;
        builder.build()
    }

    /// The name's records of one type, or `None` if the name does not exist at all.
    pub(super) async fn records(
        &self,
        name: &str,
        kind: RecordType,
    ) -> Result<Option<Vec<RData>>, Unanswered> {
        let resolver = self
            .resolver
            .get_or_init(|| self.build().map_err(|error| Unanswered(error.to_string())));
        // The final dot keeps the host's search domains out of it.
        let lookup = resolver.as_ref().map_err(Clone::clone)?.lookup(format!("{name}."), kind);
        match tokio::time::timeout(DEADLINE, lookup).await {
            Ok(Ok(found)) => Ok(Some(
                found
                    .answers()
                    .iter()
                    .filter(|it| it.record_type() == kind)
                    .map(|it| it.data.clone())
                    .collect(),
            )),
            Ok(Err(NetError::Dns(DnsError::NoRecordsFound(none))))
                if none.response_code == ResponseCode::NXDomain =>
            {
                Ok(None)
            }
            Ok(Err(NetError::Dns(DnsError::NoRecordsFound(none))))
                if none.response_code == ResponseCode::NoError =>
            {
                Ok(Some(Vec::new()))
            }
            Ok(Err(error)) => Err(Unanswered(error.to_string())),
            Err(_) => Err(Unanswered(format!("nothing came within {} s", DEADLINE.as_secs()))),
        }
    }

    /// Where a host name points.
    #[boxed]
    pub async fn addresses(&self, host: &str) -> Result<Vec<std::net::IpAddr>, Unanswered> {
        let four = self.records(host, RecordType::A).await?;
        let six = self.records(host, RecordType::AAAA).await?;
        Ok(four.into_iter().chain(six).flatten().filter_map(|record| record.ip_addr()).collect())
    }

    pub(super) async fn texts(&self, name: &str) -> Result<Vec<String>, Unanswered> {
        Ok(self
            .records(name, RecordType::TXT)
            .await?
            .iter()
            .flatten()
            .map(ToString::to_string)
            .collect())
    }

    #[boxed]
    pub async fn exists(&self, domain: &str) -> Result<bool, Unanswered> {
        Ok(self.records(domain, RecordType::MX).await?.is_some())
    }
}
