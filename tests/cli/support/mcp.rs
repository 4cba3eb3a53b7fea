//! The MCP server of `tests/fixtures`, and its log.

use serde_json::{Value, json};

use super::Scratch;

pub const MCP_SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/mcp_server.py");

impl Scratch {
    /// Its entry in a configuration.
    pub fn mcp_entry(&self, options: &[&str]) -> Value {
        let arguments = [&[MCP_SERVER], options].concat();
        json!({"command": "python3", "args": arguments, "env": {"LOG": self.root().join("mcp.log")}})
    }

    /// Makes it one of the user's extensions.
    pub fn with_server(self, name: &str, options: &[&str]) -> Self {
        let file = self.vis_home().join(format!("extensions/{name}.json"));
        self.write(file, json!({"mcpServers": {name: self.mcp_entry(options)}}).to_string());
        self
    }

    /// What follows `start` in each line of the log that has it.
    pub fn mcp_log(&self, start: &str) -> Vec<String> {
        let log = std::fs::read_to_string(self.root().join("mcp.log")).unwrap_or_default();
        log.lines().filter_map(|line| line.strip_prefix(start)).map(|rest| rest.trim().to_owned()).collect()
    }
}
