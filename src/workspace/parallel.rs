//! Spreads the scan of many folders over the cores, since in a large checkout it is most of a turn's own work.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Starting a thread costs about as much as looking at a few folders.
const ITEMS_PER_BATCH: usize = 32;
/// With fewer, another thread saves less than it costs.
const MIN_BATCHES: usize = 3;
const MAX_THREADS: usize = 8;

/// The results are in the order of the items.
pub(super) fn map_in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let batches: Vec<_> = items.chunks(ITEMS_PER_BATCH).collect();
    if batches.len() < MIN_BATCHES {
        return items.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_batches = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let done = numbers.map_while(|at| Some((at, batches.get(at)?.iter().map(&work).collect::<Vec<_>>())));
        done.collect::<Vec<_>>()
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let mut done = std::thread::scope(|scope| {
        let others = (1..threads).filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, take_batches).ok());
        let others: Vec<_> = others.collect();
        let mut done = take_batches();
        done.extend(others.into_iter().flat_map(|thread| thread.join().expect("looking at files does not panic")));
        done
    });
    done.sort_unstable_by_key(|(at, _)| *at);
    done.into_iter().flat_map(|(_, results)| results).collect()
}

/// Freeing what is known of 50,000 files takes a sixth as long as `git status`, which nothing needs to wait for.
pub(super) fn drop_aside(folders: usize, known: impl Send + 'static) {
    if folders >= MIN_BATCHES * ITEMS_PER_BATCH {
        let _ = std::thread::Builder::new().spawn(move || drop(known));
    }
}
