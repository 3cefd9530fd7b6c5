//! The sentences about a waiting person's rank. Each changes only when what it says does.

use crate::Page;
use actions::line::entries::status::Overview;
use actions::mail::backlog;
use clock::MINUTE;
use domain::access::autopilot::Plan;
use domain::products::Order;
use i18n::Phrase;

/// Where they started, how far they have come, and what their friends count for.
pub fn story(page: &Page, view: &Overview) -> Vec<Phrase> {
    let Overview { entry, place, rank_with_one_more, product, .. } = view;
    let standing = &entry.standing;
    let settings = &product.settings;
    let mut story = match settings.order {
        Order::Confirmed => vec![page.say("story-joined").number("position", place.position)],
        // The order of confirming says nothing about such a line.
        Order::Joined => vec![page.say("story-by-joining")],
    };
    let Some(rank) = place.rank else { return story };
    let gained = place.position - rank;
    if standing.came_back_at.is_some() {
        story.push(page.say("story-came-back"));
    } else if settings.order == Order::Joined {
        if view.was_passed {
            story.push(page.say("story-passed"));
        }
    } else if gained > 0 {
        story.push(page.say("story-forward").number("places", gained));
    } else if gained < 0 {
        story.push(page.say("story-back").number("places", -gained));
    }
    let scored = standing.scored_referrals();
    if scored > 0 && settings.boost > 0 {
        story.push(
            page.say("story-friends")
                .number("count", scored)
                .number("places", scored * settings.boost),
        );
    } else if standing.referrals > 0 {
        story.push(page.say("story-friends-no-gain").number("count", standing.referrals));
    }
    match rank_with_one_more.filter(|next| *next < rank && settings.invites_sharing()) {
        Some(next) => story.push(page.say("story-one-more").number("rank", next)),
        None if rank == 1 => story.push(page.say("story-first")),
        None => {}
    }
    if product.counters.is_reordering() {
        story.push(page.say("story-reranking"));
    }
    story
}

/// Only where a schedule says when, and how many.
pub fn estimate(page: &Page, view: &Overview) -> Option<Phrase> {
    let autopilot = view.product.settings.autopilot.as_ref()?;
    let rank = view.rank_for_autopilot?;
    let Plan::Daily { size, .. } = autopilot.plan else { return None };
    let now = page.app.clock.now();
    let wait = autopilot.turn_of(rank, now)?.since(now).max(MINUTE);
    // At a small quota, the invites can take longer to leave than the waves to come.
    let mailed_in = backlog::last_known(&page.app).time_for_more(rank)?;
    Some(page.say("status-estimate").number("size", size).about("wait", wait.max(mailed_in)))
}
