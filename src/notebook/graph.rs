//! The ideas as a drawing, for Graphviz or Mermaid.

use serde::Deserialize;
use serde_json::Value;

use crate::settings::plain;

const MAX_LABEL_CHARS: usize = 60;

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Dot,
    Mermaid,
}

pub(super) fn draw(format: Format, ideas: &[Value], edges: &[Value]) -> String {
    let escape = |c: char| match format {
        _ if c.is_control() => " ".to_owned(),
        _ if c.is_alphanumeric() || " .,-".contains(c) => c.into(),
        Format::Dot if c == '\\' => "\\\\".into(),
        Format::Dot if !"\"&".contains(c) => c.into(),
        Format::Dot => format!("&#{};", u32::from(c)),
        Format::Mermaid => format!("#{};", u32::from(c)),
    };
    let node = |idea: &Value| {
        let text = idea["title"].as_str().or(idea["content"].as_str()).unwrap_or_default();
        let (id, label) = (plain(&idea["_id"]), text.chars().take(MAX_LABEL_CHARS).map(escape).collect::<String>());
        if format == Format::Dot {
            format!("  i{id} [label=\"{label}\"];\n")
        } else {
            format!("  i{id}[\"{label}\"]\n")
        }
    };
    let link = |edge: &Value| {
        let [from, to, kind] = ["source", "target", "type"].map(|key| plain(&edge[key]));
        if format == Format::Dot {
            format!("  i{from} -> i{to} [label=\"{kind}\"];\n")
        } else {
            format!("  i{from} -->|{kind}| i{to}\n")
        }
    };
    let body: String = ideas.iter().map(node).chain(edges.iter().map(link)).collect();
    if format == Format::Dot { format!("digraph ideas {{\n{body}}}\n") } else { format!("graph LR\n{body}") }
}
