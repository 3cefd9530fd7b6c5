//! An HTTP server on loopback that plays an outside service, and remembers what it was sent.

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

#[derive(Debug, Clone)]
pub struct Received {
    pub path: String,
    pub headers: HeaderMap,
    pub body: String,
}

impl Received {
    /// Empty where it is missing.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

pub fn respond(status: u16, body: Value) -> Response {
    (StatusCode::from_u16(status).unwrap(), Json(body)).into_response()
}

pub struct StandIn {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
    server: JoinHandle<std::io::Result<()>>,
}

impl StandIn {
    pub async fn start(script: impl FnMut(&Received) -> Response + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let received = Arc::<Mutex<Vec<Received>>>::default();
        let (log, script) = (received.clone(), Arc::new(Mutex::new(script)));
        let answer = move |uri: Uri, headers, body| async move {
            let request = Received { path: uri.path().into(), headers, body };
            log.lock().unwrap().push(request.clone());
            script.lock().unwrap()(&request)
        };
        let server = axum::serve(listener, Router::new().fallback(answer));
        Self { url, received, server: tokio::spawn(server.into_future()) }
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.server.abort();
    }
}
