//! `${NAME}` and similar forms in the text of a server's entry. No shell is involved.

use std::path::Path;

pub(super) struct Expander<'a> {
    /// The workspace.
    pub root: &'a Path,
    /// The folder that holds the configuration.
    pub folder: &'a Path,
}

impl Expander<'_> {
    pub fn expand(&self, text: &str) -> Result<String, String> {
        let home = || dirs::home_dir().map(|home| home.display().to_string());
        let (mut expanded, mut rest) = match text.strip_prefix('~').filter(|rest| rest.starts_with('/')) {
            Some(rest) => (home().ok_or("there is no home folder for `~`")?, rest),
            None => (String::new(), text),
        };
        while let Some((before, (inside, after))) =
            rest.split_once("${").and_then(|it| Some((it.0, it.1.split_once('}')?)))
        {
            let (name, default) = inside.split_once(":-").map_or((inside, None), |(name, it)| (name, Some(it)));
            let value = match name.strip_prefix("env:").unwrap_or(name) {
                "workspaceFolder" | "workspaceRoot" | "CLAUDE_PROJECT_DIR" => Some(self.root.display().to_string()),
                "extensionPath" | "CLAUDE_PLUGIN_ROOT" => Some(self.folder.display().to_string()),
                "userHome" => home(),
                name if name.starts_with("input:") => {
                    return Err(format!("vis asks for nothing, so put a variable in place of ${{{name:.80}}}"));
                }
                name => std::env::var(name).ok().filter(|value| !value.is_empty() || default.is_none()),
            };
            let unset = || format!("the variable {name:.80} is not set; set it, or write ${{{name:.80}:-DEFAULT}}");
            expanded += before;
            expanded += value.as_deref().or(default).ok_or_else(unset)?;
            rest = after;
        }
        Ok(expanded + rest)
    }
}
