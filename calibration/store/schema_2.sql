-- The rounds in which trust is earned. Each row is one record of `certification/records.py`, and `id` is its hash.
CREATE TABLE round_records (
    sequence INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    criterion TEXT NOT NULL,
    language TEXT NOT NULL,
    record TEXT NOT NULL
);
CREATE TRIGGER rounds_never_change BEFORE UPDATE ON round_records
BEGIN SELECT RAISE(ABORT, 'rounds are append-only'); END;
CREATE TRIGGER rounds_never_go BEFORE DELETE ON round_records
BEGIN SELECT RAISE(ABORT, 'rounds are append-only'); END;

-- Each criterion's statuses as they were last worked out. They are derived, and hold only at that `revision`.
CREATE TABLE statuses (
    criterion TEXT PRIMARY KEY,
    revision TEXT NOT NULL,
    valid_from TEXT NOT NULL,
    valid_until TEXT NOT NULL,
    statuses TEXT NOT NULL
);

-- The parts of pools whose queued items go to reviewers before all others.
CREATE TABLE urgent_draws (
    criterion TEXT NOT NULL,
    pool TEXT NOT NULL REFERENCES pools,
    language TEXT NOT NULL,
    PRIMARY KEY (criterion, pool, language)
);

-- Like a verdict, a label has one only if it is older than its batch.
ALTER TABLE labels ADD COLUMN stored_at TEXT;

-- When someone last stated that the judge had not been tuned on the labels, and since when its prompt has been known.
ALTER TABLE scorings ADD COLUMN untuned_at TEXT;
ALTER TABLE scorings ADD COLUMN prompt_since TEXT;

-- A hash of the question's text, or 0 where there is none.
ALTER TABLE items ADD COLUMN question_key INTEGER NOT NULL DEFAULT 0;
UPDATE items SET question_key = (SELECT question_key_of(question) FROM texts WHERE item = items.id)
WHERE id IN (SELECT item FROM texts);

-- The label was withdrawn with all that its reviewer had given.
ALTER TABLE retractions ADD COLUMN set_aside INTEGER NOT NULL DEFAULT 0;

-- Only a slip from the app is as if it had never been given.
DROP VIEW labels_ever_given;
CREATE VIEW labels_ever_given AS
SELECT * FROM labels
WHERE value IS NOT NULL
  AND iif(batch IS NULL, id NOT IN (SELECT label FROM retractions WHERE NOT withdrawn), batch IN written);

CREATE TRIGGER restored_labels_mark_work AFTER DELETE ON retractions
BEGIN UPDATE project SET work = random(); END;

-- What each file of an import brought to a run: `times` says how often each item was given.
CREATE TABLE deliveries (
    batch INTEGER NOT NULL REFERENCES batches,
    run TEXT NOT NULL,
    file TEXT NOT NULL,
    times TEXT NOT NULL
);
INSERT INTO deliveries
SELECT brought_by, run, '', json_group_object(item, 1) FROM (
    SELECT batch AS brought_by, run, item FROM origins
    UNION SELECT value, run, item FROM origins, json_each(also)
)
WHERE brought_by IN written GROUP BY brought_by, run;
