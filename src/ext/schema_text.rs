//! A JSON Schema as text: type names, signatures and flat lists of fields.

use serde_json::Value;

/// Schemas may refer to themselves, and nobody reads deeper than this.
const MAX_DEPTH: usize = 5;
const MAX_FIELDS: usize = 200;
const MAX_TYPE_CHARS: usize = 400;

/// A parameter, or a field of a record. One that is nested has a name like `edits[].oldText`.
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub name: String,
    pub type_name: String,
    pub is_required: bool,
    pub default: Option<String>,
    pub description: String,
}

pub fn type_name(schema: &Value) -> String {
    name_at(schema, 0)
}

fn name_at(schema: &Value, depth: usize) -> String {
    let inner = |schema: &Value| if depth < MAX_DEPTH { name_at(schema, depth + 1) } else { "any".into() };
    let named = |name: &str| match name {
        "array" if schema["items"].is_object() => format!("list[{}]", inner(&schema["items"])),
        "array" => "list".into(),
        "object" if schema["additionalProperties"].is_object() && !schema["properties"].is_object() => {
            format!("map[{}]", inner(&schema["additionalProperties"]))
        }
        "object" if schema["properties"].is_object() => schema["title"].as_str().unwrap_or(name).into(),
        _ => name.into(),
    };
    let choices: Vec<String> = match (&schema["$ref"], &schema["enum"], &schema["type"]) {
        (Value::String(target), ..) => vec![target.rsplit('/').next().unwrap_or_default().into()],
        (_, Value::Array(values), _) => values.iter().map(Value::to_string).collect(),
        _ if schema.get("const").is_some() => vec![schema["const"].to_string()],
        (.., Value::String(name)) => vec![named(name)],
        (.., Value::Array(names)) => names.iter().filter_map(Value::as_str).map(named).collect(),
        _ => branches(schema).map(inner).collect(),
    };
    match choices.join(" | ") {
        name if name.is_empty() => "any".into(),
        name if name.len() > MAX_TYPE_CHARS => format!("{name:.MAX_TYPE_CHARS$}…"),
        name => name,
    }
}

fn branches(schema: &Value) -> impl Iterator<Item = &Value> {
    ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten()
}

pub fn fields(schema: &Value) -> Vec<Field> {
    let mut walk = FieldWalk { root: schema, within: Vec::new(), fields: Vec::new(), steps: 0 };
    walk.visit(schema, "");
    walk.fields
}

struct FieldWalk<'a> {
    root: &'a Value,
    within: Vec<&'a Value>,
    fields: Vec<Field>,
    steps: usize,
}

impl<'a> FieldWalk<'a> {
    fn visit(&mut self, schema: &'a Value, path: &str) {
        self.steps += 1;
        let is_cycle = self.within.iter().any(|outer| std::ptr::eq(*outer, schema));
        if is_cycle || self.within.len() > 2 * MAX_DEPTH || self.steps > 20 * MAX_FIELDS {
            return;
        }
        self.within.push(schema);
        let target = schema["$ref"].as_str().and_then(|target| self.root.pointer(target.strip_prefix('#')?));
        for branch in target.into_iter().chain(branches(schema)) {
            self.visit(branch, path);
        }
        if schema["items"].is_object() {
            self.visit(&schema["items"], &format!("{path}[]"));
        }
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            let field = field(schema, name, if path.is_empty() { name.clone() } else { format!("{path}.{name}") });
            if self.fields.len() < MAX_FIELDS && !self.fields.contains(&field) {
                let path = field.name.clone();
                self.fields.push(field);
                self.visit(property, &path);
            }
        }
        self.within.pop();
    }
}

fn field(parent: &Value, key: &str, name: String) -> Field {
    let schema = &parent["properties"][key];
    Field {
        name,
        type_name: type_name(schema),
        is_required: parent["required"].as_array().is_some_and(|names| names.iter().any(|name| name == key)),
        default: schema.get("default").map(Value::to_string),
        description: schema["description"].as_str().unwrap_or_default().trim().into(),
    }
}

/// Like `read(path: string, limit?: integer = 100) -> text`.
pub(super) fn signature(name: &str, input: &Value, output: Option<&Value>) -> String {
    let parameter = |key: &String| {
        let Field { type_name, is_required, default, .. } = field(input, key, String::new());
        let default = default.map(|value| format!(" = {value}")).unwrap_or_default();
        format!("{key}{}: {type_name}{default}", if is_required { "" } else { "?" })
    };
    let parameters: Vec<_> =
        input["properties"].as_object().into_iter().flat_map(|all| all.keys()).map(parameter).collect();
    format!("{name}({}) -> {}", parameters.join(", "), output.map_or("text".into(), type_name))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_record_that_holds_itself_is_listed_once() {
        let children = json!({"type": "array", "items": {"$ref": "#/$defs/Node"}});
        let node = json!({"type": "object", "properties": {"id": {"enum": [1, "a"]}, "children": children}});
        let root = json!({"anyOf": [{"$ref": "#/$defs/Node"}, {"type": "null"}], "default": null});
        let schema = json!({"type": "object", "properties": {"root": root}, "$defs": {"Node": node}});
        let listed: Vec<_> = fields(&schema).iter().map(|it| format!("{}: {}", it.name, it.type_name)).collect();
        assert_eq!(listed, ["root: Node | null", "root.id: 1 | \"a\"", "root.children: list[Node]"]);
        assert_eq!(signature("walk", &schema, None), "walk(root?: Node | null = null) -> text");
    }
}
