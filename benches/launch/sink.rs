//! An SMTP server that accepts every mail and counts it.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

pub struct Sink {
    pub url: String,
    received: Arc<AtomicU64>,
}

impl Sink {
    pub async fn start() -> io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("smtp://{}", listener.local_addr()?);
        let received = Arc::<AtomicU64>::default();
        let counter = received.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(converse(stream, counter.clone()));
            }
        });
        Ok(Self { url, received })
    }

    pub fn received(&self) -> u64 {
        self.received.load(Ordering::Relaxed)
    }
}

async fn converse(stream: TcpStream, received: Arc<AtomicU64>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut stream = BufReader::new(stream);
    stream.write_all(b"220 sink\r\n").await?;
    let (mut line, mut in_mail) = (Vec::new(), false);
    loop {
        line.clear();
        if stream.read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        let reply = match (in_mail, line.as_slice()) {
            (true, b".\r\n") => {
                in_mail = false;
                received.fetch_add(1, Ordering::Relaxed);
                "250 taken\r\n"
            }
            (true, _) => continue,
            (false, b"DATA\r\n") => {
                in_mail = true;
                "354 go on\r\n"
            }
            (false, b"QUIT\r\n") => "221 bye\r\n",
            (false, _) => "250 ok\r\n",
        };
        stream.write_all(reply.as_bytes()).await?;
    }
}
