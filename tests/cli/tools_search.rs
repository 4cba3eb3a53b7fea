//! The opt-in tools: `grep`, `find` and `ls`.

use serde_json::json;

use crate::support::Scratch;
use crate::tools_driver::{call, utf16};

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(".gitignore", "target/\n*.log\n!keep.log\n");
    scratch.write("src/a.rs", "one\nneedle(1)\nthree\nfour\nfive\nNEEDLE\n");
    scratch.write("src/deep/b.txt", utf16("\u{FEFF}needle é\r\n"));
    scratch.write("src/binary", "needle\0\0\0\x01");
    for path in ["target/c.rs", "src/drop.log", "keep.log"] {
        scratch.write(path, "needle\n");
    }
    scratch.commit_all();
    scratch.shell("mkfifo src/fifo; ln -s .. src/up").success();
    scratch
}

#[test]
fn grep_searches_the_text_that_git_does_not_ignore() {
    let scratch = project();
    let grep = |input| call(&scratch, "grep", input).ok();
    assert_eq!(
        grep(json!({"pattern": "^ne+dle"})),
        "keep.log:1: needle\nsrc/a.rs:2: needle(1)\nsrc/deep/b.txt:1: needle é\n"
    );
    assert_eq!(grep(json!({"pattern": "e(", "literal": true, "path": "src"})), "src/a.rs:2: needle(1)\n");
    assert_eq!(grep(json!({"pattern": "needle$", "path": "src"})), "[No matches.]");
    assert_eq!(
        grep(json!({"pattern": "needle", "glob": "*.rs", "ignoreCase": true, "context": 1})),
        "src/a.rs-1- one\nsrc/a.rs:2: needle(1)\nsrc/a.rs-3- three\nsrc/a.rs-5- five\nsrc/a.rs:6: NEEDLE\n"
    );
    assert!(grep(json!({"pattern": "needle", "limit": 1})).starts_with("keep.log:1: needle\n\n[Stopped at 1 results."));
    call(&scratch, "grep", json!({"pattern": "e("})).fails("Set literal to true");
    call(&scratch, "grep", json!({"pattern": "e", "path": "nowhere"})).fails("cannot search nowhere");
}

#[test]
fn grep_shows_the_part_of_a_long_line_that_matches() {
    let scratch = Scratch::new();
    scratch.write("min.js", format!("{0}needle{0}", "é".repeat(50_000)));
    let output = call(&scratch, "grep", json!({"pattern": "needle", "path": "min.js"})).ok();
    assert!(output.contains("éneedleé") && output.len() < 600, "{output}");
}

#[test]
fn find_matches_names_at_any_depth_and_paths_from_the_top() {
    let scratch = project();
    let find = |input| call(&scratch, "find", input).ok();
    assert_eq!(find(json!({"pattern": "*.{rs,txt}"})), "src/a.rs\nsrc/deep/b.txt\n");
    assert_eq!(find(json!({"pattern": "src/*.{rs,txt}"})), "src/a.rs\n");
    assert_eq!(find(json!({"pattern": "d*", "path": "src"})), "src/deep/\n");
    assert_eq!(find(json!({"pattern": "HEAD"})), "[No files match.]");
    call(&scratch, "find", json!({"pattern": "{a"})).fails("not a valid glob");
}

#[test]
fn ls_lists_everything_in_order_up_to_its_limit() {
    let scratch = project();
    assert_eq!(call(&scratch, "ls", json!({})).ok(), ".git/\n.gitignore\nkeep.log\nsrc/\ntarget/\n");
    assert!(call(&scratch, "ls", json!({"path": "src", "limit": 2})).ok().starts_with("a.rs\nbinary\n\n[Stopped at 2"));
    call(&scratch, "ls", json!({"path": "keep.log"})).fails("cannot list keep.log");
}

#[test]
fn grep_says_when_the_one_file_that_it_was_given_is_binary() {
    let scratch = Scratch::new();
    scratch.write("wide", "n\0e\0e\0d\0l\0e\0");
    let output = call(&scratch, "grep", json!({"pattern": "needle", "path": "wide"})).ok();
    assert!(output.contains("was not searched") && output.contains("save it as UTF-8"), "{output}");
}
