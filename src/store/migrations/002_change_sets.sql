-- What a turn did to files, or an `apply` after that turn. The files' contents are in `blobs`.
CREATE TABLE change_sets (
    id INTEGER PRIMARY KEY,
    turn_key INTEGER NOT NULL,
    data TEXT NOT NULL -- JSON
);
CREATE INDEX change_sets_by_turn ON change_sets (turn_key);
