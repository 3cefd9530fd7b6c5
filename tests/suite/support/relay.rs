//! An SMTP server on loopback, which accepts everything unless a test scripts it otherwise.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};

use super::Letter;

/// What the client is waiting for an answer to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Step<'a> {
    Greeting,
    Login,
    Sender,
    Recipient(&'a str),
    /// A whole message, for this recipient.
    Message(&'a str),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Act {
    Accept,
    AcceptAfter(Duration),
    AcceptAndHangUp,
    /// Answers with this line.
    Refuse(&'static str),
    /// Keeps the connection open, and never says another word.
    Stall,
}

type Script = Box<dyn FnMut(Step) -> Act + Send>;

#[derive(Default)]
struct State {
    script: Option<Script>,
    connections: usize,
    greeted_as: Vec<String>,
    offered: Vec<Letter>,
    accepted: Vec<Letter>,
}

pub struct Relay {
    pub address: SocketAddr,
    state: Arc<Mutex<State>>,
    server: JoinHandle<()>,
}

impl Relay {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, state) = (listener.local_addr().unwrap(), Arc::<Mutex<State>>::default());
        let shared = state.clone();
        let server = tokio::spawn(async move {
            let mut conversations = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                shared.lock().unwrap().connections += 1;
                conversations.spawn(converse(stream, shared.clone()));
            }
        });
        Self { address, state, server }
    }

    pub fn url(&self) -> String {
        format!("smtp://{}", self.address)
    }

    pub fn script(&self, script: impl FnMut(Step) -> Act + Send + 'static) {
        self.state.lock().unwrap().script = Some(Box::new(script));
    }

    /// Acts so at the steps that `applies` picks, and accepts at the others.
    pub fn when(&self, applies: fn(Step) -> bool, act: Act) {
        self.script(move |step| if applies(step) { act } else { Act::Accept });
    }

    pub fn accept_everything(&self) {
        self.state.lock().unwrap().script = None;
    }

    pub fn accepted(&self) -> Vec<Letter> {
        self.state.lock().unwrap().accepted.clone()
    }

    /// Every message that arrived whole, whatever the answer to it was.
    pub fn offered(&self) -> Vec<Letter> {
        self.state.lock().unwrap().offered.clone()
    }

    pub fn greeted_as(&self) -> Vec<String> {
        self.state.lock().unwrap().greeted_as.clone()
    }

    pub fn connections(&self) -> usize {
        self.state.lock().unwrap().connections
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn converse(stream: TcpStream, state: Arc<Mutex<State>>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut talk = Conversation { stream: BufReader::new(stream), state };
    talk.answer(Step::Greeting, "220 relay", None).await?;
    let mut to = String::new();
    loop {
        let line = talk.hear().await?;
        match line.get(..4).unwrap_or_default() {
            "EHLO" => {
                talk.state.lock().unwrap().greeted_as.push(line[4..].trim().into());
                talk.say("250-relay\r\n250 AUTH PLAIN").await?
            }
            "AUTH" => talk.answer(Step::Login, "235 welcome", None).await?,
            "MAIL" => talk.answer(Step::Sender, "250 ok", None).await?,
            "RCPT" => {
                to = line.split(['<', '>']).nth(1).unwrap_or_default().into();
                talk.answer(Step::Recipient(&to), "250 ok", None).await?;
            }
            "DATA" => {
                talk.say("354 go on").await?;
                let letter = Letter { to: to.clone(), raw: talk.hear_message().await? };
                talk.state.lock().unwrap().offered.push(letter.clone());
                talk.answer(Step::Message(&to), "250 queued", Some(letter)).await?;
            }
            "QUIT" => return talk.say("221 bye").await,
            _ => talk.say("250 ok").await?,
        }
    }
}

struct Conversation {
    stream: BufReader<TcpStream>,
    state: Arc<Mutex<State>>,
}

impl Conversation {
    async fn hear(&mut self) -> io::Result<String> {
        let mut line = String::new();
        match self.stream.read_line(&mut line).await? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(line),
        }
    }

    async fn hear_message(&mut self) -> io::Result<String> {
        let mut message = String::new();
        loop {
            match self.hear().await?.as_str() {
                ".\r\n" => return Ok(message),
                line => message.push_str(line.strip_prefix('.').unwrap_or(line)),
            }
        }
    }

    async fn say(&mut self, line: &str) -> io::Result<()> {
        self.stream.write_all(format!("{line}\r\n").as_bytes()).await
    }

    async fn answer(
        &mut self,
        step: Step<'_>,
        yes: &str,
        letter: Option<Letter>,
    ) -> io::Result<()> {
        let act = self.state.lock().unwrap().script.as_mut().map_or(Act::Accept, |act| act(step));
        match act {
            Act::Refuse(line) => return self.say(line).await,
            Act::Stall => std::future::pending().await,
            Act::AcceptAfter(delay) => tokio::time::sleep(delay).await,
            Act::Accept | Act::AcceptAndHangUp => {}
        }
        self.state.lock().unwrap().accepted.extend(letter);
        self.say(yes).await?;
        match act {
            Act::AcceptAndHangUp => Err(io::ErrorKind::ConnectionAborted.into()),
            _ => Ok(()),
        }
    }
}
