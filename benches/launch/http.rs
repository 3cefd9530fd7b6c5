//! The least of HTTP/1.1 that finds an answer's status and its end.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

const LONGEST_FETCH: Duration = Duration::from_secs(10 * 60);

pub struct Connection {
    stream: BufReader<TcpStream>,
    line: Vec<u8>,
    /// The last answer's `Location` and `Set-Cookie` lines.
    kept: Vec<u8>,
}

impl Connection {
    pub async fn open(address: SocketAddr) -> Result<Self> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        let stream = BufReader::with_capacity(64 * 1024, stream);
        Ok(Self { stream, line: Vec::new(), kept: Vec::new() })
    }

    /// Gives the status, having handed the body to `body` piece by piece.
    pub async fn exchange(&mut self, request: &[u8], mut body: impl FnMut(&[u8])) -> Result<u16> {
        self.stream.write_all(request).await?;
        let status = self.read_line().await?.get(9..12).context("the answer is not HTTP")?;
        let status = str::from_utf8(status)?.parse()?;
        let (mut length, mut chunked) = (0, false);
        self.kept.clear();
        // Both servers write header names in lower case.
        while !self.read_line().await?.is_empty() {
            if let Some(value) = self.line.strip_prefix(b"content-length:") {
                length = str::from_utf8(value.trim_ascii())?.parse()?;
            } else if self.line.starts_with(b"transfer-encoding: chunked") {
                chunked = true;
            } else if self.line.starts_with(b"location:") || self.line.starts_with(b"set-cookie:") {
                self.kept.extend(&self.line);
            }
        }
        self.read_body(length, &mut body).await?;
        while chunked {
            let length = usize::from_str_radix(str::from_utf8(self.read_line().await?)?, 16)?;
            self.read_body(length, &mut body).await?;
            self.read_line().await?;
            chunked = length > 0;
        }
        Ok(status)
    }

    /// An exchange with a deadline of its own, which a load cannot afford for each request.
    pub async fn fetch(&mut self, request: &[u8], body: impl FnMut(&[u8])) -> Result<u16> {
        tokio::time::timeout(LONGEST_FETCH, self.exchange(request, body)).await?
    }

    pub fn location(&self) -> &str {
        self.header("location: ").next().unwrap_or_default()
    }

    /// What the last answer set, as the value of a `Cookie` header.
    pub fn cookies(&self) -> String {
        let pairs = self.header("set-cookie: ").filter_map(|value| value.split(';').next());
        pairs.collect::<Vec<_>>().join("; ")
    }

    fn header(&self, prefix: &'static str) -> impl Iterator<Item = &str> {
        let lines = str::from_utf8(&self.kept).unwrap_or_default().lines();
        lines.filter_map(move |line| line.strip_prefix(prefix))
    }

    async fn read_line(&mut self) -> Result<&[u8]> {
        self.line.clear();
        self.stream.read_until(b'\n', &mut self.line).await?;
        self.line.strip_suffix(b"\r\n").context("the server closed the connection")
    }

    async fn read_body(&mut self, mut left: usize, body: &mut impl FnMut(&[u8])) -> Result<()> {
        while left > 0 {
            let bytes = self.stream.fill_buf().await?;
            let length = bytes.len().min(left);
            ensure!(length > 0, "the server closed the connection");
            body(&bytes[..length]);
            self.stream.consume(length);
            left -= length;
        }
        Ok(())
    }
}

/// What every request says. Only a browser's views are counted, and only its joins get a device and
/// a language, so without these the server would do less than it does for people.
const BROWSER: &str = "host: localhost\r\naccept-language: en-GB,en;q=0.9,de;q=0.8\r\n\
    user-agent: Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0\r\n";

/// `headers` are whole lines, each with its ending.
pub fn get(path: &str, headers: &str) -> Vec<u8> {
    format!("GET {path} HTTP/1.1\r\n{BROWSER}{headers}\r\n").into()
}

pub fn post(path: &str, media_type: &str, body: &str) -> Vec<u8> {
    request("POST", path, &format!("content-type: {media_type}\r\n"), body)
}

pub fn request(method: &str, path: &str, headers: &str, body: &str) -> Vec<u8> {
    let headers = format!("{headers}content-length: {}\r\n", body.len());
    format!("{method} {path} HTTP/1.1\r\n{BROWSER}{headers}\r\n{body}").into()
}
