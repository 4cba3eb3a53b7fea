//! Transcripts of all four formats, into a store in memory.

use std::io::Cursor;

use vis::fuzzing::store::Store;
use vis::fuzzing::transcript::{ImportInput, ImportObserver, ImportSummary, export, import};

pub fn check(bytes: &[u8]) {
    let store = Store::in_memory().unwrap();
    if import_into(&store, bytes).sessions_added == 0 {
        return;
    }
    assert_eq!(import_into(&store, bytes).turns_added, 0, "a second import adds turns");
    let (text, other) = (exported(&store), Store::in_memory().unwrap());
    let moved = import_into(&other, text.as_bytes());
    assert_eq!((moved.damaged_lines, moved.error), (0, None), "our own export is refused:\n{text}");
    assert_eq!(exported(&other), text, "an export changes on its way through a store");
}

struct Nobody;

impl ImportObserver for Nobody {
    fn will_read(&self, _: Option<u64>) {}
    fn has_read(&self, _: u64) {}
    fn has_stored(&self, _: &ImportSummary) {}
    fn warn(&self, _: &str) {}
}

fn import_into(store: &Store, bytes: &[u8]) -> ImportSummary {
    let input = ImportInput::Stdin(Box::new(Cursor::new(bytes.to_vec())));
    import(store, vec![input], &Default::default(), &Nobody).expect("no input stops an import")
}

fn exported(store: &Store) -> String {
    let mut text = String::new();
    for key in store.sessions_by_age().unwrap() {
        let mut write = |line: &_| {
            text += &(serde_json::to_string(line).unwrap() + "\n");
            Ok(())
        };
        export(store, key, &Default::default(), &mut write).expect("what was imported can be exported");
    }
    text
}
