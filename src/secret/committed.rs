//! Tells fixtures from secrets: what a commit holds is there for every reader of the repository.

use std::collections::{HashMap, HashSet};

use memchr::memmem;

use super::shape::Scanner;

/// A known value is mostly a real secret, which no file holds, so this much is read whenever one is met.
const MAX_BYTES_FOR_VALUE: usize = 16 << 20;
/// A shape that is no known value is rare, and mostly a fixture.
const MAX_BYTES_FOR_SHAPE: usize = 256 << 20;
/// What reading a file counts for, besides its size.
const OPEN_COST: usize = 1024;

/// The files of one commit, the likeliest to hold fixtures first.
pub trait Commit: Send {
    /// Settles which commit it is, so that nothing committed afterwards counts.
    fn pin(&mut self);

    /// The same number always gives the same content. None past the last.
    fn file(&mut self, number: usize) -> Option<Vec<u8>>;
}

/// Reads the commit only once a possible secret has been met, and only as far as it takes to find that.
pub(super) struct CommittedValues {
    commit: Box<dyn Commit>,
    next_file: usize,
    read_bytes: usize,
    /// The values that have been looked for in every file before `next_file`. So have all shapes.
    sought: HashMap<String, memmem::Finder<'static>>,
    found: HashSet<Vec<u8>>,
}

impl CommittedValues {
    pub fn new(commit: Box<dyn Commit>) -> Self {
        Self { commit, next_file: 0, read_bytes: 0, sought: HashMap::new(), found: HashSet::new() }
    }

    pub fn pin(&mut self) {
        self.commit.pin();
    }

    /// `others` are looked for in the same pass, since one secret seldom comes alone.
    pub fn has_value<'a>(&mut self, value: &'a str, others: impl Iterator<Item = &'a str>) -> bool {
        if !self.sought.contains_key(value) {
            self.sought.extend(others.chain([value]).map(|it| (it.to_owned(), memmem::Finder::new(it).into_owned())));
            self.next_file = 0;
            self.read_bytes = 0;
        }
        self.has(value.as_bytes(), MAX_BYTES_FOR_VALUE)
    }

    pub fn has_shape(&mut self, shape: &[u8]) -> bool {
        self.has(shape, MAX_BYTES_FOR_SHAPE)
    }

    fn has(&mut self, wanted: &[u8], max_bytes: usize) -> bool {
        while !self.found.contains(wanted) && self.read_bytes < max_bytes {
            let Some(file) = self.commit.file(self.next_file) else { break };
            self.next_file += 1;
            self.read_bytes += file.len() + OPEN_COST;
            let mut shapes = Vec::new();
            Scanner::default().scan(&file, file.len(), true, &mut shapes);
            self.found.extend(shapes.into_iter().map(|shape| file[shape].to_vec()));
            let values = self.sought.values().filter(|value| value.find(&file).is_some());
            self.found.extend(values.map(|value| value.needle().to_vec()));
        }
        self.found.contains(wanted)
    }
}
