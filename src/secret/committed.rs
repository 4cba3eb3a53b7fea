//! Tells fixtures from secrets: what a commit holds is there for every reader of the repository.

use std::collections::HashSet;

use memchr::memmem;

use super::shape::Scanner;

/// The files of one commit.
pub trait Commit: Send {
    /// Settles which commit it is, so that nothing committed afterwards counts.
    fn pin(&mut self);

    /// The same number always gives the same content. None past the last.
    fn file(&mut self, number: usize) -> Option<Vec<u8>>;
}

/// Reads the commit only once a possible secret has been met, and only as far as it takes to find that.
pub(super) struct Committed {
    commit: Box<dyn Commit>,
    next_file: usize,
    /// The values that have been looked for in every file before `next_file`. So have all shapes.
    sought: HashSet<String>,
    found: HashSet<Vec<u8>>,
}

impl Committed {
    pub fn new(commit: Box<dyn Commit>) -> Self {
        Self { commit, next_file: 0, sought: HashSet::new(), found: HashSet::new() }
    }

    pub fn pin(&mut self) {
        self.commit.pin();
    }

    /// `others` are looked for in the same pass, since one secret seldom comes alone.
    pub fn has_value<'a>(&mut self, value: &'a str, others: impl Iterator<Item = &'a str>) -> bool {
        if !self.sought.contains(value) {
            self.sought.extend(others.chain([value]).map(str::to_owned));
            self.next_file = 0;
        }
        self.has(value.as_bytes())
    }

    /// For a shape, or a value that is sought.
    pub fn has(&mut self, wanted: &[u8]) -> bool {
        while !self.found.contains(wanted) {
            let Some(file) = self.commit.file(self.next_file) else { return false };
            self.next_file += 1;
            let mut shapes = Vec::new();
            Scanner::default().scan(&file, file.len(), true, &mut shapes);
            self.found.extend(shapes.into_iter().map(|shape| file[shape].to_vec()));
            let values = self.sought.iter().map(String::as_bytes);
            self.found.extend(values.filter(|value| memmem::find(&file, value).is_some()).map(<[u8]>::to_vec));
        }
        true
    }
}
