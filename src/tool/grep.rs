//! `grep`: lines that match a pattern, in text files of any encoding.

use std::collections::VecDeque;

use regex::{Regex, RegexBuilder};
use serde_json::json;

use super::arguments::{Arguments, spec};
use super::file_tool::{FileCall, FileToolDefinition};
use super::page::{Cut, Page, results};
use super::read;
use super::walk::{self, Glob};
use crate::file::{Lines, SAVE_AS_UTF8};
use crate::protocol::{ToolOutput, ToolSpec};
use crate::sandbox::Access;
use crate::secret::Redactor;

const DEFAULT_LIMIT: usize = 100;
const MAX_CONTEXT: usize = 100;
const MAX_SHOWN_LINE_BYTES: usize = 500;

pub(super) const DEFINITION: FileToolDefinition = FileToolDefinition::read_only(tool_spec, run);

fn tool_spec() -> ToolSpec {
    let properties = json!({
        "pattern": {"type": "string", "description": "Regular expression"},
        "path": {"type": "string", "description": "File or folder to search"},
        "glob": {"type": "string", "description": "Only these files, like *.rs"},
        "ignoreCase": {"type": "boolean"},
        "literal": {"type": "boolean", "description": "The pattern is plain text"},
        "context": {"type": "integer", "description": "Lines around each match"},
        "limit": {"type": "integer", "description": format!("Default {DEFAULT_LIMIT}")},
    });
    spec("grep", "Search file contents. Gives path:line: text. Skips what git ignores.", properties, &["pattern"])
}

fn run(call: &FileCall) -> Result<ToolOutput, String> {
    let mut search = LineSearch::new(&call.arguments)?;
    let glob = call.arguments.optional_text("glob")?.filter(|glob| !glob.is_empty());
    let glob = glob.as_deref().map(Glob::new).transpose()?;
    let top = walk::start(call)?;
    let mut if_none = "No matches.".to_owned();
    let cut = walk::entries(call, &top)
        .filter(|entry| entry.kind.is_file())
        .filter(|entry| glob.as_ref().is_none_or(|glob| glob.matches(&top, &entry.path)))
        .filter(|entry| entry.path == top || call.context.ask_guard(&entry.path, Access::Read).is_ok())
        .find_map(|entry| {
            let (head, file) = read::open(call, &entry.path).ok()?;
            let Some(lines) = Lines::new(&head, file, &call.cancel) else {
                if entry.path == top {
                    if_none = format!("The file was not searched: it is binary; {SAVE_AS_UTF8}.");
                }
                return None;
            };
            search.scan(&call.context.workspace.display(&entry.path), lines, &call.context.redactor).err()
        });
    call.check_cancel().map(|()| results(&search.page, cut, &if_none))
}

struct LineSearch {
    pattern: Regex,
    context: usize,
    limit: usize,
    matches: usize,
    page: Page,
}

impl LineSearch {
    fn new(arguments: &Arguments) -> Result<Self, String> {
        let given = arguments.text("pattern")?;
        let pattern = if arguments.flag("literal")? { regex::escape(&given) } else { given };
        let pattern = RegexBuilder::new(&pattern).case_insensitive(arguments.flag("ignoreCase")?).build();
        Ok(Self {
            pattern: pattern.map_err(|cause| format!("{cause}\nSet literal to true to search for plain text."))?,
            context: arguments.count("context")?.unwrap_or(0).min(MAX_CONTEXT),
            limit: arguments.count("limit")?.unwrap_or(DEFAULT_LIMIT),
            matches: 0,
            page: Page::default(),
        })
    }

    fn scan(&mut self, name: &str, mut lines: Lines, redactor: &Redactor) -> Result<(), Cut> {
        let mut number = 0;
        // The lines of context: those held for the next match, and how many are still to show after the last one.
        let mut before = VecDeque::new();
        let mut owed_after = 0;
        let mut redactor = redactor.lines();
        while let Ok(Some(line)) = lines.next_line() {
            number += 1;
            if self.context == 0 && !self.pattern.is_match(line.trim_end_matches(['\n', '\r'])) {
                redactor.skip(line);
                continue;
            }
            // Matched as it is shown, so that no pattern can probe a secret.
            let line = redactor.clean(line);
            let line = line.trim_end_matches(['\n', '\r']);
            if let Some(found) = self.pattern.find(line) {
                if self.matches == self.limit {
                    return Err(Cut::Limit(self.limit));
                }
                self.matches += 1;
                before.drain(..).try_for_each(|earlier: String| self.show(&earlier))?;
                self.show(&format!("{name}:{number}: {}\n", excerpt(line, found.start())))?;
                owed_after = self.context;
            } else if self.context > 0 {
                let row = format!("{name}-{number}- {}\n", excerpt(line, 0));
                if owed_after > 0 {
                    owed_after -= 1;
                    self.show(&row)?;
                } else {
                    before.push_back(row);
                    before.drain(..before.len().saturating_sub(self.context));
                }
            }
        }
        Ok(())
    }

    fn show(&mut self, row: &str) -> Result<(), Cut> {
        if self.page.push(row) { Ok(()) } else { Err(Cut::PageFull) }
    }
}

/// A long line is cut to the part around the offset `focus`.
fn excerpt(line: &str, focus: usize) -> String {
    if line.len() <= MAX_SHOWN_LINE_BYTES {
        return line.to_owned();
    }
    let start = line.floor_char_boundary(focus.saturating_sub(MAX_SHOWN_LINE_BYTES / 2));
    let end = line.floor_char_boundary(start + MAX_SHOWN_LINE_BYTES);
    let mark = |is_cut: bool| if is_cut { "[...]" } else { "" };
    format!("{}{}{}", mark(start > 0), &line[start..end], mark(end < line.len()))
}
