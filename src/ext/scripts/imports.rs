//! The workspace's modules that Python and JavaScript sources import by a name that is written out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::scan::{ScriptScan, read_manifest};
use crate::protocol::sha256_hex;
use crate::settings::TrustedFile;

pub(super) const JAVASCRIPT_ENDINGS: [&str; 8] = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"];
const PYTHON_ENDINGS: [&str; 3] = [".py", ".pyc", ".so"];

impl ScriptScan<'_> {
    pub(super) fn add_javascript_imports(&mut self, folder: &Path, text: &str) {
        static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?:from|import|require)[ \t\r\n(]*["'`](\.\.?(?:/[^"'`\n]*)?)["'`]"#).unwrap()
        });
        for import in IMPORT.captures_iter(text) {
            self.add_javascript_module(&folder.join(&import[1]));
        }
    }

    /// Adds every file that one runtime or another would take for `path`.
    pub(super) fn add_javascript_module(&mut self, path: &Path) {
        let mut stems = vec![path.to_owned(), path.join("index")];
        if path.extension().is_some_and(|ending| JAVASCRIPT_ENDINGS.iter().any(|known| ending == *known)) {
            // TypeScript imports `./a.ts` as `./a.js`.
            stems.push(path.with_extension(""));
        }
        let manifest = path.join("package.json");
        self.add_file(&manifest);
        if let Some(main) = read_manifest(&manifest)["main"].as_str() {
            stems.extend([path.join(main), path.join(main).join("index")]);
        }
        for stem in stems {
            self.add_file(&stem);
            for ending in JAVASCRIPT_ENDINGS.into_iter().chain(["json", "node"]) {
                self.add_file(&stem.with_added_extension(ending));
            }
        }
    }

    pub(super) fn add_python_imports(&mut self, folder: &Path, text: &str) {
        static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
            let from = r"(?:from[ \t]+(\.*)([^ \t\n]*)[ \t]+)?";
            Regex::new(&format!(r"(?m)(?:^|[;:])[ \t]*{from}import[ \t]*(\([^)]*\)|[^\n;#]+)")).unwrap()
        });
        let text = text.replace("\r\n", "\n").replace("\\\n", " ");
        for import in IMPORT.captures_iter(&text) {
            let dots = import.get(1).map_or(0, |dots| dots.len());
            let package = import.get(2).map_or("", |package| package.as_str());
            let names = import[3].lines().flat_map(|line| line.split('#').next().unwrap_or(line).split(','));
            for name in names.filter_map(|name| name.trim_matches(['(', ')']).split_whitespace().next()) {
                let module = format!("{package}.{name}").trim_matches('.').to_owned();
                if dots == 0 {
                    self.python_modules.insert(module);
                } else if let Some(parent) = folder.ancestors().nth(dots - 1) {
                    self.add_python_module(parent, &module, &mut BTreeMap::new());
                }
            }
        }
    }

    pub(super) fn add_python_path(&mut self, list: &str) {
        if !list.is_empty() {
            self.python_roots.extend(self.folders_in(list));
        }
    }

    /// `package.module`, or `package.module:function`, of the project in `folder`.
    pub(super) fn add_python_entry_point(&mut self, folder: &Path, entry_point: &str) {
        self.python_roots.insert(folder.to_owned());
        self.python_modules.insert(entry_point.split(':').next().unwrap_or(entry_point).trim().to_owned());
    }

    pub(super) fn add_python_modules(&mut self) {
        if self.python_modules.is_empty() {
            return;
        }
        let mut listings = BTreeMap::new();
        let roots: Vec<_> = self.python_roots.iter().filter_map(|root| self.workspace_folder(root)).collect();
        // A project that is installed for development is imported from where it lies.
        let projects = self.folders.iter().flat_map(|folder| [folder.clone(), folder.join("src")]);
        let projects: Vec<_> = projects.filter_map(|folder| self.workspace_folder(&folder)).collect();
        for module in self.python_modules.clone() {
            for root in roots.iter().chain(&projects) {
                self.add_python_module(root, &module, &mut listings);
            }
        }
        for root in roots {
            self.add_module_names(&root);
        }
    }

    /// Adds each package on the way to `module` too. `listings` keeps the folders that were read.
    fn add_python_module(&mut self, root: &Path, module: &str, listings: &mut BTreeMap<PathBuf, Vec<String>>) {
        let mut folder = root.to_owned();
        for part in module.split('.').chain(["__init__"]) {
            let files = listings.entry(folder.clone()).or_insert_with(|| python_files(&folder));
            let is_wanted = |stem: &str| stem == part || (stem == "__init__" && folder != root);
            for file in files.iter().filter(|file| file.split('.').next().is_some_and(is_wanted)) {
                let unread = self.unread.len();
                self.add_file(&folder.join(file));
                self.imported.extend(self.unread[unread..].iter().cloned());
            }
            folder.push(part);
        }
    }

    /// A new module in a root would replace any library of that name, whoever imports it. So the names are covered.
    fn add_module_names(&mut self, root: &Path) {
        let is_package = |name: &String| python_files(&root.join(name)).iter().any(|it| it.starts_with("__init__."));
        let mut names = python_files(root);
        names.extend(entries(root).into_iter().filter(is_package));
        names.sort();
        if let Some(name) = self.name_of(root).filter(|_| !names.is_empty()) {
            let path = if name.is_empty() { "./".to_owned() } else { format!("{name}/") };
            let sha256 = sha256_hex(names.join("/").as_bytes());
            self.files.insert(path.clone(), TrustedFile { path, sha256, target: None });
        }
    }
}

fn entries(folder: &Path) -> Vec<String> {
    folder.read_dir().into_iter().flatten().flatten().map(|it| it.file_name().to_string_lossy().into_owned()).collect()
}

fn python_files(folder: &Path) -> Vec<String> {
    entries(folder).into_iter().filter(|name| PYTHON_ENDINGS.iter().any(|ending| name.ends_with(ending))).collect()
}
