//! The SDK's contracts of tools as declarations, and its values as outputs.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::ext::{ActivityDeclaration, Tag, ToolDeclaration};
use crate::protocol::ToolOutput;

#[derive(Debug, Clone, Deserialize)]
pub struct Symbol {
    contract: Contract,
    doc: String,
    #[serde(default)]
    hidden: bool,
    activity: Option<ActivityDeclaration>,
}

#[derive(Debug, Clone, Deserialize)]
struct Contract {
    name: String,
    tag: Tag,
    description: String,
    signature: String,
    parameters: Vec<Value>,
    returns: Value,
}

/// The parameters that cannot be given by name, and those before them.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Positions {
    names: Vec<String>,
    rest: Option<String>,
}

impl Symbol {
    pub fn declaration(&self) -> ToolDeclaration {
        let Contract { name, tag, description, signature, parameters, returns } = self.contract.clone();
        let (open, named): (Vec<_>, Vec<_>) = parameters.into_iter().partition(|it| it["kind"] == "var_keyword");
        let mut input_schema = object(&named);
        input_schema["additionalProperties"] = open.first().map_or(false.into(), |rest| schema(&rest["type"]));
        ToolDeclaration {
            signature: Some(format!("{name}{signature}")),
            name,
            description,
            tag,
            input_schema,
            output_schema: Some(schema(&returns)),
            is_hidden: self.hidden,
            manual: Some(self.doc.clone()),
            rest_parameter: self.positions().rest,
            activity: self.activity.clone(),
        }
    }

    pub fn positions(&self) -> Positions {
        let named = |kinds: &[&str]| -> Vec<String> {
            let found = self.contract.parameters.iter().filter(|it| kinds.iter().any(|kind| it["kind"] == *kind));
            found.filter_map(|it| Some(it["name"].as_str()?.to_owned())).collect()
        };
        let rest = named(&["var_positional"]).pop();
        let kinds = ["positional_only", "positional_or_keyword"];
        Positions { names: named(&kinds[..1 + usize::from(rest.is_some())]), rest }
    }
}

impl Positions {
    /// A call's `args` and `kwargs`.
    pub fn split(&self, input: Value) -> (Vec<Value>, Map<String, Value>) {
        let Value::Object(mut named) = input else { return Default::default() };
        let mut args: Vec<_> = self.names.iter().map_while(|name| named.shift_remove(name)).collect();
        let rest = self.rest.as_ref().filter(|_| args.len() == self.names.len());
        if let Some(Value::Array(items)) = rest.and_then(|name| named.shift_remove(name)) {
            args.extend(items);
        }
        (args, named)
    }
}

/// The schema of a tool's parameters, or of a record's fields.
fn object(fields: &[Value]) -> Value {
    let property = |field: &Value| {
        let mut schema = schema(&field["type"]);
        if field["kind"] == "var_positional" {
            schema = json!({"type": "array", "items": schema});
        }
        if let Some(default) = field["default_source"].as_str().and_then(literal) {
            schema["default"] = default;
        }
        (field["name"].as_str().unwrap_or_default().to_owned(), schema)
    };
    let required: Vec<_> =
        fields.iter().filter(|field| field["required"] == true).map(|field| &field["name"]).collect();
    json!({"type": "object", "properties": fields.iter().map(property).collect::<Map<_, _>>(), "required": required})
}

fn schema(described: &Value) -> Value {
    let text = |key: &str| described[key].as_str().unwrap_or_default();
    let list = |key: &str| described[key].as_array().map_or(&[][..], Vec::as_slice);
    let of = |name: &str| json!({"type": name});
    let any_of = |types: &[Value]| match types {
        [] => json!({}),
        [only] => schema(only),
        _ => json!({"anyOf": types.iter().map(schema).collect::<Vec<_>>()}),
    };
    let mut schema = match (text("kind"), &*text("name").to_lowercase()) {
        ("null", _) => of("null"),
        ("union", _) => any_of(list("arguments")),
        ("literal", _) if !list("values").is_empty() => json!({"enum": list("values")}),
        ("record", _) => {
            let mut record = object(list("fields"));
            record["title"] = text("name").into();
            record
        }
        (_, "str" | "bytes" | "path") => of("string"),
        (_, "int") => of("integer"),
        (_, "float") => of("number"),
        (_, "bool") => of("boolean"),
        (_, "list" | "tuple" | "set" | "frozenset" | "sequence" | "iterable" | "iterator" | "collection") => {
            json!({"type": "array", "items": any_of(list("arguments"))})
        }
        (_, "dict" | "mapping" | "mutablemapping") => match list("arguments") {
            [_, values] => json!({"type": "object", "additionalProperties": schema(values)}),
            _ => of("object"),
        },
        _ => json!({}),
    };
    if !text("description").is_empty() {
        schema["description"] = text("description").into();
    }
    schema
}

/// A default as Python writes it, where JSON has the like.
fn literal(source: &str) -> Option<Value> {
    match source {
        "None" => Some(Value::Null),
        "True" | "False" => Some((source == "True").into()),
        _ => match source.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
            Some(text) => (!text.contains('\\')).then(|| text.into()),
            None => serde_json::from_str(source).ok(),
        },
    }
}

/// The model reads a string or an object's own text as it is, and anything else as JSON.
pub fn output(result: Value) -> ToolOutput {
    let value = without_classes(&result);
    let text = result.as_str().or(result["__vis_text__"].as_str()).map_or_else(|| value.to_string(), str::to_owned);
    ToolOutput { value: Some(value), python_value: Some(result), ..ToolOutput::text(text) }
}

fn without_classes(value: &Value) -> Value {
    match value {
        Value::Object(fields) if fields.contains_key("__vis_object__") => without_classes(&value["__vis_attrs__"]),
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), without_classes(field))).collect(),
        Value::Array(items) => items.iter().map(without_classes).collect(),
        other => other.clone(),
    }
}
