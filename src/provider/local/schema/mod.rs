//! Turns a JSON Schema into a regular expression whose every match fits the schema.
//!
//! The expression may match less than the schema allows, never more. Where that cannot be promised
//! there is no expression (`None`), and the property or the tool is left out.

mod expression;
mod number;
mod string;
#[cfg(test)]
mod tests;

use std::cell::Cell;

use serde_json::{Value, json};

use self::expression::{MAX_REPEATS, Object, count, either, literal, repeats};

/// Nesting and references stop here, which ends a schema that refers to itself.
const MAX_DEPTH: usize = 10;
/// The most subschemas visited for one tool.
const MAX_VISITS: usize = 2000;
const MAX_ITEMS: u64 = 16;
const PATH_PROPERTIES: &[&str] = &["path", "file", "file_path", "filePath", "filename"];
/// Keywords that a regular expression cannot enforce.
const UNENFORCED: &[&str] = &[
    "not",
    "if",
    "multipleOf",
    "contains",
    "prefixItems",
    "patternProperties",
    "propertyNames",
    "minProperties",
    "maxProperties",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "unevaluatedItems",
    "unevaluatedProperties",
    "$dynamicRef",
];
const ANNOTATIONS: &[&str] =
    &["title", "description", "default", "examples", "deprecated", "discriminator", "$schema", "$defs", "definitions"];

/// What the conversation mentions. A small model invents any value that the grammar leaves open.
pub(super) struct Mentions {
    /// A property that holds a path takes one of these.
    pub paths: Vec<String>,
    /// Unless the request has a number, optional numbers are left out.
    pub has_number: bool,
}

/// The expression for the arguments of a tool.
pub(super) fn arguments(schema: &Value, mentions: Option<&Mentions>) -> Option<String> {
    let translator = Translator { root: schema, mentions, visits: Cell::new(0) };
    translator.value(schema, &["object"], 0)
}

struct Translator<'a> {
    root: &'a Value,
    mentions: Option<&'a Mentions>,
    visits: Cell<usize>,
}

const ANY_TYPE: &[&str] = &["string", "number", "integer", "boolean", "null", "array", "object"];

impl Translator<'_> {
    /// A value that fits `schema` and has one of the `wanted` types.
    fn value(&self, schema: &Value, wanted: &[&str], depth: usize) -> Option<String> {
        self.visits.set(self.visits.get() + 1);
        let anything = Object::new();
        let schema = if *schema == true { &anything } else { schema.as_object()? };
        let is_unenforced = UNENFORCED.iter().any(|keyword| schema.contains_key(*keyword));
        if is_unenforced || depth > MAX_DEPTH || self.visits.get() > MAX_VISITS {
            return None;
        }
        if let Some(keyword) = ["$ref", "allOf", "anyOf", "oneOf"].into_iter().find(|key| schema.contains_key(*key)) {
            let branches = self.branches(schema, keyword)?;
            return either(branches.iter().filter_map(|branch| self.value(branch, wanted, depth + 1)));
        }
        let types = wanted.iter().copied().filter(|name| has_type(schema, name));
        if let Some(listed) = listed_values(schema) {
            let is_wanted = |value: &&Value| types.clone().any(|name| is_of_type(value, name));
            if !has_only(schema, &["type", "enum", "const", "format"]) {
                return None;
            }
            return either(listed.iter().filter(is_wanted).map(literal));
        }
        either(types.filter_map(|name| match name {
            "string" => string::expression(schema),
            "integer" => number::integers(schema),
            "number" => number::numbers(schema),
            "boolean" => Some("(?:true|false)".into()),
            "null" => Some("null".into()),
            "array" => self.array(schema, depth),
            _ => self.object(schema, depth),
        }))
    }

    /// Schemas such that what fits any one of them fits `schema`.
    fn branches(&self, schema: &Object, keyword: &str) -> Option<Vec<Value>> {
        let branches = match &schema[keyword] {
            reference @ Value::String(_) if keyword == "$ref" => vec![self.resolve(reference)?],
            Value::Array(all) if keyword == "allOf" && all.len() > 1 => return None,
            Value::Array(one) if keyword == "oneOf" && !self.are_disjoint(one) => return None,
            branches => branches.as_array()?.iter().collect(),
        };
        let constrains = |key: &String| key != keyword && !ANNOTATIONS.contains(&key.as_str());
        let with_siblings = |branch: &Value| {
            let mut merged = if *branch == true { Object::new() } else { branch.as_object()?.clone() };
            for (key, value) in schema.iter().filter(|(key, _)| constrains(key)) {
                if merged.get(key) == Some(value) {
                    continue;
                }
                // `additionalProperties` means something else beside another schema's `properties`.
                let changes_meaning = key == "additionalProperties" || merged.contains_key("additionalProperties");
                if changes_meaning || merged.contains_key(key) {
                    return None;
                }
                merged.insert(key.clone(), value.clone());
            }
            Some(Value::Object(merged))
        };
        Some(branches.into_iter().filter_map(with_siblings).collect())
    }

    fn resolve(&self, reference: &Value) -> Option<&Value> {
        self.root.pointer(reference.as_str()?.strip_prefix('#')?)
    }

    /// Whether it is plain that no value fits two of `branches`.
    fn are_disjoint(&self, branches: &[Value]) -> bool {
        let resolved: Vec<_> = branches.iter().map(|branch| self.resolve(&branch["$ref"]).unwrap_or(branch)).collect();
        resolved.iter().enumerate().all(|(index, one)| resolved[..index].iter().all(|other| differ(one, other)))
    }

    fn array(&self, schema: &Object, depth: usize) -> Option<String> {
        let min = count(schema, "minItems").unwrap_or(0);
        let max = match schema.get("uniqueItems") {
            Some(Value::Bool(true)) => count(schema, "maxItems").map_or(1, |max| max.min(1)),
            _ => count(schema, "maxItems").map_or(u64::MAX, |max| max.min(MAX_ITEMS.max(min))),
        };
        let scalar = json!({"type": ["string", "number", "boolean", "null"]});
        let item = schema.get("items").filter(|item| **item != true && **item != json!({})).unwrap_or(&scalar);
        match self.value(item, ANY_TYPE, depth + 1) {
            _ if min > max.min(MAX_REPEATS) => None,
            Some(item) if max > 0 => {
                let more = repeats(min.saturating_sub(1), (max < u64::MAX).then(|| max - 1));
                Some(format!(r"\[(?:{item}(?:, {item}){more}){}\]", if min == 0 { "?" } else { "" }))
            }
            _ => (min == 0).then(|| r"\[\]".into()),
        }
    }

    /// The required properties come first, and then any of the others, each in the schema's order.
    fn object(&self, schema: &Object, depth: usize) -> Option<String> {
        let none = Object::new();
        let properties = schema.get("properties").map_or(Some(&none), Value::as_object)?;
        let scalar = json!({"type": ["string", "number", "boolean", "null"]});
        let extra = schema.get("additionalProperties").filter(|extra| **extra != true).unwrap_or(&scalar);
        let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
        let required: Vec<_> = required.filter_map(Value::as_str).collect();
        if properties.is_empty() && required.is_empty() && depth > 0 {
            let entry = self.value(extra, ANY_TYPE, depth + 1).map(|value| format!(r#""[\w&&[:ascii:]]+": {value}"#));
            return Some(entry.map_or(r"\{\}".into(), |entry| format!(r"\{{(?:{entry}(?:, {entry})*)?\}}")));
        }
        let undeclared = required.iter().copied().filter(|name| !properties.contains_key(*name));
        let (needed, optional): (Vec<_>, Vec<_>) =
            properties.keys().map(String::as_str).chain(undeclared).partition(|name| required.contains(name));
        let member = |name: &str| {
            let value = self.property(name, properties.get(name).unwrap_or(extra), depth)?;
            Some(format!("{}: {value}", literal(&name.into())))
        };
        let needed = needed.into_iter().map(member).collect::<Option<Vec<_>>>()?;
        let is_number = |name: &str| matches!(properties[name]["type"].as_str(), Some("integer" | "number"));
        let is_offered = |name: &&str| !is_number(name) || self.mentions.is_none_or(|mentions| mentions.has_number);
        let optional: Vec<_> = optional.into_iter().filter(is_offered).filter_map(member).collect();
        let any_of = |members: &[String]| members.iter().map(|member| format!("(?:, {member})?")).collect::<String>();
        let members = if needed.is_empty() {
            let from = |first: usize| format!("{}{}", optional[first], any_of(&optional[first + 1..]));
            either((0..optional.len()).map(from).chain([String::new()]))?
        } else {
            needed.join(", ") + &any_of(&optional)
        };
        Some(format!(r"\{{{members}\}}"))
    }

    fn property(&self, name: &str, schema: &Value, depth: usize) -> Option<String> {
        let is_text = schema["type"] == "string" && has_only(schema.as_object()?, &["type"]);
        match self.mentions {
            Some(Mentions { paths, .. }) if is_text && PATH_PROPERTIES.contains(&name) => {
                either(paths.iter().map(|path| literal(&path.as_str().into())))
            }
            _ => self.value(schema, ANY_TYPE, depth + 1),
        }
    }
}

/// Whether two schemas differ in type, in their listed values, or in those of a required property.
fn differ(one: &Value, other: &Value) -> bool {
    let (Some(a), Some(b)) = (one.as_object(), other.as_object()) else { return false };
    let tag_differs = |name: &str| differ(&one["properties"][name], &other["properties"][name]);
    let mut required = one["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    !ANY_TYPE.iter().any(|name| has_type(a, name) && has_type(b, name))
        || listed_values(a).zip(listed_values(b)).is_some_and(|(a, b)| !a.iter().any(|value| b.contains(value)))
        || one["type"] == "object" && required.any(tag_differs)
}

fn listed_values(schema: &Object) -> Option<&[Value]> {
    schema.get("const").map(std::slice::from_ref).or_else(|| Some(schema.get("enum")?.as_array()?.as_slice()))
}

fn has_type(schema: &Object, name: &str) -> bool {
    let covers = |declared: &Value| declared == name || declared == "number" && name == "integer";
    schema.get("type").is_none_or(|types| covers(types) || types.as_array().is_some_and(|all| all.iter().any(covers)))
}

fn is_of_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || name == "integer" && !number.is_f64(),
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

fn has_only(schema: &Object, keywords: &[&str]) -> bool {
    schema.keys().all(|key| keywords.contains(&key.as_str()) || ANNOTATIONS.contains(&key.as_str()))
}
