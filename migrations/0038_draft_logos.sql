-- The logo that was uploaded to the draft. Only the console serves it, until it is published.
ALTER TABLE pages ADD COLUMN draft_logo_media_type TEXT;
ALTER TABLE pages ADD COLUMN draft_logo_base64 TEXT;
