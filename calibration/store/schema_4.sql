-- It changes with each draw, and `content` no longer does, so that what is kept of the verdicts outlasts a draw.
ALTER TABLE project ADD COLUMN draws INTEGER NOT NULL DEFAULT 0;
