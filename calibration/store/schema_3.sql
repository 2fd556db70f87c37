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
