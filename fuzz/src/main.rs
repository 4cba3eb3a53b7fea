//! One libFuzzer binary for all parsers. `FUZZ_TARGET` says which one it runs.

#![no_main]

mod frames;
mod imports;
mod mutation;
mod pages;
mod queries;
mod streams;

use std::hash::{DefaultHasher, Hasher};
use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

struct Target {
    /// Panics if a property does not hold.
    check: fn(&[u8]),
    reads_json: bool,
}

static TARGET: LazyLock<Target> = LazyLock::new(|| match std::env::var("FUZZ_TARGET").as_deref() {
    Ok("streams") => Target { check: streams::check, reads_json: true },
    Ok("imports") => Target { check: imports::check, reads_json: true },
    Ok("frames") => Target { check: frames::check, reads_json: true },
    Ok("pages") => Target { check: pages::check, reads_json: false },
    Ok("queries") => Target { check: queries::check, reads_json: false },
    _ => panic!("FUZZ_TARGET names no target; use scripts/fuzz"),
});

fuzz_target!(|bytes: &[u8]| (TARGET.check)(bytes));

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let keeps_json = TARGET.reads_json && random.u8(..4) > 0;
    let changed = keeps_json.then(|| mutation::of_a_json_line(&data[..size], &mut random)).flatten();
    match changed.filter(|changed| changed.len() <= max_size) {
        Some(changed) => {
            data[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
});

/// The input as a network might deliver it. The same input is always cut in the same places.
fn pieces(mut bytes: &[u8]) -> Vec<&[u8]> {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    let mut random = fastrand::Rng::with_seed(hasher.finish());
    let longest = 1 << random.u8(1..9);
    std::iter::from_fn(|| bytes.split_off(..random.usize(1..=longest).min(bytes.len().max(1)))).collect()
}
