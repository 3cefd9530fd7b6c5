//! PostgreSQL as if it were in another rack: a loopback relay that holds up each request.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use url::Url;

const DELAY: Duration = Duration::from_millis(2);

/// Gives the URL of the same database behind a relay, which lasts as long as this process.
/// It uses threads, since Tokio's timers round up to a millisecond.
pub fn distant(database: &str) -> Result<String> {
    let mut url = Url::parse(database)?;
    let server = *url.socket_addrs(|| Some(5432))?.first().context("PostgreSQL has no address")?;
    let listener = TcpListener::bind("127.0.0.1:0")?;
    url.set_host(Some("127.0.0.1"))?;
    url.set_port(Some(listener.local_addr()?.port()))
        .map_err(|()| anyhow!("a URL with no port"))?;
    thread::spawn(move || -> io::Result<()> {
        loop {
            let (client, server) = (listener.accept()?.0, TcpStream::connect(server)?);
            let (to_client, to_server) = (client.try_clone()?, server.try_clone()?);
            thread::spawn(|| pass_on(client, to_server, DELAY));
            thread::spawn(|| pass_on(server, to_client, Duration::ZERO));
        }
    });
    Ok(url.into())
}

fn pass_on(mut from: TcpStream, mut to: TcpStream, delay: Duration) -> io::Result<()> {
    to.set_nodelay(true)?;
    let mut buffer = vec![0; 1024 * 1024];
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        thread::sleep(delay);
        to.write_all(&buffer[..length])?;
    }
    to.shutdown(Shutdown::Both)
}
