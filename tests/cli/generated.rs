//! The man pages and completions are what clap generates. `VIS_REGENERATE=1` rewrites them.

use std::collections::BTreeMap;
use std::path::Path;

use clap::CommandFactory;

use crate::support::Scratch;

fn files_in(folder: &Path) -> BTreeMap<String, String> {
    let entries = folder.read_dir().into_iter().flatten().map(Result::unwrap);
    entries
        .map(|file| (file.file_name().into_string().unwrap(), std::fs::read_to_string(file.path()).unwrap()))
        .collect()
}

fn assert_current(folder: &str, generated: BTreeMap<String, String>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    if std::env::var_os("VIS_REGENERATE").is_some() {
        let _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir(&folder).unwrap();
        generated.iter().for_each(|(name, text)| std::fs::write(folder.join(name), text).unwrap());
    }
    assert!(files_in(&folder) == generated, "{folder:?} is stale: run `VIS_REGENERATE=1 cargo test generated`");
}

#[test]
fn the_man_pages_are_current() {
    let scratch = Scratch::new();
    clap_mangen::generate_to(vis::Cli::command(), scratch.work()).unwrap();
    assert_current("man", files_in(&scratch.work()));
}

#[test]
fn the_completions_are_current() {
    let scratch = Scratch::new();
    let script = |(shell, file): (&str, &str)| (file.to_owned(), scratch.vis(&["completions", shell]).success().stdout);
    assert_current("completions", [("bash", "vis.bash"), ("zsh", "_vis"), ("fish", "vis.fish")].map(script).into());
}

#[test]
fn every_command_shows_an_example() {
    let mut commands = vec![vis::Cli::command()];
    while let Some(command) = commands.pop() {
        let has_example = command.get_after_help().is_some_and(|text| text.to_string().contains("vis "));
        assert!(has_example || command.has_subcommands(), "`{}` has no example", command.get_name());
        commands.extend(command.get_subcommands().cloned());
    }
}
