//! Imports point only down the table in `docs/architecture.md`.

use std::collections::BTreeSet;
use std::fs::read_to_string;
use std::path::Path;

use walkdir::WalkDir;

/// The name after each `prefix`, or all the names in a group such as `{a, b::C}`.
fn names_after<'a>(prefix: &str, source: &'a str) -> Vec<&'a str> {
    let names = |rest: &'a str| {
        let words = rest.split(';').next().unwrap().split(|c: char| !c.is_alphanumeric() && c != '_');
        words.take(if rest.starts_with('{') { usize::MAX } else { 1 })
    };
    source.split(prefix).skip(1).flat_map(names).collect()
}

#[test]
fn every_module_is_in_the_map_and_imports_only_those_below_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = read_to_string(root.join("docs/architecture.md")).unwrap();
    let map = names_after("\n| `", &page);
    let entries = root.join("src").read_dir().unwrap().map(Result::unwrap);
    let modules = entries.filter(|it| it.path().is_dir()).map(|it| it.file_name().into_string().unwrap());
    assert_eq!(modules.collect::<BTreeSet<_>>(), map.iter().map(|&name| name.to_owned()).collect());

    for (place, module) in map.iter().enumerate() {
        let files = WalkDir::new(root.join("src").join(module)).into_iter().map(Result::unwrap);
        for file in files.filter(|file| file.path().extension().is_some_and(|ending| ending == "rs")) {
            let source = read_to_string(file.path()).unwrap();
            let to_root = "super::".repeat(file.depth() + usize::from(file.file_name() != "mod.rs"));
            for name in [names_after("crate::", &source), names_after(&to_root, &source)].concat() {
                assert!(!map[..place].contains(&name), "{} imports `{name}`, which is above it", file.path().display());
            }
        }
    }
}
