-- 1 for a logo that is stored as it was uploaded, with whatever its file says of where and when it
-- was made. Such a logo is reduced to its pixels before anyone gets it.
ALTER TABLE logos ADD COLUMN is_original BIGINT NOT NULL DEFAULT 1;
