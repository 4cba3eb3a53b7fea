//! An index of lines that name their parents. It keeps no text: that is read again, along one branch.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Deserializer};

use crate::transcript::import::source::Bookmark;

/// What a line says of its parent.
#[derive(Debug, Default)]
pub(super) enum Parent {
    #[default]
    Unstated,
    Root,
    Id(String),
}

impl<'de> Deserialize<'de> for Parent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(deserializer)?.map_or(Self::Root, Self::Id))
    }
}

#[derive(Default)]
pub(super) struct Tree {
    /// In the order of the file. A parent always comes before its children, so there is no cycle.
    nodes: Vec<(Bookmark, Option<usize>)>,
    by_id: HashMap<u64, usize>,
}

impl Tree {
    /// `previous` stands in for a parent that is unstated or lost, so that one damaged line does not
    /// cut off all that came before it.
    pub fn add(&mut self, id: Option<&str>, parent: &Parent, previous: Option<usize>, bookmark: Bookmark) -> usize {
        let parent = match parent {
            Parent::Root => None,
            Parent::Unstated => previous,
            Parent::Id(id) => self.find(id).or(previous),
        };
        let node = self.nodes.len();
        self.nodes.push((bookmark, parent));
        self.by_id.extend(id.map(|id| (fingerprint(id), node)));
        node
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.by_id.get(&fingerprint(id)).copied()
    }

    /// From the root to `leaf`.
    pub fn branch(&self, leaf: Option<usize>) -> Vec<usize> {
        let mut branch: Vec<_> = std::iter::successors(leaf, |&node| self.nodes[node].1).collect();
        branch.reverse();
        branch
    }

    pub fn bookmark(&self, node: usize) -> Bookmark {
        self.nodes[node].0
    }
}

pub(super) fn fingerprint(id: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    id.hash(&mut hasher);
    hasher.finish()
}
