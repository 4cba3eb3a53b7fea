//! What the tests share: a scratch machine for vis to run on, and a scripted model.

mod mcp;
mod model_server;
mod pi;
mod python;
mod running;
mod scratch;
mod served;
mod terminal;
mod work;

pub use mcp::MCP_SERVER;
pub use model_server::{Gate, ModelServer, Received, Reply, Wire};
pub use pi::{example, pi_package};
pub use python::{extension, lab, python};
pub use running::{Running, column, wait_until_gone};
pub use scratch::{Output, Scratch, wait_until};
pub use terminal::Terminal;
pub use work::{id_of, shell_model, tree};

/// The size of a test that has a long form: the number in `variable`, or else the short form's.
pub fn scale(variable: &str, short: usize) -> usize {
    std::env::var(variable).map_or(short, |number| number.parse().unwrap())
}

/// Something that a script in `scripts/` installs.
pub fn test_tool(path: &str) -> std::path::PathBuf {
    let default = || std::env::home_dir().unwrap().join(".cache/vis-test-tools");
    let path = std::env::var_os("VIS_TEST_TOOLS").map_or_else(default, Into::into).join(path);
    assert!(path.exists(), "{} is missing: scripts/test installs it", path.display());
    path
}
