//! Gives libFuzzer the check that `FUZZ_CHECK` names. `run` builds and starts it.

#![no_main]

use std::sync::LazyLock;

use waitlist::fuzz::{CHECKS, Check};

static CHECK: LazyLock<Check> = LazyLock::new(|| {
    let wanted = std::env::var("FUZZ_CHECK").unwrap_or_default();
    CHECKS.iter().find(|(name, _)| *name == wanted).expect("FUZZ_CHECK names a check").1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| CHECK(input));
