//! Any walk through a schema's expression must spell JSON that fits the schema.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Mentions, arguments};
use crate::provider::local::grammar::Grammar;

/// Takes allowed bytes at random, with a liking for those that close something.
fn walk(expression: &str, seed: u64) -> String {
    let (mut grammar, mut random, mut text) =
        (Grammar::new(expression).unwrap(), fastrand::Rng::with_seed(seed), vec![]);
    while !grammar.is_complete() {
        let mut bytes: Vec<u8> = (0..=255).collect();
        random.shuffle(&mut bytes);
        let liked = b"\"]}\\".iter().filter(|_| random.u8(..3) == 0);
        let byte = *liked.chain(&bytes).find(|byte| grammar.allows(&[**byte])).expect("a walk has no dead end");
        grammar.advance(&[byte]);
        text.push(byte);
    }
    String::from_utf8(text).unwrap()
}

/// A validator for the keywords that `schemas` uses, which shares nothing with the translator.
fn fits(value: &Value, schema: &Value, root: &Value) -> bool {
    let list = |rule: &Value| rule.as_array().cloned().unwrap_or_else(|| vec![rule.clone()]);
    let Some(rules) = schema.as_object() else { return *schema == true };
    rules.iter().all(|(keyword, rule)| {
        let fitting = || list(rule).iter().filter(|branch| fits(value, branch, root)).count();
        let (number, bound) = (value.as_f64(), rule.as_f64());
        match (keyword.as_str(), value) {
            ("type", _) => list(rule).iter().any(|name| match value {
                Value::Null => name == "null",
                Value::Bool(_) => name == "boolean",
                Value::Number(_) => name == "number" || name == "integer" && number.unwrap().fract() == 0.0,
                Value::String(_) => name == "string",
                Value::Array(_) => name == "array",
                Value::Object(_) => name == "object",
            }),
            ("enum", _) => list(rule).contains(value),
            ("const", _) => rule == value,
            ("$ref", _) => fits(value, root.pointer(&rule.as_str().unwrap()[1..]).unwrap(), root),
            ("anyOf", _) => fitting() > 0,
            ("oneOf", _) => fitting() == 1,
            ("allOf", _) => fitting() == list(rule).len(),
            ("minimum", Value::Number(_)) => number >= bound,
            ("maximum", Value::Number(_)) => number <= bound,
            ("exclusiveMinimum", Value::Number(_)) => number > bound,
            ("exclusiveMaximum", Value::Number(_)) => number < bound,
            ("multipleOf", Value::Number(_)) => number.unwrap() % bound.unwrap() == 0.0,
            ("minLength", Value::String(text)) => Some(text.chars().count() as f64) >= bound,
            ("maxLength", Value::String(text)) => Some(text.chars().count() as f64) <= bound,
            ("pattern", Value::String(text)) => regex::Regex::new(rule.as_str().unwrap()).unwrap().is_match(text),
            ("minItems", Value::Array(items)) => Some(items.len() as f64) >= bound,
            ("maxItems", Value::Array(items)) => Some(items.len() as f64) <= bound,
            ("items", Value::Array(items)) => items.iter().all(|item| fits(item, rule, root)),
            ("uniqueItems", Value::Array(items)) => {
                *rule == false || (0..items.len()).all(|index| !items[..index].contains(&items[index]))
            }
            ("required", Value::Object(members)) => {
                list(rule).iter().all(|name| members.contains_key(name.as_str().unwrap()))
            }
            ("properties", Value::Object(members)) => {
                members.iter().all(|(name, member)| rule.get(name).is_none_or(|schema| fits(member, schema, root)))
            }
            ("additionalProperties", Value::Object(members)) => members
                .iter()
                .all(|(name, member)| schema["properties"].get(name).is_some() || fits(member, rule, root)),
            _ => true,
        }
    })
}

fn accepts(schema: &Value, mentions: Option<&Mentions>, text: &str) -> bool {
    let mut grammar = Grammar::new(&arguments(schema, mentions).unwrap()).unwrap();
    grammar.allows(text.as_bytes()) && {
        grammar.advance(text.as_bytes());
        grammar.is_complete()
    }
}

fn requiring(value: Value) -> Value {
    json!({"type": "object", "properties": {"a": value}, "required": ["a"]})
}

fn schemas() -> impl Strategy<Value = Value> {
    let bounds = prop::sample::select(&[["minimum", "maximum"], ["exclusiveMinimum", "exclusiveMaximum"]][..]);
    let leaf = prop_oneof![
        prop::sample::select(vec![
            json!({}),
            json!({"type": "string"}),
            json!({"type": ["boolean", "null"]}),
            json!({"type": "string", "enum": ["a\"b", "é.*", 3]}),
            json!({"const": {"x": [1, null]}}),
            json!({"type": "string", "pattern": r"^[a-c]\d{1,2}(x|\W)?$", "maxLength": 4}),
            json!({"type": "integer", "multipleOf": 3}),
            json!({"type": "object", "additionalProperties": {"type": "boolean"}}),
            json!({"$ref": "#/$defs/node"}),
        ]),
        (0..4, 0..5).prop_map(|(min, max)| json!({"type": "string", "minLength": min, "maxLength": max})),
        (prop_oneof!["integer", "number"], bounds, -300..300, 0..400).prop_map(|(name, [low, high], from, span)| {
            json!({"type": name, low: f64::from(from) / 2.0, high: f64::from(from + span) / 2.0})
        }),
    ];
    leaf.prop_recursive(3, 8, 3, |inner| {
        let members = prop::collection::btree_map("[a-c\"é]{1,2}", (inner.clone(), any::<bool>()), 0..4);
        prop_oneof![
            (inner.clone(), 0..3, 0..4, any::<bool>()).prop_map(|(item, min, max, unique)| {
                json!({"type": "array", "items": item, "minItems": min, "maxItems": max, "uniqueItems": unique})
            }),
            (prop_oneof!["anyOf", "oneOf", "allOf"], prop::collection::vec(inner, 1..3))
                .prop_map(|(keyword, branches)| json!({keyword: branches})),
            members.prop_map(|members| {
                let required: Vec<_> = members.iter().filter(|(_, member)| member.1).map(|(name, _)| name).collect();
                let properties: Value = members.iter().map(|(name, member)| (name, member.0.clone())).collect();
                json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
            }),
        ]
    })
}

proptest! {
    #![proptest_config(crate::seeded(128))]

    #[test]
    fn every_walk_fits_the_schema(value in schemas(), seed: u64) {
        let mut schema = requiring(value);
        schema["$defs"] = json!({"node": {"type": "object", "properties": {"next": {"$ref": "#/$defs/node"}}}});
        let expression = arguments(&schema, None);
        prop_assume!(expression.is_some());
        let text = walk(&expression.unwrap(), seed);
        prop_assert!(fits(&serde_json::from_str(&text).unwrap(), &schema, &schema), "{}", text);
    }

    #[test]
    fn an_integer_is_allowed_exactly_when_it_is_within_the_bounds(low in -1200..1200, span in 0..1200, at in -2..1202) {
        let schema = requiring(json!({"type": "integer", "minimum": low, "maximum": low + span}));
        for at in [-1, 0, at, span, span + 1] {
            prop_assert_eq!(accepts(&schema, None, &format!(r#"{{"a": {}}}"#, low + at)), (0..=span).contains(&at));
        }
    }
}

#[test]
fn paths_and_optional_numbers_must_have_been_named() {
    let properties = json!({"path": {"type": "string"}, "limit": {"type": "integer"}});
    let schema = json!({"type": "object", "properties": properties, "required": ["path"]});
    let mentions = Mentions { paths: vec!["a+b.txt".into()], has_number: true };
    assert!(accepts(&schema, Some(&mentions), r#"{"path": "a+b.txt"}"#));
    assert!(accepts(&schema, Some(&mentions), r#"{"path": "a+b.txt", "limit": 20}"#));
    assert!(!accepts(&schema, Some(&mentions), r#"{"path": "aab.txt"}"#));
    assert!(!accepts(&schema, Some(&mentions), r#"{"path": "a+b.txt"} "#));
    assert_eq!(arguments(&schema, Some(&Mentions { paths: vec![], has_number: true })), None);
    assert!(!accepts(
        &schema,
        Some(&Mentions { has_number: false, ..mentions }),
        r#"{"path": "a+b.txt", "limit": 20}"#
    ));
}

#[test]
fn a_tagged_union_offers_each_of_its_variants() {
    let variant = |tag| requiring(json!({"const": tag}));
    let schema = json!({"type": "object", "oneOf": [variant("x"), variant("y")]});
    assert!(accepts(&schema, None, r#"{"a": "x"}"#) && accepts(&schema, None, r#"{"a": "y"}"#));
}

#[test]
fn what_cannot_be_enforced_is_left_out() {
    let odd = json!({"type": "integer", "not": {"multipleOf": 2}});
    assert_eq!(arguments(&requiring(odd.clone()), None), None);
    let optional = json!({"type": "object", "properties": {"a": odd}});
    assert!(accepts(&optional, None, "{}") && !accepts(&optional, None, r#"{"a": 2}"#));
}
