//! For tests of `vis review`.

use serde_json::{Value, json};

use super::{ModelServer, Received, Reply, Scratch, Wire};

pub fn finding(path: &str, line: u32, severity: &str) -> Value {
    json!({"path": path, "line": line, "severity": severity, "title": format!("Fault in {path}"), "body": "It breaks."})
}

pub fn review_of(findings: impl IntoIterator<Item = Value>) -> Reply {
    Reply::text(json!({"summary": "It needs work.", "findings": findings.into_iter().collect::<Value>()}).to_string())
}

/// A finding for each line of the diff that has `BUG`, read as a model would: from the headings and the numbers.
pub fn bugs_in(request: &Received) -> Vec<Value> {
    let (mut path, mut found) = (String::new(), Vec::new());
    for line in request.user_texts().concat().lines() {
        if let Some(quoted) = line.strip_prefix("File ") {
            path = serde_json::Deserializer::from_str(quoted).into_iter().next().unwrap().unwrap();
        } else if let Some(number) = line.split_whitespace().next().and_then(|word| word.parse().ok())
            && line.contains("BUG")
        {
            let mut bug = finding(&path, number, "high");
            bug["suggestion"] = "mended".into();
            found.push(bug);
        }
    }
    found
}

pub fn bug_finder() -> ModelServer {
    ModelServer::answering(Wire::Chat, |request| review_of(bugs_in(request)))
}

impl Scratch {
    /// Commits what `base` makes on `main`, and then what `change` does on `topic`, which stays checked out.
    pub fn with_branch(self, base: &str, change: &str) -> Self {
        self.write("../home/.gitconfig", "[user]\nname = a\nemail = a@example.com\n");
        self.shell(&format!("set -e; git init -qb main\n{base}")).success();
        self.commit_all();
        self.shell(&format!("set -e; git checkout -qb topic\n{change}")).success();
        self.commit_all();
        self
    }
}
