//! Asks a provider whose address a visitor has. No token of the provider's outlives the request.

mod claims;
mod client;
mod description;
mod discovery;
mod flow;
mod github;
mod http;
mod identity;
mod oauth;
mod openid;
mod signatures;

pub use self::client::SignInClient;
pub use self::flow::{Secrets, Trip};
pub use self::identity::Identity;
