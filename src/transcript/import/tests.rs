//! Whatever is done to a transcript, importing it neither panics nor leaves a store that cannot be moved.

use std::io::Cursor;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::report::Unobserved;
use super::{ImportInput, ImportSummary, import};
use crate::store::Store;

const CLAUDE: &str = include_str!("../../../tests/fixtures/transcripts/claude.jsonl");
const CODEX: &str = include_str!("../../../tests/fixtures/transcripts/codex.jsonl");
const PI: &str = include_str!("../../../tests/fixtures/transcripts/pi.jsonl");

fn import_bytes(store: &Store, bytes: impl Into<Vec<u8>>) -> ImportSummary {
    import(store, vec![ImportInput::Stdin(Box::new(Cursor::new(bytes.into())))], &Default::default(), &Unobserved)
        .unwrap()
}

fn exported(store: &Store) -> String {
    let mut text = String::new();
    for key in store.sessions_by_age().unwrap() {
        let mut write = |line: &_| {
            text += &(serde_json::to_string(line).unwrap() + "\n");
            Ok(())
        };
        crate::transcript::export(store, key, &Default::default(), &mut write).unwrap();
    }
    text
}

fn through_a_store(bytes: impl Into<Vec<u8>>) -> String {
    let store = Store::in_memory().unwrap();
    import_bytes(&store, bytes);
    exported(&store)
}

fn sample() -> impl Strategy<Value = String> {
    select(vec![CLAUDE.into(), CODEX.into(), PI.into(), through_a_store(CLAUDE)])
}

fn check_import(bytes: Vec<u8>) {
    let store = Store::in_memory().unwrap();
    import_bytes(&store, bytes.clone());
    assert_eq!(import_bytes(&store, bytes).turns_added, 0);
    let text = exported(&store);
    assert_eq!(through_a_store(&*text), text);
}

/// The JSON pointer of every value inside `value`.
fn pointers(value: &Value) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(name, child)| (name.clone(), child)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(place, child)| (place.to_string(), child)).collect(),
        _ => Vec::new(),
    };
    let under = |(name, child): (String, _)| {
        pointers(child).into_iter().chain([String::new()]).map(move |rest| format!("/{name}{rest}"))
    };
    children.into_iter().flat_map(under).collect()
}

fn odd_value() -> impl Strategy<Value = Value> {
    let values =
        json!([null, "", "a", "\u{0}", -1, 0, i64::MIN, i64::MAX, u64::MAX, u32::MAX, 1e308, true, [], {}, [[]]]);
    select(values.as_array().unwrap().clone())
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn garbage_in_place_of_any_part_is_survived(text in sample(), ends: [Index; 2], garbage: Vec<u8>) {
        let mut bytes = text.into_bytes();
        let [start, end] = ends.map(|end| end.index(bytes.len()));
        bytes.splice(start.min(end)..start.max(end), garbage);
        check_import(bytes);
    }

    #[test]
    fn values_of_any_type_in_any_field_are_survived(
        text in sample(),
        changes in prop::collection::vec((any::<Index>(), odd_value()), 1..4),
    ) {
        let mut lines: Value = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect();
        for (place, value) in changes {
            let pointer = place.get(&pointers(&lines)).clone();
            *lines.pointer_mut(&pointer).unwrap() = value;
        }
        check_import(lines.as_array().unwrap().iter().flat_map(|line| format!("{line}\n").into_bytes()).collect());
    }

    #[test]
    fn a_transcript_cut_anywhere_is_completed_by_the_whole(text in sample(), cut: Index) {
        let store = Store::in_memory().unwrap();
        import_bytes(&store, &text.as_bytes()[..cut.index(text.len())]);
        import_bytes(&store, &*text);
        prop_assert_eq!(exported(&store), through_a_store(text));
    }
}
