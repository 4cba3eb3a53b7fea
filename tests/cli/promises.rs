//! What was promised stays: flags, JSON fields, and stored data.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use serde_json::Value;

use crate::support::{ModelServer, Scratch, shell_model, tree};

fn promised(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/promises").join(name)
}

fn assert_kept(name: &str, present: BTreeSet<String>) {
    let text = std::fs::read_to_string(promised(name)).unwrap();
    let old: BTreeSet<_> = text.lines().map(str::to_owned).collect();
    assert_eq!(old.difference(&present).collect::<Vec<_>>(), [""; 0], "these were promised");
    if std::env::var_os("VIS_REGENERATE").is_some() {
        return std::fs::write(promised(name), present.iter().map(|line| format!("{line}\n")).collect::<String>())
            .unwrap();
    }
    assert_eq!(old, present, "run `VIS_REGENERATE=1 cargo test promises` to promise what is new");
}

#[test]
fn no_command_or_flag_is_gone() {
    let (mut commands, mut present) = (vec![("vis".to_owned(), vis::Cli::command())], BTreeSet::new());
    while let Some((path, command)) = commands.pop() {
        for flag in command.get_arguments() {
            present.extend(flag.get_long().map(|name| format!("{path} --{name}")));
            present.extend(flag.get_short().map(|letter| format!("{path} -{letter}")));
        }
        commands.extend(command.get_subcommands().map(|inner| (format!("{path} {}", inner.get_name()), inner.clone())));
        present.insert(path);
    }
    assert_kept("flags.txt", present);
}

/// Each field under the name of its type, and each value of an enumeration.
fn note_fields(owner: &str, schema: &Value, present: &mut BTreeSet<String>) {
    let entries = |key: &str| schema[key].as_object().into_iter().flatten();
    let items = |key: &str| schema[key].as_array().into_iter().flatten();
    entries("$defs").for_each(|(name, inner)| note_fields(name, inner, present));
    for (name, inner) in entries("properties") {
        present.insert(format!("{owner}.{name}"));
        note_fields(&format!("{owner}.{name}"), inner, present);
    }
    present.extend(items("enum").chain(schema.get("const")).map(|value| format!("{owner} = {value}")));
    items("oneOf")
        .chain(items("anyOf"))
        .chain(items("allOf"))
        .chain(schema.get("items"))
        .for_each(|inner| note_fields(owner, inner, present));
}

#[test]
fn no_json_field_is_gone() {
    let (scratch, mut present, cli) = (Scratch::new(), BTreeSet::new(), vis::Cli::command());
    for record in cli.find_subcommand("schema").unwrap().get_positionals().next().unwrap().get_possible_values() {
        note_fields(
            record.get_name(),
            &scratch.vis(&["schema", record.get_name(), "--json"]).success().json(),
            &mut present,
        );
    }
    assert_kept("fields.txt", present);
}

/// Whether `new` has all that `old` has.
fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| holds(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn a_home_of_the_first_release_opens_whole() {
    let scratch = Scratch::new();
    for entry in walkdir::WalkDir::new(promised("home")).into_iter().flatten().filter(|entry| entry.path().is_file()) {
        let place = scratch.vis_home().join(entry.path().strip_prefix(promised("home")).unwrap());
        scratch.write(place, std::fs::read(entry.path()).unwrap());
    }
    let answers: Value = serde_json::from_slice(&std::fs::read(promised("answers.json")).unwrap()).unwrap();
    for (command, old) in answers.as_object().unwrap() {
        let new = scratch.vis(&command.split(' ').chain(["--json"]).collect::<Vec<_>>()).success().json();
        assert!(holds(&new, old), "{command} gives {new}, and gave {old}");
    }
}

/// The home and the checkout of `changes.tar.gz`, with the paths in them mapped to this test's folders.
fn home_with_changes(server: &ModelServer) -> Scratch {
    let scratch = server.scratch();
    let unpack = "cd .. && tar -xz --no-same-owner -f changes.tar.gz && cp -a shop/. work && rm -r shop
        cd home/.vis/worktrees/* && mv shop work && ln -sfn \"$HOME/../work/deps\" work/deps";
    scratch.write("../changes.tar.gz", std::fs::read(promised("changes.tar.gz")).unwrap());
    scratch.shell(&format!("set -e; {unpack}")).success();
    let (old, new) = ("/srv/promise/shop", scratch.work().to_str().unwrap().to_owned());
    let draft = scratch.vis_home().join("worktrees").read_dir().unwrap().next().unwrap().unwrap().path();
    for file in [".vis-draft.json", ".vis-base/objects/info/alternates", "work/.git/objects/info/alternates"] {
        scratch.write(draft.join(file), std::fs::read_to_string(draft.join(file)).unwrap().replace(old, &new));
    }
    for (table, column) in [("sessions", "workspace"), ("sessions", "ran_in"), ("change_sets", "data")] {
        let sql = format!("UPDATE {table} SET {column} = replace({column}, ?, ?)");
        assert_eq!(scratch.database().execute(&sql, [old, &new]).unwrap(), 2);
    }
    scratch
}

/// Whether each of the checkout's files is executable, and its content.
fn files(scratch: &Scratch) -> BTreeMap<PathBuf, (bool, String)> {
    let files = tree(&scratch.work()).into_iter().filter(|(path, _)| !path.starts_with(".git"));
    files.map(|(path, (mode, content))| (path, (mode & 0o100 != 0, content))).collect()
}

/// What the checkout's files would be after this script.
fn files_after(server: &ModelServer, script: &str) -> BTreeMap<PathBuf, (bool, String)> {
    let scratch = home_with_changes(server);
    scratch.shell(&format!("set -e; {script}")).success();
    files(&scratch)
}

const DRAFTED: &str = r"printf 'one\n2\nthree\n' > src/changed.txt; rm deleted.txt; printf 'a\0b' > src/added.bin
    printf 'committed\nuncommitted\ndrafted\n' > unsaved.txt; echo library > added.sh; chmod +x added.sh";

#[test]
fn a_draft_of_the_first_release_gives_its_diff_and_is_applied_and_undone() {
    let server = shell_model();
    let (scratch, drafted) = (home_with_changes(&server), files_after(&server, DRAFTED));
    let before = files(&scratch);
    assert_eq!(files_after(&server, "vis sessions diff drafted > ../patch; git apply ../patch"), drafted);
    scratch.vis(&["sessions", "apply", "drafted"]).success();
    assert_eq!(files(&scratch), drafted);
    scratch.vis(&["sessions", "undo", "drafted"]).success();
    assert_eq!(files(&scratch), before);
}

#[test]
fn a_draft_of_the_first_release_takes_a_further_turn() {
    let server = shell_model();
    let scratch = home_with_changes(&server);
    let (before, more) = (files(&scratch), "echo four >> src/changed.txt; cat deps/library.txt unsaved.txt > more.txt");
    scratch.vis(&["turn", "-s", "drafted", more]).success();
    assert_eq!(files(&scratch), before);
    scratch.vis(&["sessions", "apply", "drafted"]).success();
    assert_eq!(files(&scratch), files_after(&server, &format!("{DRAFTED}; {more}")));
}

#[test]
fn a_turn_of_the_first_release_gives_its_diff_and_is_undone_and_redone() {
    let server = shell_model();
    let scratch = home_with_changes(&server);
    let edited = files(&scratch);
    let undone = files_after(&server, r"printf 'committed\nmine\n' > notes.txt; rm new.txt; echo old > old.txt");
    assert_eq!(files_after(&server, "vis sessions diff edited > ../patch; git apply --reverse ../patch"), undone);
    scratch.vis(&["sessions", "undo", "edited"]).success();
    assert_eq!(files(&scratch), undone);
    scratch.vis(&["sessions", "apply", "edited"]).success();
    assert_eq!(files(&scratch), edited);
}
