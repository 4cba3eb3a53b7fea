//! Follows a regular expression byte by byte, to say which tokens may come next.

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};

use crate::protocol::{Context, Kind, Result};

const MEMORY_LIMIT: usize = 128 << 20;

/// A regular expression, and how far a text has come in it.
///
/// No text that the expression matches may be the beginning of another.
pub(super) struct Grammar {
    dfa: DFA,
    cache: Cache,
    state: LazyStateID,
}

impl Grammar {
    pub fn new(expression: &str) -> Result<Self> {
        let doing = || "the tools' schemas are too complex for the local model".to_owned();
        // Clearing the cache would void `state`.
        let config = DFA::config().cache_capacity(MEMORY_LIMIT).minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder()
            .configure(config.match_kind(MatchKind::All))
            .thompson(thompson::Config::new().nfa_size_limit(Some(MEMORY_LIMIT)))
            .build(expression)
            .or_kind(Kind::RequestRejected, doing)?;
        let mut cache = dfa.create_cache();
        let anchored = start::Config::new().anchored(Anchored::Yes);
        let state = dfa.start_state(&mut cache, &anchored).or_kind(Kind::RequestRejected, doing)?;
        Ok(Self { dfa, cache, state })
    }

    pub fn allows(&mut self, bytes: &[u8]) -> bool {
        !bytes.is_empty() && self.after(bytes).is_some()
    }

    /// Moves past `bytes`, if they are allowed.
    pub fn advance(&mut self, bytes: &[u8]) {
        self.state = self.after(bytes).unwrap_or(self.state);
    }

    pub fn is_complete(&mut self) -> bool {
        self.dfa.next_eoi_state(&mut self.cache, self.state).is_ok_and(|state| state.is_match())
    }

    fn after(&mut self, bytes: &[u8]) -> Option<LazyStateID> {
        bytes.iter().try_fold(self.state, |state, &byte| {
            // The automaton reports a match one byte late, so that byte is one too many.
            let next = self.dfa.next_state(&mut self.cache, state, byte).ok()?;
            (!next.is_dead() && !next.is_match()).then_some(next)
        })
    }
}
