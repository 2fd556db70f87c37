-- Nothing reads these. `user_version` alone counts the migrations.
DROP TABLE configs;
DROP TABLE IF EXISTS _sqlite_migrations;

-- A content key is a hash of the text that a criterion shows. Labels and verdicts match on it.
ALTER TABLE verdicts RENAME COLUMN subject TO content_key;
ALTER TABLE calls RENAME COLUMN subject TO content_key;
ALTER TABLE replaced_verdicts RENAME COLUMN subject TO content_key;
ALTER TABLE labels RENAME COLUMN subject TO content_key;
ALTER TABLE members RENAME COLUMN subject TO content_key;
ALTER TABLE tallies RENAME COLUMN subject TO content_key;
ALTER TABLE leases RENAME COLUMN subject TO content_key;
ALTER TABLE reveals RENAME COLUMN subject TO content_key;

DROP VIEW standing_labels;
CREATE VIEW active_labels AS
SELECT * FROM labels
WHERE (batch IS NULL OR batch IN written) AND id NOT IN (SELECT label FROM retractions);

DROP VIEW standing_members;
CREATE VIEW active_members AS
SELECT members.*, items.language AS item_language FROM members JOIN items ON items.id = members.item
WHERE items.batch IN committed;

-- Of a judge that miyar fitted to labels: the JSON of its `Fit`.
ALTER TABLE scorings ADD COLUMN fit TEXT;

-- Each panel that `miyar panel` made. Its numbers are its judge's `config`, and it lasts while its batch is committed.
CREATE TABLE panels (
    batch INTEGER PRIMARY KEY REFERENCES batches,
    judge INTEGER NOT NULL REFERENCES judges,
    criterion TEXT NOT NULL,
    fit TEXT NOT NULL
);

-- The answers that a split left to people. They are no random sample, so they are in the queue without being in a pool.
CREATE TABLE routed (
    criterion TEXT NOT NULL,
    content_key INTEGER NOT NULL,
    item TEXT NOT NULL REFERENCES items,
    position INTEGER NOT NULL,
    PRIMARY KEY (criterion, content_key)
) WITHOUT ROWID;

-- How much the project held when `miyar route` last ran, in one language or in `all`.
CREATE TABLE routings (
    criterion TEXT NOT NULL,
    judge TEXT NOT NULL,
    language TEXT NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (criterion, judge, language)
) WITHOUT ROWID;

-- Each prompt that `miyar tune` wrote, by its digest, with what it could have learnt from.
CREATE TABLE tuned_prompts (
    criterion TEXT NOT NULL,
    prompt TEXT NOT NULL,
    prompt_since TEXT NOT NULL,
    fit TEXT NOT NULL,
    PRIMARY KEY (criterion, prompt)
);

-- The replies that tuning has paid for, by a hash of their request. A stopped run replays them.
CREATE TABLE tuning_replies (request TEXT PRIMARY KEY, reply TEXT NOT NULL);

CREATE TRIGGER splits_mark_work AFTER INSERT ON round_records WHEN NEW.record LIKE '{"kind":"split"%'
BEGIN UPDATE project SET work = random(); END;

-- The turns before the question, as a JSON list of [role, content].
ALTER TABLE texts ADD COLUMN history TEXT;

-- The flags that an import's files were read with, for the next file whose headers have the same hash.
CREATE TABLE layouts (
    batch INTEGER NOT NULL REFERENCES batches,
    shape TEXT NOT NULL,
    layout TEXT NOT NULL,
    PRIMARY KEY (batch, shape)
);
-- A reviewer's tries at items with a settled label, both in the order shown. They are no labels, and count for nothing.
CREATE TABLE practice (
    reviewer TEXT NOT NULL,
    criterion TEXT NOT NULL,
    content_key INTEGER NOT NULL,
    version TEXT NOT NULL,
    value TEXT NOT NULL,
    settled TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (reviewer, criterion, content_key)
) WITHOUT ROWID;

-- The items on each person's last sheet, which other people's sheets leave out.
CREATE TABLE sheet_rows (
    criterion TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    item TEXT NOT NULL,
    expires_at TEXT NOT NULL,
    PRIMARY KEY (criterion, reviewer, item)
) WITHOUT ROWID;

-- Their link was ended. Someone who never had one may still label on this machine, or in a sheet.
ALTER TABLE team ADD COLUMN revoked INTEGER NOT NULL DEFAULT 0;
