//! Changes that leave JSON well formed. Few changes of bytes get past its parser to our own code.

use fastrand::Rng;
use serde_json::{Value, json};

const MAX_TEXT_BYTES: usize = 600;

/// Changes, moves, repeats or drops one line. None if the line that it chose holds no JSON object.
pub fn of_a_json_line(input: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let mut lines: Vec<&[u8]> = input.split_inclusive(|byte| *byte == b'\n').collect();
    let candidates: Vec<_> = (0..lines.len()).filter(|&place| lines[place].contains(&b'{')).collect();
    let (place, other) = (*random.choice(&candidates)?, *random.choice(&candidates)?);
    let changed;
    match random.u8(..16) {
        0 => lines.swap(place, other),
        1 => lines.insert(place, lines[other]),
        2 => lines[place] = b"",
        _ => {
            let ((lead, mut value), (_, mut donor)) = (split(lines[place])?, split(lines[other])?);
            let graft = any_part(&mut donor, random).take();
            change(any_part(&mut value, random), graft, random);
            changed = [lead, value.to_string().as_bytes(), b"\n"].concat();
            lines[place] = &changed;
        }
    }
    Some(lines.concat())
}

/// What comes before the object, such as `data: `, and the object.
fn split(line: &[u8]) -> Option<(&[u8], Value)> {
    let (lead, object) = line.split_at(line.iter().position(|byte| *byte == b'{')?);
    Some((lead, serde_json::from_slice(object).ok()?))
}

fn any_part<'a>(value: &'a mut Value, random: &mut Rng) -> &'a mut Value {
    let count = value.as_object().map(|fields| fields.len()).or(value.as_array().map(Vec::len)).unwrap_or(0);
    if count == 0 || random.u8(..6) == 0 {
        return value;
    }
    let child = match value {
        Value::Object(fields) => fields.values_mut().nth(random.usize(..count)),
        list => list.get_mut(random.usize(..count)),
    };
    any_part(child.expect("it was counted"), random)
}

fn change(value: &mut Value, graft: Value, random: &mut Rng) {
    let odd = json!([null, "", "\0", -1, 0, 1, i64::MIN, i64::MAX, u64::MAX, u32::MAX, 1e308, true, false, [], {}]);
    let new = if random.bool() { graft } else { any_part(&mut odd.clone(), random).take() };
    match (random.u8(..4), value) {
        (0, Value::Object(fields)) if !fields.is_empty() => {
            let name = random.choice(fields.keys()).cloned().unwrap_or_default();
            fields.shift_remove(&name);
        }
        (1.., Value::Object(fields)) => drop(fields.insert(mutated(""), new)),
        (1.., Value::Array(items)) => items.insert(random.usize(..=items.len()), new),
        (1, Value::String(text)) => *text = mutated(text),
        (2, Value::String(text)) => *text = mutated(""),
        (_, value) => *value = new,
    }
}

/// Of no text, libFuzzer often makes a word of its dictionary.
fn mutated(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(MAX_TEXT_BYTES, 0);
    let size = libfuzzer_sys::fuzzer_mutate(&mut bytes, text.len().min(MAX_TEXT_BYTES), MAX_TEXT_BYTES);
    String::from_utf8_lossy(&bytes[..size]).into_owned()
}
