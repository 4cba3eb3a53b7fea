//! For random trees and random changes to them, diff, apply and undo lose nothing.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::support::{scale, shell_model, tree};

#[derive(Debug, Clone)]
enum File {
    Regular(Vec<u8>, u32),
    Link(&'static str),
}

type Files = BTreeMap<PathBuf, File>;

const NAMES: [&[u8]; 10] =
    [b"a", b"b", b"a b", b"-x", b"quo\"te", b"tab\there", b"new\nline", "żółw".as_bytes(), b"caf\xE9", b"back\\slash"];

fn text(rng: &mut Rng) -> Vec<u8> {
    let line_end = rng.choice([&b"\n"[..], b"\r\n", b"\r"]).unwrap();
    let words = [&b"one"[..], b"", b"--- a/b", b"\\ No newline", b"caf\xE9 ", b"\t@@ -1 +1 @@", "żółw".as_bytes()];
    let lines: Vec<_> = (0..rng.usize(..20)).map(|_| rng.choice(words).unwrap()).collect();
    [lines.join(line_end), if rng.bool() { line_end.into() } else { vec![] }].concat()
}

fn file(rng: &mut Rng) -> File {
    let mode = rng.choice([0o644, 0o644, 0o755]).unwrap();
    match rng.u8(..6) {
        0 => File::Link(rng.choice(["a", "../gone", "."]).unwrap()),
        1 => File::Regular((0..rng.usize(..3000)).map(|_| rng.u8(..)).collect(), mode),
        2 => File::Regular(vec![], mode),
        _ => File::Regular(text(rng), mode),
    }
}

/// A file may take the place of a folder, and the reverse.
fn add(files: &mut Files, file: File, rng: &mut Rng) {
    let path: PathBuf = (0..rng.usize(1..3)).map(|_| OsStr::from_bytes(rng.choice(NAMES).unwrap())).collect();
    files.retain(|other, _| !other.starts_with(&path) && !path.starts_with(other));
    files.insert(path, file);
}

fn changed(old: &Files, rng: &mut Rng) -> Files {
    let mut files = old.clone();
    for (path, old) in old {
        match (rng.u8(..8), old.clone()) {
            (0, _) => _ = files.remove(path),
            (1, moved) => {
                files.remove(path);
                add(&mut files, moved, rng);
            }
            _ if !files.contains_key(path) => {}
            (2, File::Regular(bytes, mode)) => _ = files.insert(path.clone(), File::Regular(bytes, mode ^ 0o111)),
            (3, File::Regular(bytes, mode)) => {
                _ = files.insert(path.clone(), File::Regular([bytes, text(rng)].concat(), mode))
            }
            (4, _) => _ = files.insert(path.clone(), file(rng)),
            _ => {}
        }
    }
    (0..4).for_each(|_| add(&mut files, file(rng), rng));
    files
}

fn lay_out(files: &Files, root: &Path) {
    for (path, file) in files {
        let path = root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        match file {
            File::Link(target) => symlink(target, path).unwrap(),
            File::Regular(bytes, mode) => {
                std::fs::write(&path, bytes).unwrap();
                std::fs::set_permissions(path, PermissionsExt::from_mode(*mode)).unwrap();
            }
        }
    }
}

#[test]
fn binary_files_renames_modes_links_and_line_ends_survive() {
    let (server, mut all_patches) = (shell_model(), String::new());
    for seed in 0..scale("VIS_TEST_TREES", 16) as u64 {
        let (rng, scratch) = (&mut Rng::with_seed(seed), server.scratch());
        let committed = (0..3).fold(Files::new(), |files, _| changed(&files, rng));
        let uncommitted = changed(&committed, rng);
        lay_out(&committed, &scratch.work());
        scratch.commit_all();
        lay_out(&uncommitted, &scratch.root().join("before"));
        lay_out(&changed(&uncommitted, rng), &scratch.root().join("after"));
        let run = |script: &str, expected: &str| {
            let output = scratch.shell(&format!("set -e -o pipefail; umask 022; {script}"));
            let mut found = tree(&scratch.work());
            found.retain(|path, _| !path.starts_with(".git"));
            assert_eq!(output.code, Some(0), "seed {seed}: {script}: {output:?}");
            assert_eq!(found, tree(&scratch.root().join(expected)), "seed {seed}: {script}");
        };
        let make = |which| format!("rm -rf -- *; cp -a {}/{which}/. .", scratch.root().display());
        run(&make("before"), "before");
        let git = tree(&scratch.work().join(".git"));

        if seed % 2 == 0 {
            run(&format!("vis turn --name s '{}'", make("after")), "after");
            run(
                "vis sessions diff s > ../patch; vis sessions diff s --jq .patch > ../json; vis sessions undo s",
                "before",
            );
        } else {
            run(&format!("vis turn --draft --name s '{}'", make("after")), "before");
            run("vis sessions diff s > ../patch; vis sessions diff s --jq .patch > ../json", "before");
        }
        run("vis sessions apply s", "after");
        run("vis sessions undo s", "before");
        run("git apply ../patch", "after");
        run(&format!("{}; git apply ../json", make("before")), "after");
        assert_eq!(tree(&scratch.work().join(".git")), git, "seed {seed}");
        all_patches += &String::from_utf8_lossy(&scratch.read("../patch"));
    }
    for form in ["GIT binary patch", "rename from", "old mode", "mode 120000", "\r\n"] {
        assert!(all_patches.contains(form), "no case had {form:?}");
    }
}
