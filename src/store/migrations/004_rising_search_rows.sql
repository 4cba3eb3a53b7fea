-- A row of `search` is rank << 60 | (2^60 - 1 - turn key). vis builds the index anew for that.
-- All that one transaction of an import adds becomes one segment, which leaves less to merge.
INSERT INTO search (search, rank) VALUES ('hashsize', 16777216);
-- Merging eight segments at a time writes each word fewer times than four does.
INSERT INTO search (search, rank) VALUES ('automerge', 8);
