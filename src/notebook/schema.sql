-- A page is its file. This holds only what the file cannot say.
CREATE TABLE pages (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    parent_id TEXT,
    created_ms INTEGER NOT NULL
);

CREATE TABLE ideas (
    seq INTEGER PRIMARY KEY,
    _id TEXT NOT NULL UNIQUE,
    content TEXT NOT NULL,
    title TEXT,
    type TEXT NOT NULL,
    tags TEXT NOT NULL,
    parent TEXT,
    created INTEGER NOT NULL,
    color TEXT
);
CREATE INDEX ideas_by_type ON ideas (type);
CREATE INDEX ideas_by_parent ON ideas (parent);

CREATE VIRTUAL TABLE idea_words USING fts5 (content, tags, content = ideas, content_rowid = seq, tokenize = trigram);
CREATE TRIGGER idea_added AFTER INSERT ON ideas BEGIN
    INSERT INTO idea_words (rowid, content, tags) VALUES (new.seq, new.content, new.tags);
END;
CREATE TRIGGER idea_changed AFTER UPDATE ON ideas BEGIN
    INSERT INTO idea_words (idea_words, rowid, content, tags) VALUES ('delete', old.seq, old.content, old.tags);
    INSERT INTO idea_words (rowid, content, tags) VALUES (new.seq, new.content, new.tags);
END;

CREATE TABLE edges (
    _id TEXT NOT NULL,
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    type TEXT NOT NULL,
    weight REAL NOT NULL,
    context TEXT,
    UNIQUE (source, target, type)
);
CREATE INDEX edges_by_target ON edges (target);

-- Users' tables are rows of these two, so that no name of theirs is ever part of a statement.
CREATE TABLE tables (name TEXT PRIMARY KEY, columns TEXT NOT NULL); -- a JSON list
CREATE TABLE cells (
    name TEXT NOT NULL,
    _id TEXT NOT NULL,
    data TEXT NOT NULL, -- a JSON object
    UNIQUE (name, _id)
);
