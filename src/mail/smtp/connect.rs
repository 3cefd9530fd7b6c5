//! Connecting and logging in, with each way that this fails in an owner's words.

use std::io::ErrorKind;

use lettre::Address;
use lettre::transport::smtp::Error;
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS};
use lettre::transport::smtp::client::{AsyncSmtpConnection, AsyncTokioStream, TlsParameters};
use lettre::transport::smtp::extension::ClientId;
use tokio::net::{TcpStream, lookup_host};

use super::{replies, tls};
use config::{Login, SmtpConfig, SmtpSecurity};

pub async fn open(
    config: &SmtpConfig,
    host: &str,
    sender: &Address,
) -> Result<AsyncSmtpConnection, String> {
    let port = config.port;
    let quote = |error| replies::quote(&error, config);
    let name = config.ehlo_name.as_deref().unwrap_or(sender.domain());
    let hello = name
        .parse()
        .map(ClientId::Ipv4)
        .or(name.parse().map(ClientId::Ipv6))
        .unwrap_or(ClientId::Domain(name.into()));
    let insecure = |cause: String| {
        let advice = if cause.contains("certificate") {
            "Its certificate is not trusted, or is for another name. Use the name that your provider gives"
        } else {
            "Port 465 usually takes TLS from the start, and 587 takes STARTTLS"
        };
        format!("No encrypted connection could be made to {host}:{port}. {advice} ({cause}).")
    };

    let stream = dial(host, port).await?;
    let stream: Box<dyn AsyncTokioStream> = match config.security {
        SmtpSecurity::Tls => {
            Box::new(tls::secure(stream, host).await.map_err(|error| insecure(error.to_string()))?)
        }
        SmtpSecurity::Plain | SmtpSecurity::Unencrypted | SmtpSecurity::StartTls => {
            Box::new(stream)
        }
    };
    let refused_greeting = |error: Error| {
        if error.is_permanent() {
            format!(
                "{host}:{port} refused our greeting as {name}. Some hosts want another name there. It said: {}",
                quote(error)
            )
        } else {
            format!(
                "{host}:{port} is not taking mail at the moment, or is no mail server: {}",
                quote(error)
            )
        }
    };
    let greeting = AsyncSmtpConnection::connect_with_transport(stream, &hello);
    let mut connection = greeting.await.map_err(refused_greeting)?;
    if config.uses_starttls() {
        if !connection.can_starttls() {
            return Err(format!(
                "{host}:{port} offers no STARTTLS, so nothing was sent to it. Use a port with \
                 encryption. On a network that you trust, set Encryption to “None, even for the \
                 password”, or use ?tls=none in SMTP_URL."
            ));
        }
        let parameters = TlsParameters::new(host.into()).map_err(|error| insecure(quote(error)))?;
        connection.starttls(parameters, &hello).await.map_err(|error| insecure(quote(error)))?;
    }
    if let Some(Login { user, password }) = config.login.clone() {
        let offers_tls = !connection.is_encrypted() && connection.can_starttls();
        if let Err(error) =
            connection.auth(DEFAULT_MECHANISMS, &Credentials::new(user, password)).await
        {
            return Err(refused_login(&error, offers_tls, config));
        }
    }
    Ok(connection)
}

fn refused_login(error: &Error, offers_tls: bool, config: &SmtpConfig) -> String {
    let reply = replies::quote(error, config);
    if error.is_client() && offers_tls {
        "The mail server takes a login only over an encrypted connection. Choose STARTTLS.".into()
    } else if error.is_client() {
        "The mail server offers no login with a password. If it needs none, leave the login empty."
            .into()
    } else if error.is_permanent() {
        format!(
            "The mail server refused the login. Check the user name and the password. It said: {reply}"
        )
    } else {
        format!("The mail server could not check the login at the moment: {reply}")
    }
}

async fn dial(host: &str, port: u16) -> Result<TcpStream, String> {
    let addresses = lookup_host((host, port))
        .await
        .map_err(|_| format!("No server named {host} was found. Check its spelling."))?;
    let unreachable = |error: std::io::Error| match error.kind() {
        ErrorKind::ConnectionRefused => format!(
            "Cannot connect to {host}:{port}: nothing is listening there. The server is down, or the port is wrong."
        ),
        _ => format!("Cannot connect to {host}:{port}: {error}."),
    };
    let stream = TcpStream::connect(&*Vec::from_iter(addresses)).await.map_err(unreachable)?;
    // lettre writes a mail's final dot apart, which Nagle's algorithm would hold for 40 ms.
    stream.set_nodelay(true).map_err(unreachable)?;
    Ok(stream)
}
