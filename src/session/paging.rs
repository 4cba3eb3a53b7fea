//! Lists that are read a page at a time.

use crate::protocol::Result;

/// Which part of a list to give.
#[derive(Debug, Clone, Default)]
pub struct Paging {
    /// None for all.
    pub limit: Option<usize>,
    /// The id of the last row of the page before.
    pub after: Option<String>,
}

#[derive(Debug)]
pub struct Page<T> {
    pub rows: Vec<T>,
    pub has_more: bool,
}

impl Paging {
    /// One row more than the limit is fetched, to learn whether the list goes on.
    pub(super) fn fetch<K, T>(
        &self,
        keys: impl FnOnce(Option<usize>) -> Result<Vec<K>>,
        load: impl FnMut(K) -> Result<T>,
    ) -> Result<Page<T>> {
        let keys = keys(self.limit.map(|limit| limit.saturating_add(1)))?;
        let limit = self.limit.unwrap_or(usize::MAX);
        Ok(Page { has_more: keys.len() > limit, rows: keys.into_iter().take(limit).map(load).collect::<Result<_>>()? })
    }
}
