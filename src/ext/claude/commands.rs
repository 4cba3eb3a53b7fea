//! Prompt commands: Markdown files that `/NAME` sends to the model.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Map;

use super::template::{Arguments, Part};
use super::tool_names::absolute;
use crate::ext::{CommandDeclaration, CommandOutcome};
use crate::protocol::{self, Call, Cancel, EventBody, Services, ToolOutput, input_block, new_id};
use crate::sandbox::Policy;
use crate::tool::NO_OUTPUT;
use crate::workspace::{
    CLAUDE_FOLDER, FrontMatter, MAX_TEXT_BYTES, files_named, markdown_files, mentions, read_markdown,
};

const OWN_FOLDER: &str = ".vis";
const MAX_DESCRIPTION_CHARS: usize = 200;
const MAX_MENTIONS: usize = 50;
const UNUSED_FIELDS: [&str; 5] = ["hooks", "disallowed-tools", "context", "agent", "effort"];

pub(super) struct PromptCommand {
    pub declared: CommandDeclaration,
    pub model: Option<String>,
    argument_names: Vec<String>,
    body: String,
    /// Holds the file. Relative to the workspace's root.
    folder: PathBuf,
    is_skill: bool,
    /// The fields of its front matter that would change how it runs in Claude Code.
    unused_fields: Vec<&'static str>,
}

/// The name and the path of each file in a folder of commands. `ops/go.md` is `ops:go`.
pub(super) fn files_in(policy: &Policy, folder: &Path) -> Vec<(String, PathBuf)> {
    let name =
        |path: &Path| path.strip_prefix(folder).unwrap_or(path).with_extension("").to_string_lossy().replace('/', ":");
    markdown_files(policy, folder).into_iter().map(|path| (name(&path), path)).collect()
}

/// A skill is a command too, by its folder's name.
pub(super) fn skills_in(policy: &Policy, folder: &Path) -> Vec<(String, PathBuf)> {
    let skill = |entry: std::fs::DirEntry| {
        let path = files_named(policy, &entry.path(), &["SKILL.md"]).into_iter().next()?;
        Some((entry.file_name().to_string_lossy().into_owned(), path))
    };
    let mut skills: Vec<_> = folder.read_dir().into_iter().flatten().flatten().filter_map(skill).collect();
    skills.sort();
    skills
}

impl PromptCommand {
    pub fn read(policy: &Policy, root: &Path, name: &str, path: &Path) -> Result<Self, String> {
        let text = read_markdown(policy, path)?;
        if text.len() > MAX_TEXT_BYTES {
            return Err(format!("it is larger than {} KiB", MAX_TEXT_BYTES >> 10));
        }
        let front = FrontMatter::of(&text);
        let field = |key| front.as_ref()?.get(key);
        let body = front.as_ref().map_or(text.clone(), FrontMatter::body).trim().to_owned();
        let first_line = || {
            body.lines()
                .next()
                .unwrap_or_default()
                .trim_start_matches(['#', ' '])
                .chars()
                .take(MAX_DESCRIPTION_CHARS)
                .collect()
        };
        Ok(Self {
            declared: CommandDeclaration {
                name: name.replace(char::is_whitespace, "-"),
                description: field("description").unwrap_or_else(first_line),
                usage: field("argument-hint").unwrap_or_default(),
            },
            model: field("model").filter(|model| model != "inherit"),
            argument_names: front.as_ref().and_then(|front| front.list("arguments")).unwrap_or_default(),
            folder: path.parent().and_then(|folder| folder.strip_prefix(root).ok()).unwrap_or(root).to_owned(),
            is_skill: path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md")),
            unused_fields: UNUSED_FIELDS.into_iter().filter(|key| field(key).is_some()).collect(),
            body,
        })
    }

    /// Its shell and its files go through the turn's tools, and so get no further than the model could.
    pub async fn expand(&self, arguments: &str, cancel: &Cancel, services: &dyn Services) -> CommandOutcome {
        if !self.unused_fields.is_empty() {
            let fields = self.unused_fields.join("`, `");
            services.report(EventBody::notice("warning", format!("ignored `{fields}` of /{}", self.declared.name)));
        }
        let place = services.host_context();
        let folder = Path::new(&place.workspace_root).join(&self.folder);
        let is_top = |folder: &&Path| folder.ends_with(CLAUDE_FOLDER) || folder.ends_with(OWN_FOLDER);
        let project = folder.ancestors().find(is_top).and_then(Path::parent).unwrap_or(&folder);
        let variables = [
            ("CLAUDE_PROJECT_DIR", project.display().to_string()),
            ("CLAUDE_SKILL_DIR", folder.display().to_string()),
            ("CLAUDE_SESSION_ID", place.session_id.unwrap_or_default()),
        ];
        let (mut prompt, mut prose) = (String::new(), String::new());
        if self.is_skill {
            prompt = format!("This skill's files are in {}.\n\n", folder.display());
        }
        for part in Arguments::new(arguments, &self.argument_names, &variables).fill(&self.body) {
            match part {
                Part::Text(text) => {
                    prompt += &text;
                    prose += &text;
                }
                Part::Shell { as_written, script } => match call("bash", "command", &script, cancel, services).await {
                    output if output.is_error => {
                        return CommandOutcome::Failed(format!("`{as_written}`: {}", output.text));
                    }
                    output if output.text == NO_OUTPUT => {}
                    output => prompt += output.text.trim(),
                },
            }
        }
        prompt += &mentioned_files(&prose, [place.cwd.as_ref(), project], cancel, services).await;
        match prompt.trim() {
            "" => CommandOutcome::Failed("it has no text to send".into()),
            prompt => CommandOutcome::Prompt(prompt.into()),
        }
    }
}

/// A path is looked for in each of `folders`.
async fn mentioned_files(prose: &str, folders: [&Path; 2], cancel: &Cancel, services: &dyn Services) -> String {
    let (mut files, mut seen) = (String::new(), HashSet::new());
    for name in mentions(prose).into_iter().filter(|name| seen.insert(name.clone())).take(MAX_MENTIONS) {
        let places = folders.map(|folder| absolute(&name, folder));
        // A file that only the turn's draft has is not seen from here.
        let path = places.iter().find(|path| path.exists()).unwrap_or(&places[0]);
        let output = call("read", "path", &path.to_string_lossy(), cancel, services).await;
        if !output.is_error && output.media.is_empty() {
            files += &format!("\n\n{}", input_block(&name, &output.text));
        } else if path.is_file() || name.contains('/') && path.extension().is_some() || name.ends_with(".md") {
            let why = if output.is_error { &output.text } else { "it is not text; attach it with -f" };
            services.report(EventBody::notice("warning", format!("@{name} was left out of the prompt: {why}")));
        }
    }
    files
}

async fn call(tool: &str, key: &str, value: &str, cancel: &Cancel, services: &dyn Services) -> ToolOutput {
    let arguments = protocol::Arguments { args: Vec::new(), kwargs: Map::from_iter([(key.into(), value.into())]) };
    services.call_tool(tool, arguments, &Call { is_for_prompt: true, ..Call::new(&new_id(), cancel) }).await
}
