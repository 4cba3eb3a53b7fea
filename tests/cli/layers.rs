//! Imports point only down the table in `docs/architecture.md`.

use std::collections::BTreeSet;
use std::fs::read_to_string;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

fn captured(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

#[test]
fn every_module_is_in_the_map_and_imports_only_those_below_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let map = captured(r"(?m)^\| `(\w+)` \|", &read_to_string(root.join("docs/architecture.md")).unwrap());
    let folders = WalkDir::new(root.join("src")).min_depth(1).max_depth(1).into_iter().map(Result::unwrap);
    let modules = folders.filter(|it| it.path().is_dir()).map(|it| it.file_name().to_str().unwrap().to_owned());
    assert_eq!(modules.collect::<BTreeSet<_>>(), map.iter().cloned().collect());

    for (place, module) in map.iter().enumerate() {
        let folder = root.join("src").join(module);
        let files = WalkDir::new(&folder).into_iter().map(Result::unwrap);
        for file in files.filter(|file| file.path().extension().is_some_and(|ending| ending == "rs")) {
            let source = read_to_string(file.path()).unwrap();
            let to_root = "super::".repeat(file.depth() + usize::from(file.file_name() != "mod.rs"));
            // The second form is a group, as in `use crate::{a, b::C};`.
            let paths = captured(&format!(r"\b(?:crate::|{to_root})(\w+|\{{[^;]*)"), &source);
            for name in paths.iter().flat_map(|path| captured(r"(\w+)", path)) {
                assert!(!map[..place].contains(&name), "{} imports `{name}`, which is above it", file.path().display());
            }
        }
    }
}
