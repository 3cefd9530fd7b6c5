-- Digests for webhook endpoints, and chats at other hosts than Slack's and Discord's.

-- When the next digest is queued. Null unless `events` has `digest.daily` or `digest.weekly`.
ALTER TABLE webhook_endpoints ADD COLUMN digest_due_at BIGINT;
-- `slack` or `discord`, for a service that takes the same messages. Null lets the URL's host decide.
ALTER TABLE webhook_endpoints ADD COLUMN chat_format TEXT;
