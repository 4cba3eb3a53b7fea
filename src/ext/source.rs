//! Where an extension is from, and which ecosystem it is written for.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// `-e`, or the environment.
    Flag,
    Project,
    User,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ecosystem {
    /// A project's `.claude` folder, or its `.vis/commands`.
    Claude,
    Mcp,
    Pi,
    Python,
    /// The `@tool` files of a branch of the notebook.
    Script,
}

/// Where an extension is from.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Source {
    /// As far as it is known before the extension has loaded.
    pub name: String,
    pub ecosystem: Ecosystem,
    pub origin: Origin,
    /// Null for a server that is named in the settings.
    pub path: Option<PathBuf>,
}

impl Origin {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Flag => "flag",
            Self::Project => "project",
            Self::User => "user",
        }
    }
}

impl Ecosystem {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Mcp => "mcp",
            Self::Pi => "pi",
            Self::Script => "script",
            Self::Python => "python",
        }
    }
}

impl Source {
    /// Where the extension was found, for messages.
    pub fn place(&self) -> String {
        self.path.as_ref().map_or("the settings".into(), |path| path.display().to_string())
    }
}
