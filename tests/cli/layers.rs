//! Imports point only down the table in `docs/architecture.md`, and never in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::read_to_string;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

use crate::support::Scratch;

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
    let map = names_after("\n| `", page.split("\n## ").next().unwrap());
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

type Module = Vec<String>;

/// One file without its comments and its unit tests.
struct SourceFile {
    /// Each path that a `use` names, and whether that is a `pub use`.
    uses: Vec<(bool, Vec<String>)>,
    /// All but the `use` and `mod` lines.
    body: String,
}

struct Crate(BTreeMap<Module, SourceFile>);

fn segments(path: &str) -> Vec<String> {
    path.split("::").map(|part| part.trim().to_owned()).filter(|part| !part.is_empty()).collect()
}

/// `a::{self, b::C}` gives `a` and `a::b::C`.
fn expand(tree: &str) -> Vec<Vec<String>> {
    let Some((prefix, group)) = tree.split_once('{') else {
        return Some(segments(tree.split(" as ").next().unwrap())).filter(|it| !it.is_empty()).into_iter().collect();
    };
    let mut depth = 0;
    let items = group.rsplit_once('}').unwrap().0.split(|letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        letter == ',' && depth == 0
    });
    let below =
        |rest: Vec<String>| segments(prefix).into_iter().chain(rest.into_iter().filter(|it| it != "self")).collect();
    items.flat_map(expand).map(below).collect()
}

impl Crate {
    fn read(root: &Path) -> Self {
        let comment = Regex::new(r"(?m)^\s*//.*").unwrap();
        let tests = Regex::new(r"#\[cfg\(test\)\]\n(pub )?mod tests \{").unwrap();
        let item = Regex::new(r"(?m)^\s*(pub(?:\([^)]*\))? )?(?:use ([^;]+)|mod \w+);").unwrap();
        let mut files = BTreeMap::new();
        for file in WalkDir::new(root).into_iter().map(Result::unwrap) {
            let path = file.path().strip_prefix(root).unwrap().to_str().unwrap();
            let Some(name) = path.strip_suffix(".rs").filter(|name| !name.ends_with("tests") && *name != "main") else {
                continue;
            };
            let module = name.split('/').filter(|part| !["mod", "lib"].contains(part)).map(str::to_owned).collect();
            let source = read_to_string(file.path()).unwrap();
            let source = comment.replace_all(tests.split(&source).next().unwrap(), "");
            let mut uses = Vec::new();
            for found in item.captures_iter(&source) {
                let paths = found.get(2).map_or(Vec::new(), |tree| expand(tree.as_str()));
                uses.extend(paths.into_iter().map(|path| (found.get(1).is_some(), path)));
            }
            files.insert(module, SourceFile { uses, body: item.replace_all(&source, "").into_owned() });
        }
        Self(files)
    }

    /// The file that defines what `path` names in `from`, through any re-exports. None for another crate's.
    fn resolve(&self, from: &Module, path: &[String]) -> Option<Module> {
        let child = |parent: &Module, name: &String| {
            Some([parent, std::slice::from_ref(name)].concat()).filter(|it| self.0.contains_key(it))
        };
        let imported = |module: &Module, index: usize| {
            let (_, found) =
                self.0.get(module)?.uses.iter().find(|(_, it)| it.len() > 1 && it.last() == path.get(index))?;
            Some([found, &path[index + 1..]].concat()).filter(|_| found[0] != path[index])
        };
        let mut module = from.clone();
        for (index, name) in path.iter().enumerate() {
            match (name.as_str(), child(&module, name)) {
                ("crate", _) => module.clear(),
                ("self", _) => {}
                ("super", _) => drop(module.pop()),
                (_, Some(child)) => module = child,
                _ => match imported(&module, index) {
                    Some(path) => return self.resolve(&module, &path),
                    None => return (index > 0).then_some(module),
                },
            }
        }
        Some(module)
    }

    /// A `pub use` whose name the file itself has no use for is no import.
    fn imports(&self) -> BTreeMap<&Module, BTreeSet<Module>> {
        let word = Regex::new(r"\w+(?:::\w+)*").unwrap();
        let of_file = |(module, file): (_, &SourceFile)| {
            let mut paths: BTreeSet<_> = word.find_iter(&file.body).map(|found| segments(found.as_str())).collect();
            paths.retain(|path| path.len() > 1 || file.uses.iter().any(|(_, used)| used.last() == path.first()));
            paths.extend(file.uses.iter().filter(|(is_public, _)| !is_public).map(|(_, path)| path.clone()));
            // A module is imported only by what is used of it, and its bare name may be a variable's.
            let item = |path: &Vec<String>| self.resolve(module, path).filter(|found| found.last() != path.last());
            (module, paths.iter().filter_map(item).filter(|found| found != module).collect())
        };
        self.0.iter().map(of_file).collect()
    }
}

/// The files that are in a circle, or on the way from one circle to another.
fn circles(root: &Path) -> Vec<String> {
    let all = Crate::read(root);
    let mut left = all.imports();
    loop {
        let is_inner = |module: &Module, imports: &BTreeSet<Module>| {
            imports.iter().any(|it| left.contains_key(it)) && left.values().any(|others| others.contains(module))
        };
        let inner: BTreeMap<_, _> = left.clone().into_iter().filter(|(module, it)| is_inner(module, it)).collect();
        if inner.len() == left.len() {
            return inner.keys().map(|module| module.join("::")).collect();
        }
        left = inner;
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let sample = Scratch::new();
    sample.write("lib.rs", "mod a;\nmod b;\nmod c;\npub use b::B;\n");
    sample.write("a.rs", "use crate::{B, c};\npub struct A(B, c::C);\n");
    sample.write("b.rs", "pub struct B(Box<super::a::A>);\n");
    sample.write("c.rs", "pub struct C;\n");
    assert_eq!(circles(&sample.work()), ["a", "b"]);

    assert_eq!(circles(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")), [""; 0]);
}
