//! Made-up secrets, and the search for them in all that vis sends, prints and keeps.

use super::{ModelServer, Output, Scratch};

/// Random letters and digits, the same for the same seed.
pub fn made_up(seed: u64, length: usize) -> String {
    let mut generator = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| generator.alphanumeric()).collect()
}

/// A file in the form of a private key, and its secret lines.
pub fn private_key(seed: u64) -> (String, Vec<String>) {
    let lines: Vec<_> = (0..8).map(|line| made_up(seed * 100 + line, 64)).collect();
    let edge = |edge: &str| format!("-----{edge} OPENSSH PRIVATE KEY-----\n");
    (format!("{}{}\n{}", edge("BEGIN"), lines.join("\n"), edge("END")), lines)
}

/// The store packs what is large, so its sessions and patches are also read back, by commands that redact nothing.
#[track_caller]
pub fn assert_never_seen(secrets: &[impl AsRef<str>], server: &ModelServer, scratch: &Scratch, output: &Output) {
    let mut places = vec![("the output".to_owned(), format!("{}{}", output.stdout, output.stderr))];
    places.extend(server.requests().iter().map(|request| ("a request".to_owned(), request.body.to_string())));
    let files = [scratch.vis_home(), scratch.root().join("tmp")].into_iter().flat_map(walkdir::WalkDir::new).flatten();
    for file in files.filter(|file| file.file_type().is_file()) {
        places.push((file.path().display().to_string(), String::from_utf8_lossy(&scratch.read(file.path())).into()));
    }
    assert!(places.iter().any(|(name, _)| name.ends_with("vis.db")));
    for id in scratch.vis(&["sessions", "list", "--jq", ".[].id"]).success().stdout.lines() {
        places.push(("a session".into(), scratch.vis(&["sessions", "read", id, "--json"]).success().stdout));
        places.push(("a patch".into(), scratch.vis(&["sessions", "diff", id]).stdout));
    }
    for secret in secrets.iter().map(AsRef::as_ref) {
        for (name, text) in &places {
            let before = text.split_once(secret).map(|(before, _)| before.lines().last().unwrap_or_default());
            assert!(before.is_none(), "{name} holds {secret}, after {before:?}");
        }
    }
}
