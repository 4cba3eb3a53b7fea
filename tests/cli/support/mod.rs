//! What the tests share: a scratch machine for vis to run on, and a scripted model.

mod forge;
#[cfg(target_os = "linux")]
mod machine;
mod mcp;
mod model_server;
mod pi;
mod python;
mod reviews;
mod running;
mod scratch;
mod secrets;
mod served;
mod site;
#[cfg(target_os = "linux")]
mod system;
mod terminal;
mod work;

use std::path::PathBuf;

pub use forge::{Fault, Forge};
#[cfg(target_os = "linux")]
pub use machine::{Machine, User};
pub use mcp::MCP_SERVER;
pub use model_server::{Gate, ModelServer, Received, Reply, Wire};
pub use pi::{example, npm_package, pi_package};
pub use python::{extension, lab, python};
pub use reviews::{bug_finder, bugs_in, finding, review_of};
pub use running::{Running, column, wait_until_gone};
pub use scratch::{Output, Scratch, wait_until};
pub use secrets::{assert_never_seen, made_up, private_key};
pub use served::Served;
pub use site::{Site, read_body, read_head};
#[cfg(target_os = "linux")]
pub use system::{System, refusing};
pub use terminal::Terminal;
pub use work::{id_of, shell_model, tree};

/// The size of a test that has a long form: the number in `variable`, or else the short form's.
pub fn scale(variable: &str, short: usize) -> usize {
    std::env::var(variable).map_or(short, |number| number.parse().unwrap())
}

/// Where a tool of whoever runs the tests keeps its files: the folder in `variable`, or else `in_home`.
pub fn tool_home(variable: &str, in_home: &str) -> PathBuf {
    std::env::var_os(variable).map_or_else(|| std::env::home_dir().unwrap().join(in_home), PathBuf::from)
}

fn test_tools() -> PathBuf {
    tool_home("VIS_TEST_TOOLS", ".cache/vis-test-tools")
}

/// Something that a script in `scripts/` installs.
pub fn test_tool(path: &str) -> PathBuf {
    let path = test_tools().join(path);
    assert!(path.exists(), "{} is missing: scripts/test installs it", path.display());
    path
}
