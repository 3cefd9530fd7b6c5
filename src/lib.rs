//! A launch waitlist in one binary. `docs/architecture.md` explains how it fits together.

mod cli;
#[cfg(any(test, feature = "fuzz"))]
#[doc(hidden)]
pub mod fuzz;

pub use cli::main;
