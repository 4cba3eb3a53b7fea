//! pi's package, its examples, and extensions that tests write.

use std::path::PathBuf;

use super::{Scratch, test_tool};

pub fn pi_package() -> PathBuf {
    test_tool("peers/pi/node_modules/@earendil-works/pi-coding-agent")
}

pub fn example(name: &str) -> String {
    let folder = pi_package().join("examples/extensions").join(name);
    if folder.is_dir() { folder } else { folder.with_extension("ts") }.to_str().unwrap().to_owned()
}

/// A third party's package, as `scripts/install-peers` has it.
pub fn npm_package(name: &str) -> String {
    test_tool(&format!("peers/{name}/node_modules/{name}")).to_str().unwrap().to_owned()
}

impl Scratch {
    /// Gives these models of the scripted provider a price of a dollar for 1,000 tokens of input.
    pub fn with_priced(self, ids: &[&str]) -> Self {
        let row = |id| format!("providers.openai-compatible.models.{id}.price = {{input = 1000, output = 0}}\n");
        self.write(self.vis_home().join("settings.toml"), ids.iter().map(row).collect::<String>());
        self
    }

    pub fn with_node(self) -> Self {
        let path = format!("{}:{}", test_tool("peers").join("node/bin").display(), std::env::var("PATH").unwrap());
        self.with_cache().env("PATH", path).env("VIS_PI_PACKAGE", pi_package().to_str().unwrap())
    }

    /// Makes `body` the factory of one of the user's extensions.
    pub fn write_pi(&self, name: &str, body: &str) -> PathBuf {
        let head = "import * as fs from 'node:fs';\nconst text = (text: string) => [{type: 'text', text}];
const tool = (name, execute) => ({name, description: 'A test.', parameters: {type: 'object', properties: {}}, execute});";
        self.write(
            self.vis_home().join(format!("extensions/{name}.ts")),
            format!("{head}\nexport default (pi) => {{\n{body}\n}};\n"),
        )
    }

    pub fn with_pi(self, name: &str, body: &str) -> Self {
        self.write_pi(name, body);
        self.with_node()
    }
}
