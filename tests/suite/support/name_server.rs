//! A DNS server on loopback, which knows only what a test tells it.

use std::sync::{Arc, Mutex};

use tokio::net::UdpSocket;
use tokio::task::JoinHandle;

const TYPES: [(&str, u8); 3] = [("A", 1), ("MX", 15), ("TXT", 16)];

/// A name, a type and a value. In place of a type, `SERVFAIL` or `SILENCE` is how that name fails.
pub type Zone = &'static [(&'static str, &'static str, &'static str)];

pub struct NameServer {
    pub address: String,
    state: Arc<Mutex<(Zone, Vec<String>)>>,
    server: JoinHandle<()>,
}

impl NameServer {
    pub async fn start(zone: Zone) -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").await.unwrap();
        let (address, state) =
            (socket.local_addr().unwrap().to_string(), Arc::new(Mutex::new((zone, Vec::new()))));
        let shared = state.clone();
        let server = tokio::spawn(async move {
            let mut query = [0; 1500];
            while let Ok((_, peer)) = socket.recv_from(&mut query).await {
                let reply = answer(&query, &mut shared.lock().unwrap());
                if let Some(reply) = reply {
                    socket.send_to(&reply, peer).await.unwrap();
                }
            }
        });
        Self { address, state, server }
    }

    pub fn publish(&self, zone: Zone) {
        self.state.lock().unwrap().0 = zone;
    }

    /// Each name that it was asked about, in order.
    pub fn asked(&self) -> Vec<String> {
        self.state.lock().unwrap().1.clone()
    }
}

impl Drop for NameServer {
    fn drop(&mut self) {
        self.server.abort();
    }
}

fn with_length(text: &str) -> Vec<u8> {
    [&[text.len() as u8], text.as_bytes()].concat()
}

/// As RFC 1035 lays it out.
fn answer(query: &[u8], (zone, asked): &mut (Zone, Vec<String>)) -> Option<Vec<u8>> {
    let (mut at, mut labels) = (12, Vec::new());
    while let length @ 1.. = usize::from(query[at]) {
        labels.push(String::from_utf8_lossy(&query[at + 1..][..length]).to_lowercase());
        at += 1 + length;
    }
    let (name, wanted) = (labels.join("."), query[at + 2]);
    let known = Vec::from_iter(zone.iter().filter(|(owner, ..)| *owner == name));
    asked.push(name);
    let code = match known.first() {
        Some((_, "SILENCE", _)) => return None,
        Some((_, "SERVFAIL", _)) => 2,
        Some(_) => 0,
        None => 3,
    };
    let records =
        Vec::from_iter(known.iter().filter(|(_, kind, _)| TYPES.contains(&(kind, wanted))));
    let mut reply = [
        &query[..2],
        &[0x85, 0x80 | code, 0, 1, 0, records.len() as u8, 0, 0, 0, 0],
        &query[12..at + 5],
    ]
    .concat();
    for (_, kind, value) in records {
        let data = match *kind {
            "TXT" => with_length(value),
            "MX" => {
                [vec![0, 0], value.split_terminator('.').flat_map(with_length).collect(), vec![0]]
                    .concat()
            }
            _ => vec![127, 0, 0, 1],
        };
        reply.extend(
            [&[0xc0, 12, 0, wanted, 0, 1, 0, 0, 0, 60, 0, data.len() as u8], &*data].concat(),
        );
    }
    Some(reply)
}
