//! The `<input>` tags that tell a model that a text is data.

pub fn input_block(name: &str, text: &str) -> String {
    let line_end = if text.ends_with('\n') { "" } else { "\n" };
    let inside = format!("name={}>\n{text}{line_end}", serde_json::Value::from(name));
    format!("<input {}</input>", escape_input_end(&inside))
}

/// Writes `</input>`, in any case and with any blanks, as `<\/input>`, so that data cannot end the block that marks it.
pub fn escape_input_end(data: &str) -> String {
    let (mut escaped, mut done) = (String::with_capacity(data.len()), 0);
    for (at, _) in data.match_indices('<') {
        let tag = data[at + 1..].trim_start().strip_prefix('/');
        let Some((name, rest)) = tag.and_then(|tag| tag.trim_start().split_at_checked("input".len())) else { continue };
        if name.eq_ignore_ascii_case("input") && rest.starts_with(|it: char| it.is_whitespace() || "/>".contains(it)) {
            escaped.extend([&data[done..=at], "\\"]);
            done = at + 1;
        }
    }
    escaped + &data[done..]
}
