//! The certificate that the server presents, and how one is got.

pub mod issuer;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Context;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use serde::{Deserialize, Serialize};
use x509_cert::der::Decode;

use clock::Time;

/// Where the issuer looks for its token.
pub const CHALLENGES: &str = "/.well-known/acme-challenge/";

/// A certificate and its key, as the database keeps them.
#[derive(Serialize, Deserialize)]
pub struct Pem {
    pub chain: String,
    pub key: String,
}

#[derive(Debug, Clone)]
pub struct Certificate {
    key: Arc<CertifiedKey>,
    /// This is after two thirds of its life, which suits any life that an issuer gives.
    pub renew_at: Time,
    pub expires_at: Time,
}

impl Certificate {
    pub fn read(pem: &Pem) -> anyhow::Result<Self> {
        let chain =
            CertificateDer::pem_slice_iter(pem.chain.as_bytes()).collect::<Result<Vec<_>, _>>()?;
        let own = x509_cert::Certificate::from_der(chain.first().context("the chain is empty")?)?;
        let validity = own.tbs_certificate().validity();
        let [from, expires_at] = [validity.not_before, validity.not_after]
            .map(|time| Time::from_seconds(time.to_unix_duration().as_secs() as i64));
        let provider =
            rustls::crypto::CryptoProvider::get_default().context("TLS is not set up")?;
        let key = CertifiedKey::from_der(
            chain,
            PrivateKeyDer::from_pem_slice(pem.key.as_bytes())?,
            provider,
        )?;
        Ok(Self { key: Arc::new(key), renew_at: from + expires_at.since(from) * 2 / 3, expires_at })
    }
}

/// This node's copy of the certificate, which each handshake reads.
#[derive(Debug, Default)]
pub struct CertificateCache(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    certificate: Option<Certificate>,
    trouble: Option<String>,
}

impl CertificateCache {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn certificate(&self) -> Option<Certificate> {
        self.state().certificate.clone()
    }

    pub fn put(&self, certificate: Certificate) {
        self.state().certificate = Some(certificate);
    }

    /// Why there is no new certificate, while one is due.
    pub fn trouble(&self) -> Option<String> {
        self.state().trouble.clone()
    }

    /// Logs each trouble once.
    pub fn set_trouble(&self, trouble: Option<String>) {
        if let Some(text) = &trouble
            && trouble != self.trouble()
        {
            tracing::warn!("no new certificate for https. {text}");
        }
        self.state().trouble = trouble;
    }
}

impl ResolvesServerCert for CertificateCache {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.certificate().map(|certificate| certificate.key)
    }
}
