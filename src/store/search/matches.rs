//! Finds the sessions that match a query. The work follows the rows asked for, not the store's size.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet, VecDeque};

use super::{Query, Rank};
use crate::protocol::{Error, Kind, Result};
use crate::store::{SessionFilter, SessionKey, Store, TurnKey};

/// Starting a query costs about as much as reading this many rows from it.
const ROWS_PER_READ: i64 = 32;
/// A filter that lets fewer sessions through is read whole, and the search skips from one to the next.
const FEW_SESSIONS: usize = 5000;

/// A session that matches.
#[derive(Debug)]
pub struct Found {
    pub session: SessionKey,
    /// The best rank that the session matches in.
    pub rank: Rank,
    newest: [Option<TurnKey>; Rank::ALL.len()],
}

impl Found {
    pub fn is_in(&self, rank: Rank) -> bool {
        self.newest[rank as usize].is_some()
    }

    /// The newest turn that matches in this rank.
    pub fn turn_in(&self, rank: Rank) -> Option<TurnKey> {
        self.newest[rank as usize].filter(|_| rank != Rank::Title)
    }

    /// The newest turn that matches in the best rank that any turn does.
    pub fn best_turn(&self) -> Option<TurnKey> {
        Rank::ALL.into_iter().find_map(|rank| self.turn_in(rank))
    }
}

/// Reads the matching rows in rising order, as far as `ceiling`.
struct MatchCursor<'a> {
    store: &'a Store,
    expression: &'a str,
    ceiling: i64,
    ahead: VecDeque<i64>,
    has_more: bool,
}

impl<'a> MatchCursor<'a> {
    fn new(store: &'a Store, expression: &'a str, ceiling: i64) -> Self {
        Self { store, expression, ceiling, ahead: VecDeque::new(), has_more: true }
    }

    /// The lowest match from `floor` on, which must not fall from call to call.
    fn seek(&mut self, floor: i64) -> Result<Option<i64>> {
        while self.ahead.pop_front_if(|row| *row < floor).is_some() {}
        if self.ahead.is_empty() && self.has_more {
            let sql = "SELECT rowid FROM search(?) WHERE rowid >= ? AND rowid <= ? ORDER BY rowid LIMIT ?";
            let params = (self.expression, floor, self.ceiling, ROWS_PER_READ);
            self.ahead = self.store.rows(sql, params, |row| row.get(0))?.into();
            self.has_more = self.ahead.len() as i64 == ROWS_PER_READ;
        }
        Ok(self.ahead.front().copied())
    }
}

impl Store {
    /// By rank, then the most recently begun first; from the one that follows `after`.
    pub fn search(
        &self,
        query: &Query,
        filter: &SessionFilter,
        after: Option<SessionKey>,
        limit: Option<usize>,
    ) -> Result<Vec<Found>> {
        if !self.is_index_complete()? {
            return Err(Error::new(
                Kind::Store,
                "the search index was dropped to free a full disk, and is not whole yet",
            )
            .with_hint(
                "once there is room, `vis sessions prune --older-than 0 --yes` builds it, and deletes nothing",
            ));
        }
        let Some(expression) = query.expression() else { return Ok(Vec::new()) };
        self.read(|| {
            let mut found = self.best_matches(&expression, filter, after, limit.unwrap_or(usize::MAX))?;
            Rank::ALL.into_iter().try_for_each(|rank| self.add_lesser_matches(&expression, rank, &mut found))?;
            Ok(found)
        })
    }

    fn best_matches(
        &self,
        expression: &str,
        filter: &SessionFilter,
        mut after: Option<SessionKey>,
        limit: usize,
    ) -> Result<Vec<Found>> {
        let few = self.few_sessions(filter)?;
        let mut cursor = MatchCursor::new(self, expression, i64::MAX);
        let mut floor = 0;
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        while found.len() < limit
            && let Some(row) = cursor.seek(floor)?
        {
            let (rank, turn) = Rank::of_row(row);
            let session = turn.session();
            let is_wanted = match &few {
                Some(few) => few.contains(&session),
                None => self.is_session_in(filter, session)?,
            };
            floor = match few.as_ref().map(|few| few.range(..session).next_back()) {
                Some(Some(&next)) => rank.rows(next).0,
                Some(None) => rank.row(TurnKey(0)) + 1,
                None => rank.rows(session).1 + 1,
            };
            if !is_wanted || !seen.insert(session) {
                continue;
            }
            if after.is_some() {
                after.take_if(|after| *after == session);
            } else {
                found.push(Found { session, rank, newest: Rank::ALL.map(|other| (other == rank).then_some(turn)) });
            }
        }
        if after.is_some() {
            return Err(Error::new(Kind::NotFound, "the session given to --after is not among the matches")
                .with_hint("give the id of the last row of the page before, with the same query and filters"));
        }
        Ok(found)
    }

    fn few_sessions(&self, filter: &SessionFilter) -> Result<Option<BTreeSet<SessionKey>>> {
        if *filter == SessionFilter::default() {
            return Ok(None);
        }
        let keys = self.list_sessions(filter, None, Some(FEW_SESSIONS))?;
        Ok((keys.len() < FEW_SESSIONS).then(|| keys.into_iter().collect()))
    }

    /// Notes which of the sessions that were found in a better rank match in this one too.
    fn add_lesser_matches(&self, expression: &str, rank: Rank, found: &mut [Found]) -> Result<()> {
        let mut better: Vec<_> = found.iter_mut().filter(|found| found.rank < rank).collect();
        better.sort_by_key(|found| Reverse(found.session));
        let Some(oldest) = better.last() else { return Ok(()) };
        let mut cursor = MatchCursor::new(self, expression, rank.rows(oldest.session).1);
        for found in better {
            let (first, last) = rank.rows(found.session);
            found.newest[rank as usize] = cursor.seek(first)?.filter(|&row| row <= last).map(|row| Rank::of_row(row).1);
        }
        Ok(())
    }
}
