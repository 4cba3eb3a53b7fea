CREATE TABLE extension_state (
    extension TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, -- JSON
    UNIQUE (extension, key)
);
