//! A query on the first line, and a title to search on the others, through FTS5.

use std::cell::RefCell;

use vis::fuzzing::protocol::{Kind, Session, new_id};
use vis::fuzzing::store::{Query, SessionFilter, Store};

/// A store takes longer to make than a search, and a full one longer to search.
const SESSIONS_PER_STORE: usize = 100;

thread_local! {
    static STORE: RefCell<(Store, usize)> = RefCell::new((Store::in_memory().unwrap(), 0));
}

pub fn check(bytes: &[u8]) {
    let input = String::from_utf8_lossy(bytes);
    let (asked, rest) = input.split_once('\n').unwrap_or((&input, ""));
    let query = match Query::parse(asked) {
        Ok(query) => query,
        Err(error) => return assert_eq!(error.kind, Kind::InputTooLarge),
    };
    let snippet = query.snippet(rest);
    assert!(snippet.chars().count() <= 162 && !snippet.contains('\n'), "{snippet:?}");
    STORE.with_borrow_mut(|(store, sessions)| {
        if *sessions == SESSIONS_PER_STORE {
            *store = Store::in_memory().unwrap();
            *sessions = 0;
        }
        *sessions += 1;
        let session = Session { id: new_id(), title: format!("{rest} {asked}"), ..Session::default() };
        store.insert_session(&session).unwrap();
        let found = store.search(&query, &SessionFilter::default(), None, Some(1)).expect("no query is an error");
        match found.first() {
            Some(newest) => assert_eq!(store.session(newest.session).unwrap().id, session.id, "it misses its own text"),
            None => assert!(!asked.contains(|c: char| c.is_ascii_alphanumeric()), "it misses its own text"),
        }
    });
}
