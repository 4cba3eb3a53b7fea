//! Finding SKILL.md files, and listing them for the model.

use std::path::{Path, PathBuf};

use super::Workspace;
use super::front_matter::FrontMatter;
use super::markdown_file::{files_named, read_markdown};
use crate::sandbox::Policy;

pub const SKILL_FOLDERS: [&str; 3] = [".vis/skills", ".agents/skills", ".claude/skills"];
const MAX_DEPTH: usize = 3;
/// Bounds the search where a link leads to a large tree.
const MAX_FOLDERS: usize = 2000;
const MAX_SKILLS: usize = 200;
const MAX_NAME_CHARS: usize = 64;
const MAX_DESCRIPTION_CHARS: usize = 1024;

struct Skill {
    name: String,
    description: String,
    path: String,
}

/// On a clash of names the skill nearest to the working folder wins, then the user's own, then one in `more`.
pub(super) fn section(
    workspace: &Workspace,
    folders_upwards: &[&Path],
    policy: &Policy,
    more: &[PathBuf],
    warnings: &mut Vec<String>,
) -> Option<String> {
    let in_project = folders_upwards.iter().flat_map(|folder| SKILL_FOLDERS.map(|name| folder.join(name)));
    let mut skills: Vec<Skill> = vec![];
    for path in in_project
        .chain([policy.vis_home().join("skills")])
        .chain(more.iter().cloned())
        .flat_map(|folder| skill_files(policy, &folder))
    {
        match load(workspace, policy, &path) {
            Ok(Some(skill)) if skills.iter().all(|known| known.name != skill.name) => skills.push(skill),
            Ok(_) => {}
            Err(cause) => warnings.push(format!("ignored the skill {}: {cause}", workspace.display(&path))),
        }
        if skills.len() > MAX_SKILLS {
            warnings.push(format!("there are too many skills: the model was told of the first {MAX_SKILLS}"));
            skills.pop();
            break;
        }
    }
    let list: String =
        skills.iter().map(|Skill { name, description, path }| format!("\n- {name}: {description} ({path})")).collect();
    (!list.is_empty()).then(|| format!("Skills. When one fits the task, read its file first and follow it:{list}"))
}

fn skill_files(policy: &Policy, top: &Path) -> Vec<PathBuf> {
    let mut files = vec![];
    let located = policy.locate(top);
    let walk = walkdir::WalkDir::new(&located).follow_links(true).max_depth(MAX_DEPTH).sort_by_file_name();
    let mut folders = walk.into_iter().filter_entry(|entry| entry.file_type().is_dir() && entry.file_name() != ".git");
    for _ in 0..MAX_FOLDERS {
        let Some(entry) = folders.next() else { break };
        let Ok(folder) = entry else { continue };
        let as_seen: PathBuf = top.iter().chain(folder.path().strip_prefix(&located).into_iter().flatten()).collect();
        if let Some(file) = files_named(policy, &as_seen, &["SKILL.md"]).into_iter().next() {
            files.push(file);
            if folder.depth() > 0 {
                folders.skip_current_dir();
            }
        }
    }
    files
}

/// None for a skill that asks not to be offered to the model.
fn load(workspace: &Workspace, policy: &Policy, path: &Path) -> Result<Option<Skill>, String> {
    let text = read_markdown(policy, path)?;
    let fields = FrontMatter::of(&text).ok_or("it does not start with front matter between `---` lines")?;
    if fields.get("disable-model-invocation").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
        return Ok(None);
    }
    let description = fields.get("description").ok_or("its front matter has no `description`")?;
    let folder_name = || Some(path.parent()?.file_name()?.to_string_lossy().into_owned());
    let name = fields.get("name").or_else(folder_name).unwrap_or_default();
    Ok(Some(Skill {
        name: name.chars().take(MAX_NAME_CHARS).collect(),
        description: description.chars().take(MAX_DESCRIPTION_CHARS).collect(),
        path: workspace.display(path),
    }))
}
