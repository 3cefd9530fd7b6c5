//! Shrunk stories that broke a truth.

use super::story::Step::{self, *};

const ANN: &str = "ann@a.example";
const BOB: &str = "bob@b.example";

fn member(who: &'static str) -> Step {
    JoinAndConfirm { who, through: None }
}

async fn holds(story: &[Step]) {
    if let Err(failure) = super::play(story).await {
        panic!("at step {}, {}", failure.steps, failure.message);
    }
}

#[tokio::test]
async fn a_link_from_before_an_erasure_unsubscribes_the_address_that_has_joined_again() {
    holds(&[member(ANN), Broadcast, Erase(ANN), member(ANN), Unsubscribe(ANN), Broadcast]).await;
}

#[tokio::test]
async fn no_coupon_is_spent_on_someone_who_is_not_mailed() {
    holds(&[
        member(ANN),
        Import { who: ANN, status: "unsubscribed" },
        AddReward { friends: 1 },
        AddCoupon { reward: 0 },
        JoinAndConfirm { who: BOB, through: Some(ANN) },
        Resubscribe(ANN),
    ])
    .await;
}
