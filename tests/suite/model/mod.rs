//! Random stories across all features, with a few plain truths checked after each step.
//!
//! A new feature joins by adding a [`Step`] in `story.rs`, and what it does in a file such as
//! `visitors.rs` or `owner.rs`. `MODEL_SEEDS=1000..2000` plays other stories than the usual ones.

mod found;
mod letting_in;
mod owner;
mod story;
mod tickets;
mod truths;
mod visitors;
mod world;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;

use story::Step;
use world::World;

const USUAL_SEEDS: Range<u64> = 0..8;

struct Failure {
    /// How many steps it took.
    steps: usize,
    /// The truth that was broken, then a colon and the details.
    message: String,
}

impl Failure {
    fn truth(&self) -> &str {
        self.message.split([':', '\n']).next().unwrap()
    }
}

/// Plays a story on a new server.
async fn play(story: &[Step]) -> Result<(), Failure> {
    let mut world = World::new().await;
    for (index, step) in story.iter().enumerate() {
        let message = match AssertUnwindSafe(world.take(*step)).catch_unwind().await {
            Ok(Ok(())) => continue,
            Ok(Err(error)) => format!("{error:#}"),
            Err(panic) => format!("a step panicked: {:?}", panic.downcast_ref::<String>()),
        };
        return Err(Failure { steps: index + 1, message });
    }
    Ok(())
}

/// Leaves out ever shorter runs of steps, for as long as the same truth is still broken.
async fn shrink(mut story: Vec<Step>, mut failure: Failure) -> String {
    story.truncate(failure.steps);
    for run in [8, 4, 2, 1, 1] {
        let mut start = 0;
        while start + run < story.len() {
            let shorter = [&story[..start], &story[start + run..]].concat();
            match play(&shorter).await {
                Err(again) if again.truth() == failure.truth() => {
                    story = shorter[..again.steps].to_vec();
                    failure = again;
                }
                _ => start += run,
            }
        }
    }
    let lines: Vec<_> = story.iter().map(|step| format!("    {step:?},\n")).collect();
    format!("{}\n{}", failure.message, lines.concat())
}

fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("MODEL_SEEDS") else { return USUAL_SEEDS };
    let (first, end) = range.split_once("..").expect("MODEL_SEEDS is like 1000..2000");
    first.parse().unwrap()..end.parse().unwrap()
}

#[tokio::test]
async fn the_plain_truths_hold_through_random_stories() {
    let mut broken = BTreeMap::new();
    for seed in seeds() {
        println!("Seed {seed}");
        let story = story::invent(seed);
        let Err(failure) = play(&story).await else { continue };
        let truth = failure.truth().to_owned();
        println!("Step {}: {}", failure.steps, failure.message);
        if let Entry::Vacant(first) = broken.entry(truth) {
            println!("Shrunk: {}", shrink(story, failure).await);
            first.insert(seed);
        }
    }
    assert!(broken.is_empty(), "broken, with the first seed of each: {broken:#?}");
}
