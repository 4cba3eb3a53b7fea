//! The limits and prices in `models.tsv`, which `scripts/update-models` writes.
//!
//! A row is `PROVIDER/ID`, the day from which it holds if that was yet to come, and an entry as JSON. The rows are
//! sorted, so that one is found without reading the others.

use serde_json::Value;

const LIST: &str = include_str!("models.tsv");

/// The model's entry as it holds today.
pub fn entry(provider: &str, id: &str) -> Option<Value> {
    entry_on(provider, id, || jiff::Timestamp::now().strftime("%Y-%m-%d").to_string())
}

/// The ids of the provider's models. One with a change of price comes twice.
pub fn ids(provider: &str) -> impl Iterator<Item = &'static str> + use<> {
    rows_after(format!("{provider}/")).filter_map(|rest| rest.split('\t').next())
}

fn entry_on(provider: &str, id: &str, today: impl Fn() -> String) -> Option<Value> {
    let rows = rows_after(format!("{provider}/{id}\t")).filter_map(|rest| rest.split_once('\t'));
    let (_, entry) = rows.take_while(|(first_day, _)| first_day.is_empty() || **first_day <= *today()).last()?;
    serde_json::from_str(entry).ok()
}

/// The rest of each row that begins with `start`.
fn rows_after(start: String) -> impl Iterator<Item = &'static str> {
    let bytes = LIST.as_bytes();
    let (mut low, mut high) = (0, bytes.len());
    while low < high {
        let row = memchr::memrchr(b'\n', &bytes[..low.midpoint(high)]).map_or(0, |end| end + 1);
        if bytes[row..] < *start.as_bytes() {
            low = memchr::memchr(b'\n', &bytes[row..]).map_or(bytes.len(), |end| row + end + 1);
        } else {
            high = row;
        }
    }
    LIST[low..].lines().map_while(move |row| row.strip_prefix(start.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::provider::table::ModelEntry;

    #[test]
    fn every_row_is_found_from_its_first_day_on_and_has_a_price() {
        assert!(LIST.lines().is_sorted() && LIST.lines().count() > 100);
        for row in LIST.lines().skip(1) {
            let [name, first_day, json] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
            let ((provider, id), json) = (name.split_once('/').unwrap(), serde_json::from_str::<Value>(json).unwrap());
            assert_eq!(entry_on(provider, id, || first_day.into()).as_ref(), Some(&json), "{row}");
            assert!(ids(provider).any(|listed| listed == id), "{row}");
            assert!(serde_json::from_value::<ModelEntry>(json).unwrap().price.unwrap().price().is_some(), "{row}");
        }
        for (provider, id) in [("", ""), ("openai", "gpt"), ("zzz", "gpt-4o"), ("openai-compatible", "gpt-4o")] {
            assert_eq!(entry(provider, id), None);
        }
    }
}
