-- Format 4, the first that was released. Never edit this: a change is a new file beside it.

-- Each prefix (system prompt and tool list) is kept once, however many sessions use it.
CREATE TABLE prefixes (
    id INTEGER PRIMARY KEY,
    sha256 TEXT NOT NULL UNIQUE,
    data TEXT NOT NULL
);

CREATE TABLE sessions (
    key INTEGER PRIMARY KEY, -- the creation time in ms, made unique
    id TEXT NOT NULL UNIQUE,
    name TEXT,
    workspace TEXT NOT NULL,
    channel TEXT NOT NULL,
    group_name TEXT,
    parent_id TEXT,
    created_at INTEGER NOT NULL,
    modified_at INTEGER NOT NULL,
    ran_in TEXT, -- the workspace of the latest turn that ran on this store
    prefix_id INTEGER,
    prefix_version INTEGER NOT NULL DEFAULT 0,
    title TEXT NOT NULL,
    goal TEXT
);
CREATE INDEX sessions_by_time ON sessions (modified_at);
CREATE INDEX sessions_by_workspace ON sessions (workspace, modified_at);
CREATE INDEX sessions_by_channel ON sessions (channel, modified_at);
CREATE INDEX sessions_by_run ON sessions (ran_in, modified_at) WHERE ran_in IS NOT NULL;
CREATE INDEX sessions_by_group ON sessions (group_name, modified_at) WHERE group_name IS NOT NULL;
CREATE INDEX sessions_by_parent ON sessions (parent_id) WHERE parent_id IS NOT NULL;
CREATE UNIQUE INDEX sessions_by_name ON sessions (workspace, name) WHERE name IS NOT NULL;

CREATE TABLE turns (
    key INTEGER PRIMARY KEY, -- session key << 18 | place in the session
    id TEXT NOT NULL,
    status TEXT NOT NULL,
    standing TEXT NOT NULL,
    provider TEXT NOT NULL,
    model TEXT NOT NULL,
    steps INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    reasoning_tokens INTEGER NOT NULL,
    cost_usd REAL,
    created_at INTEGER NOT NULL,
    started_at INTEGER,
    completed_at INTEGER,
    exit_code INTEGER,
    idempotency_key TEXT,
    request_hash TEXT,
    answer, -- the number of the step whose prose it is, so that the text is kept once; else the text
    details TEXT, -- JSON: the record's other fields, where any is set
    request TEXT NOT NULL
);
CREATE INDEX turns_by_time ON turns (created_at);
CREATE INDEX turns_unsuccessful ON turns (created_at) WHERE status IN ('failed', 'cancelled', 'interrupted');
CREATE INDEX turns_unfinished ON turns (key) WHERE completed_at IS NULL;
CREATE UNIQUE INDEX turns_by_idempotency_key ON turns (idempotency_key) WHERE idempotency_key IS NOT NULL;

CREATE TABLE blocks (
    turn_key INTEGER NOT NULL,
    id INTEGER NOT NULL,
    replay TEXT,
    data TEXT NOT NULL,
    UNIQUE (turn_key, id)
);

-- An event points to its turn and block where those hold its content.
CREATE TABLE events (
    session_key INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    turn_key INTEGER NOT NULL,
    ts INTEGER NOT NULL,
    type TEXT NOT NULL,
    block_id INTEGER,
    data TEXT,
    PRIMARY KEY (session_key, seq)
) WITHOUT ROWID;

CREATE TABLE attachments (
    session_key INTEGER NOT NULL,
    place INTEGER NOT NULL,
    turn_key INTEGER, -- the turn that gave it to the model
    filename TEXT NOT NULL,
    data TEXT NOT NULL,
    sent TEXT, -- JSON: the form in which the model gets it
    pending TEXT, -- how it is yet to reach the model
    PRIMARY KEY (session_key, place)
) WITHOUT ROWID;

-- File contents, each kept once, for as long as a session refers to it.
CREATE TABLE blobs (
    sha256 TEXT NOT NULL UNIQUE,
    data BLOB NOT NULL
);
CREATE TABLE blob_users (
    session_key INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    PRIMARY KEY (session_key, sha256)
) WITHOUT ROWID;
CREATE INDEX blob_users_by_blob ON blob_users (sha256);

CREATE TABLE settings (
    scope TEXT NOT NULL, -- group or session
    owner TEXT NOT NULL, -- the group's name, or the session's id
    key TEXT NOT NULL,
    value TEXT NOT NULL, -- JSON
    PRIMARY KEY (scope, owner, key)
) WITHOUT ROWID;
CREATE TRIGGER settings_go_with_their_session AFTER DELETE ON sessions BEGIN
    DELETE FROM settings WHERE scope = 'session' AND owner = old.id;
END;

-- A row for each title and each part of a turn: rank << 60 | (2^60 - 1 - turn key). vis cuts the words itself.
CREATE VIRTUAL TABLE search USING fts5 (words, content = '', columnsize = 0, tokenize = 'ascii');
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);
-- All that one transaction of an import adds becomes one segment, which leaves less to merge.
INSERT INTO search (search, rank) VALUES ('hashsize', 16777216);
-- Merging eight segments at a time writes each word fewer times than four does.
INSERT INTO search (search, rank) VALUES ('automerge', 8);
CREATE TABLE search_rows (
    id INTEGER PRIMARY KEY,
    fingerprint INTEGER NOT NULL -- of the words that were indexed
);
-- Has a row while deleted words are hidden in the index, but not yet gone from it.
CREATE TABLE owed_merges (id INTEGER PRIMARY KEY);

-- What a turn did to files, or an `apply` after that turn. The files' contents are in `blobs`.
CREATE TABLE change_sets (
    id INTEGER PRIMARY KEY,
    turn_key INTEGER NOT NULL,
    data TEXT NOT NULL -- JSON
);
CREATE INDEX change_sets_by_turn ON change_sets (turn_key);

-- What extensions keep between runs. Under the empty name, what vis keeps with a session.
CREATE TABLE extension_state (
    extension TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, -- JSON
    UNIQUE (extension, key)
);
