-- Keeping the line warm: sequences, rewards' coupons, digests and contests.

CREATE TABLE sequence_steps (
    id SORTED_TEXT PRIMARY KEY,
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    cause TEXT NOT NULL,
    -- For a step after a reward: that reward's number of referrals. Otherwise 0.
    reward BIGINT NOT NULL,
    delay BIGINT NOT NULL,
    -- 1 if each later friend brings it again.
    repeats BIGINT NOT NULL,
    subject TEXT NOT NULL,
    markdown TEXT NOT NULL,
    -- JSON.
    filter TEXT NOT NULL,
    -- Which of ours it began as. While it has our words, each person gets them in their language.
    starter TEXT,
    state TEXT NOT NULL,
    -- While earlier people are being added: how far through them that is, or empty at the start.
    reached_to TEXT,
    sent BIGINT NOT NULL DEFAULT 0,
    skipped BIGINT NOT NULL DEFAULT 0,
    unsubscribed BIGINT NOT NULL DEFAULT 0
);

CREATE INDEX sequence_steps_by_product ON sequence_steps (product, cause);

-- Who is owed a step, or has had it. Its key is what makes that happen once.
CREATE TABLE step_people (
    entry_id SORTED_TEXT NOT NULL,
    step_id SORTED_TEXT NOT NULL,
    -- When the step's delay began, so that editing the delay moves no row. Null once it is dealt with.
    waiting_since BIGINT,
    -- 1 once they have been counted as unsubscribing after it.
    unsubscribed BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (entry_id, step_id)
) /* clustered */;

CREATE INDEX step_people_waiting ON step_people (step_id, waiting_since) WHERE waiting_since IS NOT NULL;

-- A reward is named by its number of referrals.
CREATE TABLE coupons (
    id SORTED_TEXT PRIMARY KEY,
    product SORTED_TEXT NOT NULL,
    reward BIGINT NOT NULL,
    -- Null while someone is owed one that the pool did not have.
    code SORTED_TEXT,
    entry_id SORTED_TEXT
);

CREATE UNIQUE INDEX coupons_by_code ON coupons (product, code);
CREATE INDEX coupons_left ON coupons (product, reward, id) WHERE entry_id IS NULL;
CREATE INDEX coupons_by_entry ON coupons (entry_id) WHERE entry_id IS NOT NULL;

-- Friends at these are flagged, and still count.
CREATE TABLE throwaway_domains (
    domain SORTED_TEXT PRIMARY KEY
) /* clustered */;

CREATE TABLE digests (
    admin_id SORTED_TEXT PRIMARY KEY REFERENCES admins ON DELETE CASCADE,
    period TEXT NOT NULL,
    due_at BIGINT NOT NULL
);

CREATE TABLE contests (
    id SORTED_TEXT PRIMARY KEY,
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    starts_at BIGINT NOT NULL,
    ends_at BIGINT NOT NULL,
    -- JSON: the title, rules, prizes and time zone.
    terms TEXT NOT NULL,
    state TEXT NOT NULL,
    -- JSON: what has been made public, from the list's hash to the winners.
    outcome TEXT NOT NULL,
    -- When the background work next has something to do.
    due_at BIGINT,
    relay_failure TEXT,
    -- Raised by each of the owner's decisions that changes the list.
    revision BIGINT NOT NULL DEFAULT 0
);

CREATE INDEX contests_by_product ON contests (product, id);
CREATE INDEX contests_due ON contests (due_at) WHERE due_at IS NOT NULL;

-- The credits that were earned within a contest.
CREATE TABLE contest_credits (
    referrer_id SORTED_TEXT NOT NULL,
    contest_id SORTED_TEXT NOT NULL,
    friend_id SORTED_TEXT NOT NULL,
    -- An ID made when it counted, which settles ties.
    counted SORTED_TEXT NOT NULL,
    PRIMARY KEY (referrer_id, contest_id, friend_id)
) /* clustered */;

CREATE TABLE entrants (
    entry_id SORTED_TEXT NOT NULL,
    contest_id SORTED_TEXT NOT NULL,
    -- What stands for them in the public list.
    code TEXT NOT NULL,
    weight BIGINT NOT NULL,
    -- The `counted` of their latest credit.
    reached SORTED_TEXT NOT NULL,
    disqualified_for TEXT,
    -- 1 if they had left the waitlist when the list was published.
    was_out BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (entry_id, contest_id)
) /* clustered */;

CREATE INDEX entrants_in_order ON entrants (contest_id, weight DESC, reached);

-- The published list, byte for byte. It holds no address, and outlasts every erasure.
CREATE TABLE contest_lists (
    contest_id SORTED_TEXT NOT NULL REFERENCES contests ON DELETE CASCADE,
    part BIGINT NOT NULL,
    lines TEXT NOT NULL,
    PRIMARY KEY (contest_id, part)
);
