//! The workspace's files that a server's command runs. Trust covers them, since a server is not confined.
//! The guard on checks asks here too what a task runner starts.

mod command;
mod imports;
mod recipes;
mod runners;
mod scan;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use self::scan::{ScriptScan, read_text};
use crate::settings::TrustedFile;

/// The files that the command runs, in the order of their paths. Nothing is listed for a file that is not there,
/// so the list grows when it appears.
pub(super) fn find(
    program: &Path,
    arguments: &[String],
    variables: &BTreeMap<String, String>,
    cwd: &Path,
    roots: [&Path; 2],
) -> Result<Vec<TrustedFile>, String> {
    let mut scan = ScriptScan::new(roots, variables, BTreeSet::from([cwd.to_owned()]));
    scan.add_file(program);
    scan.add_server_command(program, arguments);
    loop {
        // A script may add a folder that Python imports from, and an import may add a script.
        while let Some(script) = scan.unread.pop() {
            scan.add_files_named_in(&script);
        }
        scan.add_python_modules();
        if scan.unread.is_empty() {
            break;
        }
    }
    scan.failure.map_or(Ok(scan.files.into_values().collect()), Err)
}

/// The path of the first file that only one of the lists has, or has with another content.
pub(super) fn first_change<'a>(old: &'a [TrustedFile], new: &'a [TrustedFile]) -> Option<&'a str> {
    let added = new.iter().rfind(|file| !old.contains(file));
    added.or_else(|| old.iter().find(|file| !new.contains(file))).map(|file| file.path.as_str())
}

/// What a runner such as `make` or `npm` does for one command.
pub struct Tasks {
    /// Shell text.
    pub commands: Vec<String>,
    /// Where the commands may run.
    pub folders: BTreeSet<PathBuf>,
    /// What the runner adds to `PATH`.
    pub program_folders: Vec<PathBuf>,
}

/// `words` follow the runner's name, in a command that runs in one of `folders`. The tasks are not followed further.
pub fn tasks(runner: &str, words: &[String], root: &Path, folders: &BTreeSet<PathBuf>) -> Tasks {
    let variables = BTreeMap::new();
    let mut scan = ScriptScan::new([root; 2], &variables, folders.clone());
    scan.tasks = Some(Vec::new());
    scan.add_named_folders(words);
    let program_folders = scan.add_runner(runner, words);
    Tasks { commands: scan.tasks.unwrap_or_default(), folders: scan.folders, program_folders }
}

impl ScriptScan<'_> {
    fn add_files_named_in(&mut self, script: &Path) {
        let (Some(text), Some(folder)) = (read_text(script), script.parent()) else { return };
        let interpreter = text.strip_prefix("#!").and_then(|rest| rest.lines().next()).unwrap_or_default();
        self.add_shell_text(interpreter);
        let ending = script.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_shell = |word: &str| word.ends_with("sh");
        if ending == "py" || interpreter.contains("python") || interpreter.contains("uv run") {
            if !self.imported.contains(script) {
                self.python_roots.insert(folder.to_owned());
            }
            self.add_python_imports(folder, &text);
        } else if imports::JAVASCRIPT_ENDINGS.contains(&&*ending) || runners::names_node(interpreter) {
            self.add_javascript_imports(folder, &text);
        } else if is_shell(&ending)
            || interpreter.split_whitespace().any(is_shell)
            || (ending.is_empty() && interpreter.is_empty() && !recipes::is_recipe_file(script))
        {
            self.folders.insert(folder.to_owned());
            self.add_shell_text(&text);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// What is found for `sh -c COMMAND` in a workspace with these files.
    fn found(command: &str, files: &[(&str, &str)]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for (name, text) in files {
            std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            std::fs::write(root.join(name), text).unwrap();
        }
        let arguments = vec!["-c".to_owned(), command.to_owned()];
        let files =
            find("/bin/sh".as_ref(), &arguments, &BTreeMap::new(), &root, [&root; 2].map(PathBuf::as_path)).unwrap();
        files.into_iter().map(|file| file.path).collect()
    }

    #[test]
    fn what_a_runner_finds_by_itself_is_found() {
        let files = [
            ("package.json", r#"{"workspaces": ["packages/*"]}"#),
            ("packages/mcp/package.json", r#"{"name": "@shop/mcp", "scripts": {"start": "node main.js"}}"#),
            ("packages/mcp/main.js", ""),
            ("packages/web/package.json", r#"{"name": "web", "scripts": {"start": "node web.js"}}"#),
            ("packages/web/web.js", ""),
            ("server.py", ""),
            ("tools/srv/pyproject.toml", "[project]\nname = 'shop'\nscripts.srv = 'srv.cli:main'"),
            ("tools/srv/src/srv/cli.py", ""),
            ("a.jar", ""),
            ("lib/b.jar", ""),
            ("out/shop/Main.class", ""),
            ("deno.json", r#"{"tasks": {"mcp": {"command": "deno run d.ts", "dependencies": ["a"]}, "a": "sh e.sh"}}"#),
            ("d.ts", ""),
            ("e.sh", ""),
            ("compose.yaml", ""),
            ("net/Shop.csproj", ""),
            ("net/Program.cs", ""),
            ("net/obj/Generated.cs", ""),
        ];
        for (command, covered) in [
            ("npm run start -w packages/mcp", "packages/mcp/main.js"),
            ("npm start --workspace=@shop/mcp", "packages/mcp/main.js"),
            ("pnpm --filter mcp start", "packages/mcp/main.js packages/mcp/package.json"),
            ("yarn workspace @shop/mcp start", "packages/mcp/main.js"),
            ("uv run fastmcp run server.py:mcp", "server.py"),
            ("uv run uvicorn server:app", "server.py"),
            ("uvx --from tools/srv srv", "tools/srv/pyproject.toml tools/srv/src/srv/cli.py"),
            ("uv run --package shop srv", "tools/srv/src/srv/cli.py"),
            ("java -cp a.jar:lib/b.jar Main", "a.jar lib/b.jar"),
            ("java -cp 'out:lib/*' shop.Main", "lib/b.jar out/shop/Main.class"),
            ("deno task mcp", "deno.json d.ts e.sh"),
            ("docker compose run mcp", "compose.yaml"),
            ("dotnet run --project net", "net/Shop.csproj net/Program.cs"),
        ] {
            let found = found(command, &files);
            assert!(covered.split(' ').all(|path| found.iter().any(|it| it == path)), "{command}: {found:?}");
            assert!(!found.iter().any(|it| it.contains("web") || it.contains("obj")), "{command}: {found:?}");
        }
        assert!(found("pnpm -r start", &files).contains(&"packages/web/web.js".to_owned()));
    }

    #[test]
    fn only_the_named_recipe_and_what_it_needs_are_read() {
        let makefile = "DIR := tools\nAPP = app.rb\nNOW := $(shell ruby now.rb)\ninclude more.mk\n.PHONY: test mcp\n\
                        test:\n\truby $(APP)\nmcp: setup \\\n  a.out\n\t@ruby $(DIR)/mcp.rb\n%.out:\n\t-./build.rb\n";
        let justfile = "dir := 'tools'\nalias m := mcp\ntest:\n  ruby app.rb\n\
                        @mcp port='1': (setup 'x')\n  ruby {{ dir }}/mcp.rb\n\nsetup a:\n  ruby setup.rb\n";
        for (mark, newline) in [("", "\n"), ("\u{feff}", "\r\n")] {
            let [makefile, justfile] = [makefile, justfile].map(|it| format!("{mark}{}", it.replace('\n', newline)));
            let mut files = vec![("Makefile", &*makefile), ("justfile", &*justfile)];
            files.push(("more.mk", "setup:\n\t$(MAKE) inner\ninner: ; ruby setup.rb\n"));
            files.extend(["app.rb", "now.rb", "setup.rb", "build.rb", "tools/mcp.rb"].map(|name| (name, "")));
            for (command, covered) in [
                ("make -s mcp", "Makefile build.rb more.mk now.rb setup.rb tools/mcp.rb"),
                ("make", "Makefile app.rb more.mk now.rb setup.rb"),
                ("just mcp", "justfile setup.rb tools/mcp.rb"),
                ("just m", "justfile setup.rb tools/mcp.rb"),
                ("just", "app.rb justfile"),
            ] {
                assert_eq!(found(command, &files).join(" "), covered, "{command}");
            }
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn a_script_is_found_whatever_stands_around_it(
            before in r#"[a-z $={}()'"é;&|-]{0,12}"#,
            name in "[a-zé]{1,6}",
            quote in r#"['"]?"#,
            after in "( |;|&&|\\||>|\r\n)[a-z '\"$]{0,8}",
        ) {
            let name = format!("{name}.rb");
            let command = format!("{};ruby {quote}{name}{quote}{after}", before.replace("${", "$"));
            prop_assert_eq!(found(&command, &[(&name, "")]), [name]);
        }

        #[test]
        fn a_recipe_is_found_whatever_follows_it(rest in "(A|é|=|:|%|\\$\\(A\\)|\t| |\n|include |define |Makefile){0,20}") {
            let makefile = format!("mcp:\n\truby a.rb\n{rest}");
            prop_assert_eq!(found("make mcp", &[("Makefile", &makefile), ("a.rb", "")]), ["Makefile", "a.rb"]);
        }

        #[test]
        fn an_import_is_found_however_its_file_was_saved(
            mark in "\u{feff}?",
            newline in "\r?\n",
            (script, import, module) in prop::sample::select(vec![
                ("a.py", "import os, b as c\n", "b.py"),
                ("a.py", "import os, \\\n  b\n", "b.py"),
                ("a.py", "try: from b import (\n  x,\n)\n", "b.py"),
                ("a.js", "import {\n  x\n} from './b.js'\n", "b.ts"),
                ("a.js", "await import(\n  \"./b\")\n", "b.mjs"),
                ("a.sh", ". ./b.sh\n", "b.sh"),
            ]),
            rest in "\\PC{0,40}",
        ) {
            let text = format!("{mark}{import}{rest}").replace('\n', &newline);
            prop_assert!(found(script, &[(script, &text), (module, "")]).contains(&module.to_owned()));
        }
    }
}
