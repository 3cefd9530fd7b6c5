//! What the owner sends, and how sending is going.

pub mod alerts;
pub mod backlog;
pub mod broadcasts;
pub mod mail_admin;
pub mod preview;
pub mod reach;
pub mod times;
