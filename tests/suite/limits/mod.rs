//! What keeps floods and scripts out, and lets crowds in.

mod captcha;
mod crowds;
mod floods;
mod redis;
mod request_limits;
mod sizes;
