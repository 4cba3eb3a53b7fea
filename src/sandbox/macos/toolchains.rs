//! Which toolchains a command may start. macOS does not tell when a program starts, so this goes by the command's text.

use std::path::Path;

/// These run scripts, which may start any toolchain of the project.
const RUNNERS: [&str; 9] = ["make", "gmake", "just", "task", "tox", "nox", "sh", "bash", "zsh"];

/// A file that marks a project, and the program that builds it.
const MARKERS: [(&str, &str); 7] = [
    ("Cargo.toml", "cargo"),
    ("go.mod", "go"),
    ("go.work", "go"),
    ("uv.lock", "uv"),
    ("pom.xml", "mvn"),
    ("build.gradle", "gradle"),
    ("build.gradle.kts", "gradle"),
];

/// Every word that may name a program, with the word after it.
pub(super) fn programs<'a>(command: &'a str, cwd: &Path) -> Vec<(&'a str, &'a str)> {
    let is_separator = |letter: char| letter.is_whitespace() || ";&|()`'\"".contains(letter);
    let words: Vec<_> = command.split(is_separator).filter(|word| !word.is_empty()).collect();
    let names = words.iter().map(|word| word.rsplit_once('/').map_or(*word, |(_, name)| name));
    let mut programs: Vec<_> = names.zip(words.iter().copied().skip(1).chain([""])).collect();
    let is_script = |word: &&str| word.contains('/') && is_executable(&cwd.join(word));
    if programs.iter().any(|(name, _)| RUNNERS.contains(name)) || words.iter().any(is_script) {
        let found = MARKERS.iter().filter(|(file, _)| cwd.ancestors().any(|folder| folder.join(file).is_file()));
        programs.extend(found.map(|&(_, program)| (program, "")));
    }
    programs
}

fn is_executable(path: &Path) -> bool {
    path.is_file() && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok()
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::programs;

    #[test]
    fn a_toolchain_is_expected_if_it_is_named_or_if_a_script_runs_in_its_project() {
        let project = tempfile::tempdir().unwrap();
        fs::write(project.path().join("go.mod"), "").unwrap();
        fs::write(project.path().join("check"), "").unwrap();
        fs::set_permissions(project.path().join("check"), PermissionsExt::from_mode(0o755)).unwrap();
        let names = |command, program| programs(command, project.path()).iter().any(|(name, _)| *name == program);
        for command in ["go test ./...", "cd a&&/opt/bin/go vet", "echo \"$(go env)\"", "make test", "./check"] {
            assert!(names(command, "go") && !names(command, "uv"), "{command}");
        }
        for command in ["ls", "cat ./go.mod", "git diff main.go", ""] {
            assert!(!names(command, "go"), "{command}");
        }
        assert!(programs("CI=1 npm test", project.path()).contains(&("npm", "test")));
    }
}
