//! Pages: Markdown files that anyone may add, edit or remove with any editor.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{ErrorKind, Read};
use std::path::PathBuf;

use regex::RegexBuilder;
use serde::Serialize;
use serde_json::{Value, json};

use super::{MAX_NAME_BYTES, Notebook, invalid};
use crate::file::{Replacement, SAVE_AS_UTF8, TextFile, decode_text, read_head, write_atomically};
use crate::protocol::{Context, Error, Kind, Result, now_ms};

const FIRST_PAGE: &str = "home";
const MAX_PAGE_BYTES: usize = 16 << 20;
const MAX_QUERY_BYTES: usize = 4096;

#[derive(Debug, Clone, Serialize)]
pub(super) struct Page {
    id: String,
    title: String,
    parent_id: Option<String>,
    active: bool,
    created_ms: i64,
    #[serde(skip)]
    file: String,
}

fn too_large(id: &str) -> Error {
    Error::new(Kind::InputTooLarge, format!("the page `{id}` would be larger than {} MiB", MAX_PAGE_BYTES >> 20))
        .with_hint("split it")
}

impl Notebook {
    fn notes_folder(&self) -> PathBuf {
        self.branch.folder.join("notes")
    }

    /// A file's name, by the id of its page.
    fn files(&self) -> Result<HashMap<String, String>> {
        let entries = self.notes_folder().read_dir().or_kind(Kind::Io, || "cannot list the pages".into())?.flatten();
        let names = entries
            .filter(|it| it.file_type().is_ok_and(|kind| !kind.is_dir()))
            .filter_map(|it| it.file_name().into_string().ok());
        let named = |name: String| {
            Some((name.rsplit_once('.').filter(|(_, ending)| ending.eq_ignore_ascii_case("md"))?.0.to_owned(), name))
        };
        Ok(names.filter(|name| !name.starts_with('.')).filter_map(named).collect())
    }

    /// Oldest first. A file that someone else made is a root, with its name as its title.
    pub(super) fn pages(&self) -> Result<Vec<Page>> {
        let mut files = self.files()?;
        let mut statement = self.db.prepare("SELECT id, title, parent_id, created_ms FROM pages ORDER BY rowid")?;
        let known = statement
            .query_map([], |row| row.try_into())?
            .collect::<Result<Vec<(String, String, Option<String>, i64)>, _>>()?;
        let known = known.into_iter().filter_map(|(id, title, parent_id, created_ms)| {
            Some(Page { file: files.remove(&id)?, id, title, parent_id, active: false, created_ms })
        });
        let mut pages: Vec<_> = known.collect();
        let first = pages.first().map(|page| page.id.clone());
        let mut others: Vec<_> = files.into_iter().map(|(id, file)| self.page_of_unknown_file(id, file)).collect();
        others.sort_by(|one, other| one.id.cmp(&other.id));
        pages.extend(others);
        pages.sort_by_key(|page| page.created_ms);
        let ids: HashSet<_> = pages.iter().map(|page| page.id.clone()).collect();
        let first = first.or(pages.first().map(|page| page.id.clone()));
        for page in &mut pages {
            page.parent_id.take_if(|parent| !ids.contains(parent));
            page.active = Some(&page.id) == first.as_ref();
        }
        Ok(pages)
    }

    fn page_of_unknown_file(&self, id: String, file: String) -> Page {
        let born = self.notes_folder().join(&file).metadata().and_then(|it| it.created().or(it.modified())).ok();
        let created_ms = born
            .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok())
            .map_or(0, |age| age.as_millis() as i64);
        Page { title: id.clone(), id, file, parent_id: None, active: false, created_ms }
    }

    pub(super) fn page_id(&self, given: &str) -> Result<String> {
        if given == "active" {
            return Ok(self.pages()?.into_iter().find(|page| page.active).map_or(FIRST_PAGE.into(), |page| page.id));
        }
        if given.is_empty()
            || given.len() > MAX_NAME_BYTES
            || given.starts_with('.')
            || given.contains(['/', '\\'])
            || given.contains(char::is_control)
        {
            return Err(invalid(format!("`{given:.80}` cannot be the id of a page"))
                .with_hint("`vis notes pages` lists the ids"));
        }
        Ok(given.into())
    }

    fn path(&self, id: &str) -> PathBuf {
        let spellings = ["md", "MD", "Md", "mD"].map(|ending| self.notes_folder().join(format!("{id}.{ending}")));
        spellings.iter().find(|path| path.exists()).unwrap_or(&spellings[0]).clone()
    }

    fn load(&self, id: &str) -> Result<Option<TextFile>> {
        let path = self.path(id);
        match read_head(&path, MAX_PAGE_BYTES) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            read => match read.or_kind(Kind::Io, || format!("cannot read {}", path.display()))? {
                (_, false) => Err(too_large(id)),
                (bytes, true) => TextFile::new(bytes)
                    .map(Some)
                    .ok_or_else(|| invalid(format!("{} is not text", path.display())).with_hint(SAVE_AS_UTF8)),
            },
        }
    }

    pub(super) fn read(&self, page: &str) -> Result<String> {
        Ok(self.load(&self.page_id(page)?)?.map(|file| file.text().to_owned()).unwrap_or_default())
    }

    /// `change` gives the new text, or None to leave the page alone. The file keeps its encoding and its line ends where it can.
    pub(super) fn edit(&self, page: &str, change: impl FnOnce(&str) -> Option<String>) -> Result<()> {
        self.write(|| {
            let id = self.page_id(page)?;
            let old = self.load(&id)?;
            let Some(text) = change(old.as_ref().map_or("", TextFile::text)) else { return Ok(()) };
            if text.len() > MAX_PAGE_BYTES {
                return Err(too_large(&id));
            }
            if text.contains('\0') {
                return Err(
                    invalid("a page is text, and cannot hold a NUL byte").with_hint("keep binary data with save-file")
                );
            }
            if old.is_none() {
                self.forget(&id)?;
                self.db.execute("INSERT INTO pages VALUES (?1, ?1, NULL, ?2)", (&id, now_ms()))?;
            }
            let kept = old.and_then(|old| {
                old.replace(&[Replacement { range: 0..old.text().len(), text: &old.normalize(&text) }]).ok()
            });
            let path = self.path(&id);
            write_atomically(&path, kept.as_ref().map_or(text.as_bytes(), TextFile::bytes))
                .or_kind(Kind::Io, || format!("cannot write {}", path.display()))
        })
    }

    pub(super) fn make_first_page(&self) -> Result<()> {
        self.edit(FIRST_PAGE, |text| text.is_empty().then(String::new))
    }

    pub(super) fn append(&self, page: &str, text: &str, separator: Option<&str>) -> Result<()> {
        self.edit(page, |old| {
            Some(if old.is_empty() { text.into() } else { [old, separator.unwrap_or("\n\n"), text].concat() })
        })
    }

    pub(super) fn add_block(&self, page: &str, fence: &str, source: &str) -> Result<()> {
        let header = format!("{fence} {source}");
        if header.contains(['\n', '\r', '`']) {
            return Err(invalid("the first line of a fence cannot hold a line end or a backtick"));
        }
        self.append(page, &format!("```{}\n```", header.trim()), None)
    }

    /// The page's children move to its parent, so that a later page with the same id cannot make a cycle.
    fn forget(&self, id: &str) -> Result<()> {
        self.db.execute(
            "UPDATE pages SET parent_id = (SELECT parent_id FROM pages WHERE id = ?1) WHERE parent_id = ?1",
            [id],
        )?;
        Ok(self.db.execute("DELETE FROM pages WHERE id = ?", [id]).map(drop)?)
    }

    pub(super) fn delete(&self, page: &str) -> Result<()> {
        self.write(|| {
            let id = self.page_id(page)?;
            self.forget(&id)?;
            let removed = std::fs::remove_file(self.path(&id))
                .or_else(|it| if it.kind() == ErrorKind::NotFound { Ok(()) } else { Err(it) });
            removed.or_kind(Kind::Io, || format!("cannot remove the page `{id}`"))
        })
    }

    pub(super) fn create(
        &self,
        name: &str,
        title: Option<String>,
        parent: Option<String>,
        source: String,
    ) -> Result<String> {
        let words: Vec<_> =
            name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
        let slug = Some(words.join("-").to_lowercase()).filter(|slug| !slug.is_empty()).unwrap_or("page".into());
        let slug = &slug[..slug.floor_char_boundary(MAX_NAME_BYTES / 2)];
        self.write(|| {
            let given = parent.filter(|parent| !parent.is_empty());
            let parent =
                given.as_ref().map(|parent| self.page_id(parent)).transpose()?.filter(|id| self.path(id).exists());
            if let Some(missing) = given.filter(|given| parent.is_none() && given != "active") {
                return Err(Error::new(Kind::NotFound, format!("there is no page `{missing}` to be the parent"))
                    .with_hint("`vis notes pages` lists the ids"));
            }
            let mut ids = std::iter::once(slug.to_owned()).chain((2..).map(|number| format!("{slug}-{number}")));
            let id = ids.find(|id| id != "active" && !self.path(id).exists()).unwrap_or_default();
            self.edit(&id, |_| Some(source))?;
            self.db.execute(
                "UPDATE pages SET title = ?, parent_id = ? WHERE id = ?",
                (title.as_deref().unwrap_or(name), parent, &id),
            )?;
            Ok(id)
        })
    }

    /// Roots are under the empty id.
    pub(super) fn tree(&self) -> Result<BTreeMap<String, Vec<Page>>> {
        let mut tree = BTreeMap::<_, Vec<_>>::new();
        for page in self.pages()? {
            tree.entry(page.parent_id.clone().unwrap_or_default()).or_default().push(page);
        }
        Ok(tree)
    }

    pub(super) fn assembled(&self) -> Result<String> {
        let (mut tree, mut parts) = (self.tree()?, Vec::new());
        let mut children = |id: &str| tree.remove(id).into_iter().flatten().rev();
        let mut next: Vec<_> = children("").collect();
        while let Some(page) = next.pop() {
            let body =
                self.load(&page.id)?.map(|file| file.text().trim_end().to_owned()).filter(|body| !body.is_empty());
            parts.extend([format!("# {}", page.title)].into_iter().chain(body));
            next.extend(children(&page.id));
        }
        Ok(parts.join("\n\n"))
    }

    /// Reads the files themselves, so no index can be out of date.
    pub(super) fn search(&self, query: &str, limit: usize) -> Result<Vec<Value>> {
        if query.len() > MAX_QUERY_BYTES {
            return Err(Error::new(Kind::InputTooLarge, format!("a query may have at most {MAX_QUERY_BYTES} bytes")));
        }
        let pattern = RegexBuilder::new(&regex::escape(query))
            .case_insensitive(true)
            .build()
            .or_kind(Kind::InvalidInput, || "cannot search for that".into())?;
        let (pages, folder) = (self.pages()?, self.notes_folder());
        let search_in = |pages: &[Page]| {
            let (mut bytes, pattern) = (Vec::new(), pattern.clone());
            let hit = |page: &Page| {
                bytes.clear();
                crate::file::open_without_waiting(&folder.join(&page.file))
                    .ok()?
                    .take(MAX_PAGE_BYTES as u64)
                    .read_to_end(&mut bytes)
                    .ok()?;
                let text = decode_text(&bytes)?;
                let at = pattern.find(&text)?.start();
                let start = text[..at].char_indices().rev().take(40).last().map_or(at, |(start, _)| start);
                let snippet = text[start..at]
                    .chars()
                    .chain(text[at..].chars().take(query.chars().count() + 80))
                    .filter(|c| *c != '\r');
                Some(json!({"id": page.id, "title": page.title, "snippet": snippet.collect::<String>()}))
            };
            pages.iter().filter_map(hit).take(limit).collect::<Vec<_>>()
        };
        let share = pages.len().div_ceil(std::thread::available_parallelism().map_or(1, usize::from)).max(256);
        Ok(std::thread::scope(|scope| {
            let searches: Vec<_> = pages.chunks(share).map(|pages| scope.spawn(|| search_in(pages))).collect();
            searches.into_iter().flat_map(|search| search.join().unwrap_or_default()).take(limit).collect()
        }))
    }
}
