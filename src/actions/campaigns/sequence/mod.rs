//! A product's sequence: mails that each person gets automatically, one for each step.

mod editing;
mod pacing;
mod sending;
mod unsubscribes;

pub use editing::{
    count_earlier, delete, get, reach_earlier, save, send_test, switch, unknown_reward,
};
pub use sending::step;
pub use unsubscribes::count_unsubscribing;
