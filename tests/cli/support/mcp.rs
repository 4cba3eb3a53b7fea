//! The MCP servers of `tests/fixtures`, and their log.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use super::{Scratch, test_tool};

pub const MCP_SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/mcp_server.py");
const SDK_SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/mcp_sdk_server.py");
const SDK_PYTHON: &str = "mcp/python/bin/python";

/// The server on MCP's official SDK. It ends when this is dropped.
pub struct SdkServer {
    /// Its entry in a configuration.
    pub entry: Value,
    /// None for one on stdio, which vis starts.
    process: Option<Child>,
}

impl Drop for SdkServer {
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            let _ = (process.kill(), process.wait());
        }
    }
}

impl Scratch {
    /// Makes the SDK's server the user's extension `desk`.
    pub fn sdk_server(&self, options: &[&str]) -> SdkServer {
        let (arguments, log) = ([&[SDK_SERVER], options].concat(), self.root().join("mcp.log"));
        let entry = json!({"command": test_tool(SDK_PYTHON), "args": arguments, "env": {"LOG": log}});
        let mut server = SdkServer { entry, process: None };
        if options.contains(&"http") || options.contains(&"sse") {
            let mut command = self.program(test_tool(SDK_PYTHON));
            let process = command.args(arguments).env("LOG", log).stderr(Stdio::inherit()).spawn().unwrap();
            let printed = server.process.insert(process).stdout.as_mut().unwrap();
            let origin = BufReader::new(printed).lines().next().unwrap().unwrap();
            let path = if options.contains(&"sse") { "sse" } else { "mcp" };
            server.entry = json!({"url": format!("{origin}/{path}")});
        }
        self.set_server("desk", &server.entry);
        server
    }

    /// Among the user's extensions.
    pub fn set_server(&self, name: &str, entry: &Value) {
        self.write(
            self.vis_home().join(format!("extensions/{name}.json")),
            json!({"mcpServers": {name: entry}}).to_string(),
        );
    }

    /// Its entry in a configuration.
    pub fn mcp_entry(&self, options: &[&str]) -> Value {
        let arguments = [&[MCP_SERVER], options].concat();
        json!({"command": "python3", "args": arguments, "env": {"LOG": self.root().join("mcp.log")}})
    }

    /// Makes it one of the user's extensions.
    pub fn with_server(self, name: &str, options: &[&str]) -> Self {
        self.set_server(name, &self.mcp_entry(options));
        self
    }

    /// What follows `start` in each line of the log that has it.
    pub fn mcp_log(&self, start: &str) -> Vec<String> {
        let log = std::fs::read_to_string(self.root().join("mcp.log")).unwrap_or_default();
        log.lines().filter_map(|line| line.strip_prefix(start)).map(|rest| rest.trim().to_owned()).collect()
    }
}
