//! The cache on disk of the prompt's fixed beginning.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use super::tiny::{self, DONE, END};
use super::{FOLDER, turn, with_folder};
use crate::support::Scratch;

fn with_cache() -> Scratch {
    let scratch = with_folder(tiny::model(END));
    let cache = scratch.root().join("cache");
    scratch.env("VIS_CACHE_DIR", cache.to_str().unwrap())
}

fn files(scratch: &Scratch) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(scratch.root().join("cache/prefixes")).unwrap().map(|file| file.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

/// Runs a turn of one step.
fn cached_tokens(scratch: &Scratch) -> u64 {
    let record = turn(scratch, FOLDER, "hello").success().json();
    assert_eq!(record["answer"], "done");
    record["tokens"]["cached"].as_u64().unwrap()
}

#[test]
fn the_next_process_reuses_it_and_nothing_of_the_user_is_in_it() {
    let scratch = with_cache();
    assert_eq!(cached_tokens(&scratch), 0);
    let first = files(&scratch);
    assert_eq!(first.len(), 1);

    fs::remove_dir_all(scratch.root().join("cache")).unwrap();
    scratch.write("AGENTS.md", "x y z");
    scratch.vis(&["turn", "-m", FOLDER, "--tools", "read", "--system", "a b c", "1 2 3"]).success();
    assert!(files(&scratch) == first, "another user's words made another file");
    assert!(cached_tokens(&scratch) > 50);
}

#[test]
fn a_damaged_file_is_made_anew() {
    let scratch = with_cache();
    cached_tokens(&scratch);
    let sound = files(&scratch);
    let (path, bytes) = sound.first_key_value().unwrap();
    let mut flipped = bytes.clone();
    flipped[bytes.len() / 2] ^= 1;
    for damaged in [flipped, bytes[..bytes.len() - 1].to_vec(), vec![0xFF; bytes.len()], vec![]] {
        fs::write(path, damaged).unwrap();
        assert_eq!(cached_tokens(&scratch), 0);
        assert!(files(&scratch) == sound);
    }
}

#[test]
fn changed_weights_get_a_new_file_and_four_are_kept() {
    let scratch = with_cache();
    for round in 0..6 {
        scratch.write("model/model.safetensors", &tiny::model(DONE)["model.safetensors"]);
        let record = turn(&scratch, FOLDER, "hello").exits(1).json();
        assert_eq!((&record["tokens"]["cached"], files(&scratch).len()), (&0.into(), 4.min(round + 1)));
    }
}

#[test]
fn a_cache_that_cannot_be_written_is_done_without() {
    let scratch = with_cache();
    scratch.write(scratch.root().join("cache"), "a file in its place");
    assert_eq!([cached_tokens(&scratch), cached_tokens(&scratch)], [0, 0]);
}
