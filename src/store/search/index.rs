//! Puts words into the index and takes them out.
//!
//! FTS5 can take a row out of a table with no text only if it is given the same words again. So each
//! row's fingerprint is kept, and where the words no longer come out the same (after a new Unicode
//! version, say) the index is built anew rather than left with stale words.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use sha2::{Digest, Sha256};

use super::Rank;
use super::camel_case::{BOUNDARY, for_each_part};
use super::words::for_each_word;
use crate::protocol::{Result, Turn};
use crate::store::connection::Unindexed;
use crate::store::error::damaged;
use crate::store::keys::POSITION_BITS;
use crate::store::{SessionKey, Store, TurnKey};

const MAX_GATHERED_BYTES: usize = 8 << 20;
/// A row of `search_rows` with this id says that the index was dropped, and is yet to be filled again.
const INCOMPLETE: i64 = -1;
/// The row of `search_rows` with this id has the index's version. One of the first release has no such row.
const VERSION_ROW: i64 = -2;
/// An index of an earlier version still finds what it did, so only a search builds it anew. That keeps a store that is
/// full, damaged or read-only readable, which a migration would not.
const VERSION: i64 = 3;
const TURNS_PER_REFILL: usize = 50;

/// How words leave the index.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Erasure {
    /// At once, and slowly: a page is rewritten for each word.
    InPlace,
    /// They are marked, which hides them; they go with [`Store::merge_index`].
    Marked,
}

/// Words by row. FTS5 writes a new segment whenever a row is below the one before, and at many
/// statements on other tables; so it gets rows together, and in order.
type WordsByRow = BTreeMap<i64, String>;

impl Store {
    pub(in crate::store) fn index_title(&self, session: SessionKey) -> Result<()> {
        self.write(|| Ok(self.connection().transaction.unindexed.borrow_mut().titles.insert(session))).map(drop)
    }

    /// Call this as the turn starts, for its request (until then that may be edited), and as it ends.
    pub fn index_turn(&self, key: TurnKey) -> Result<()> {
        self.write(|| Ok(self.connection().transaction.unindexed.borrow_mut().turns.insert(key))).map(drop)
    }

    /// Has the open transaction build the whole index anew.
    pub(in crate::store) fn rebuild_index(&self) {
        self.connection().transaction.unindexed.borrow_mut().needs_rebuild = true;
    }

    pub(in crate::store) fn update_index(&self) -> Result<()> {
        let Unindexed { mut titles, mut turns, needs_rebuild } = self.connection().transaction.unindexed.take();
        if needs_rebuild {
            self.clear_index()?;
            titles = BTreeSet::from_iter(self.rows("SELECT key FROM sessions", [], |row| row.get(0))?);
            turns = BTreeSet::from_iter(self.rows("SELECT key FROM turns", [], |row| row.get(0))?);
        }
        let titles = titles.into_iter().map(|session| self.title_rows(session));
        let (mut gathered, mut bytes) = (WordsByRow::new(), 0);
        for rows in titles.chain(turns.into_iter().map(|key| self.turn_rows(key))) {
            let rows = rows?;
            bytes += rows.values().map(String::len).sum::<usize>();
            gathered.extend(rows);
            if bytes > MAX_GATHERED_BYTES {
                self.add_rows(std::mem::take(&mut gathered))?;
                bytes = 0;
            }
        }
        self.add_rows(gathered)
    }

    fn clear_index(&self) -> Result<()> {
        let sql = "INSERT INTO search (search) VALUES ('delete-all'); DELETE FROM search_rows";
        self.connection().db.execute_batch(sql)?;
        self.set_index_version()
    }

    /// Call this while the index is empty.
    pub(in crate::store) fn set_index_version(&self) -> Result<()> {
        self.execute("INSERT INTO search_rows VALUES (?, ?)", [VERSION_ROW, VERSION]).map(drop)
    }

    pub fn is_index_current(&self) -> Result<bool> {
        let version = self.value::<i64>("SELECT fingerprint FROM search_rows WHERE id = ?", [VERSION_ROW])?;
        Ok(version.is_some_and(|version| version >= VERSION))
    }

    /// Builds an index of an earlier version anew, wholly or not at all. A dropped one is left for `delete` to fill.
    pub fn upgrade_index(&self) -> Result<()> {
        if self.is_index_current()? || !self.is_index_complete()? {
            return Ok(());
        }
        self.write(|| {
            // Another search may have got here before us.
            if !self.is_index_current()? {
                self.rebuild_index();
            }
            Ok(())
        })
    }

    /// Frees all the index's pages, which takes next to no room. Call this in a write transaction.
    pub(in crate::store) fn drop_index(&self) -> Result<()> {
        self.clear_index()?;
        self.execute("DELETE FROM owed_merges", [])?;
        self.execute("INSERT INTO search_rows VALUES (?, 0)", [INCOMPLETE]).map(drop)
    }

    pub(in crate::store) fn is_index_complete(&self) -> Result<bool> {
        Ok(self.value::<i64>("SELECT 1 FROM search_rows WHERE id = ?", [INCOMPLETE])?.is_none())
    }

    /// Adds what the index lacks since it was dropped, in small transactions.
    pub(in crate::store) fn refill_index(&self, after_step: &dyn Fn() -> Result<()>) -> Result<()> {
        if self.is_index_complete()? {
            return Ok(());
        }
        // No turn has the first key of a session's range, so it stands for the title.
        let sql = "SELECT key FROM turns UNION ALL SELECT key << ? FROM sessions ORDER BY 1 DESC";
        for keys in self.rows(sql, [POSITION_BITS], |row| row.get::<_, TurnKey>(0))?.chunks(TURNS_PER_REFILL) {
            self.write_and_yield(|| keys.iter().try_for_each(|&key| self.index_if_present(key)))?;
            after_step()?;
        }
        self.write(|| self.execute("DELETE FROM search_rows WHERE id = ?", [INCOMPLETE])).map(drop)
    }

    fn index_if_present(&self, key: TurnKey) -> Result<()> {
        let session = key.session();
        if self.value::<i64>("SELECT 1 FROM turns WHERE key = ?", [key])?.is_some() {
            self.index_turn(key)
        } else if self.has_session(session)? {
            self.index_title(session)
        } else {
            Ok(())
        }
    }

    fn title_rows(&self, session: SessionKey) -> Result<WordsByRow> {
        Ok(WordsByRow::from([(Rank::Title.rows(session).1, indexed_words(&self.title(session)?))]))
    }

    /// The parts of the turn that can no longer change.
    fn turn_rows(&self, key: TurnKey) -> Result<WordsByRow> {
        let turn = self.turn(key)?;
        let ranks: &[_] = match turn {
            Turn { completed_at: Some(_), .. } => &[Rank::Request, Rank::Reply, Rank::Thinking, Rank::Tool],
            Turn { started_at: Some(_), .. } => &[Rank::Request],
            _ => &[],
        };
        ranks.iter().map(|&rank| Ok((rank.row(key), indexed_words(&self.searched_text(&turn, rank)?)))).collect()
    }

    /// Adds the rows that are not in the index yet.
    fn add_rows(&self, rows: WordsByRow) -> Result<()> {
        let mut new = Vec::new();
        for (row, words) in rows.into_iter().filter(|(_, words)| !words.is_empty()) {
            if self.execute("INSERT OR IGNORE INTO search_rows VALUES (?, ?)", (row, fingerprint(&words)))? > 0 {
                new.push((row, words));
            }
        }
        for row in new {
            self.execute("INSERT INTO search (rowid, words) VALUES (?, ?)", row)?;
        }
        Ok(())
    }

    /// Call this before the title changes.
    pub(in crate::store) fn reindex_title(&self, session: SessionKey) -> Result<()> {
        self.remove_rows(self.title_rows(session)?, Erasure::InPlace)?;
        self.index_title(session)
    }

    /// Call this before the turn's text changes.
    pub(in crate::store) fn reindex_turn(&self, key: TurnKey) -> Result<()> {
        self.remove_rows(self.turn_rows(key)?, Erasure::InPlace)?;
        self.index_turn(key)
    }

    /// A NUL in a request is the mark of a zeroed block, unless its words are those that were indexed.
    pub(in crate::store) fn check_request(&self, key: TurnKey, turn: &Turn) -> Result<()> {
        if !turn.request.contains('\0') {
            return Ok(());
        }
        self.check_words(Rank::Request.row(key), &self.searched_text(turn, Rank::Request)?)
    }

    /// As [`Self::check_request`].
    pub(in crate::store) fn check_title(&self, session: SessionKey, title: &str) -> Result<()> {
        if title.contains('\0') { self.check_words(Rank::Title.rows(session).1, title) } else { Ok(()) }
    }

    fn check_words(&self, row: i64, text: &str) -> Result<()> {
        match self.value::<i64>("SELECT fingerprint FROM search_rows WHERE id = ?", [row])? {
            Some(known) if as_indexed(indexed_words(text), known).is_none() => {
                Err(damaged("a part of a text was zeroed"))
            }
            _ => Ok(()),
        }
    }

    /// Call this before the sessions are deleted.
    pub(in crate::store) fn unindex_sessions(&self, sessions: &[SessionKey], erasure: Erasure) -> Result<()> {
        let mut rows = WordsByRow::new();
        for &session in sessions {
            rows.extend(self.title_rows(session)?);
            for key in self.all_turns(session)? {
                rows.extend(self.turn_rows(key)?);
            }
        }
        self.remove_rows(rows, erasure)
    }

    /// Removes the rows that are in the index.
    fn remove_rows(&self, rows: WordsByRow, erasure: Erasure) -> Result<()> {
        let mut indexed = Vec::new();
        for (row, words) in rows {
            let known = self.value::<i64>("DELETE FROM search_rows WHERE id = ? RETURNING fingerprint", [row])?;
            match known.map(|known| as_indexed(words, known)) {
                Some(Some(words)) => indexed.push((row, words)),
                Some(None) => self.rebuild_index(),
                None => {}
            }
        }
        let set_secure_delete = "INSERT INTO search (search, rank) VALUES ('secure-delete', ?)";
        if erasure == Erasure::Marked {
            self.execute(set_secure_delete, [false])?;
        }
        for row in indexed {
            self.execute("INSERT INTO search (search, rowid, words) VALUES ('delete', ?, ?)", row)?;
        }
        if erasure == Erasure::Marked {
            self.execute(set_secure_delete, [true])?;
        }
        Ok(())
    }

    /// Merges the index into one segment, which drops what was marked. Others can write meanwhile.
    pub(in crate::store) fn merge_index(&self, pages_per_step: i64, after_step: &dyn Fn() -> Result<()>) -> Result<()> {
        // A negative count begins a merge of everything, and a positive one goes on with it.
        let mut pages = -pages_per_step;
        loop {
            let changes = self.connection().db.total_changes();
            self.write_and_yield(|| self.execute("INSERT INTO search (search, rank) VALUES ('merge', ?)", [pages]))?;
            if self.connection().db.total_changes() - changes < 2 {
                return Ok(());
            }
            after_step()?;
            pages = pages_per_step;
        }
    }
}

/// The words of `text`, and after them the parts of each different name in camel case. Each has a space after it.
fn indexed_words(text: &str) -> String {
    let (mut words, mut parts, mut seen) = (String::with_capacity(text.len() + 1), String::new(), HashSet::new());
    for_each_word(text, |word, span| {
        words.extend([word, " "]);
        let mut own = String::new();
        for_each_part(text, span.clone(), |part, _| own.extend([part, " "]));
        if !own.is_empty() && seen.insert(&text[span]) {
            parts.extend([BOUNDARY, " ", &own]);
        }
    });
    words + &parts
}

/// The words that a row with this fingerprint was given: all of these, or in the first release those before the parts.
fn as_indexed(mut words: String, known: i64) -> Option<String> {
    if fingerprint(&words) == known {
        return Some(words);
    }
    words.truncate(words.find(BOUNDARY)?);
    (fingerprint(&words) == known).then_some(words)
}

fn fingerprint(words: &str) -> i64 {
    Sha256::digest(words).iter().take(6).fold(0, |number, &byte| number << 8 | i64::from(byte))
}
