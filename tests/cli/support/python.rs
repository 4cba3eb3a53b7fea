//! Python extensions that tests write, and the SDK's own checks.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{Output, Reply, Scratch, test_tool};

/// One tool that runs the test's code inside the host, and gives the value of `result`.
const LAB: &str = r#"
def lab(code: str):
    "Run code."
    names = dict(globals())
    exec(code, names)
    return names.get("result")
"#;

pub fn extension(name: &str, code: &str, fields: &str) -> String {
    let head = "import json, os, sys, time\nimport blockether.vis.extension as vis\n";
    format!(
        "{head}{code}\nvis.register_extension(vis.Extension(name={name:?}, description='A test.', alias='t', {fields}))\n"
    )
}

pub fn lab(code: &str) -> Reply {
    Reply::call("lab", json!({"code": code}))
}

pub fn python(code: &str) -> Reply {
    Reply::call("python_execution", json!({"code": code}))
}

impl Scratch {
    /// All tests share what vis downloads.
    pub fn with_cache(self) -> Self {
        self.env("VIS_CACHE_DIR", test_tool("cache").to_str().unwrap())
    }

    /// Makes it one of the user's extensions.
    pub fn with_python(self, name: &str, code: &str, fields: &str) -> Self {
        self.write(self.vis_home().join(format!("extensions/{name}.py")), extension(name, code, fields));
        self.with_cache()
    }

    pub fn with_lab(self, code: &str, fields: &str) -> Self {
        self.with_python("lab", &format!("{LAB}{code}"), &format!("symbols=[vis.Symbol(lab)], {fields}"))
    }

    #[track_caller]
    pub fn lab(&self, code: &str) -> Value {
        self.vis(&["ext", "call", "lab", &json!({"code": code}).to_string(), "--json"]).success().json()["value"].take()
    }

    /// Runs a script that may import the SDK and MCP's client, with `given` on its stdin.
    #[track_caller]
    pub fn run_client(&self, script: &str, given: &Value) -> Output {
        let mut child =
            self.program(test_tool("clients/bin/python")).args(["-c", script]).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(given.to_string().as_bytes()).unwrap();
        Output::of(child).success()
    }

    /// Has the SDK read each event as its client would, and each block by its schema.
    #[track_caller]
    pub fn assert_sdk_takes(&self, events: &[Value]) {
        let script = "import json, sys
from blockether.vis import _contracts, activity
from blockether.vis.engine._client import Event
for event in json.load(sys.stdin):
    Event.from_wire(event)
    if block := event.get('block'):
        _contracts.validate('content', 'block', block)
        block.get('activity') and activity.ActivityProjection.from_wire(block['activity'])";
        self.run_client(script, &json!(events));
    }
}
