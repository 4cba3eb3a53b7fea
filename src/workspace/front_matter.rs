//! Top-level text fields of a Markdown file's front matter.
//!
//! No YAML library does this job: published skills are often not valid YAML (`description: Use when: ...`), and a
//! parser would reject the whole file. Only a few one-line values are needed, so they are read leniently here.

pub struct FrontMatter<'a> {
    lines: Vec<&'a str>,
    markdown: &'a str,
}

impl<'a> FrontMatter<'a> {
    pub fn of(markdown: &'a str) -> Option<Self> {
        let lines: Vec<_> = markdown.trim_start().lines().map(str::trim_end).collect();
        let (&"---", rest) = lines.split_first()? else { return None };
        let end = rest.iter().position(|&line| line == "---" || line == "...")?;
        Some(Self { lines: rest[..end].to_vec(), markdown })
    }

    /// The Markdown that follows the front matter.
    pub fn body(&self) -> String {
        self.markdown.trim_start().split_inclusive('\n').skip(self.lines.len() + 2).collect()
    }

    /// False where the two lines of `---` are only rules around prose.
    pub fn has_fields(&self) -> bool {
        let first = self.lines.iter().find(|line| !line.is_empty() && !line.starts_with('#'));
        first.and_then(|line| line.split_once(':')).is_some_and(|(name, _)| !name.trim().contains(' '))
    }

    /// What follows the key on its line, and the lines that belong to it.
    fn field(&self, key: &str) -> Option<(&'a str, impl Iterator<Item = &'a str>)> {
        let margin = self.lines.iter().find(|line| !line.is_empty()).map_or(0, |line| indent(line));
        let (index, first) = self.lines.iter().copied().enumerate().find_map(|(index, line)| {
            let (name, value) = line.split_once(':')?;
            let name = name.trim().trim_matches(['"', '\'']);
            (indent(line) <= margin && name.eq_ignore_ascii_case(key)).then_some((index, value.trim()))
        })?;
        let belongs =
            move |line: &&str| line.is_empty() || indent(line) > margin || line.trim_start().starts_with("- ");
        Some((first, self.lines[index + 1..].iter().copied().take_while(belongs)))
    }

    /// Whether the key is there, even with no value.
    pub fn has(&self, key: &str) -> bool {
        self.field(key).is_some()
    }

    /// The items of a YAML list, or of text with commas. None if the key is missing or has no value, unlike `[]`.
    pub fn list(&self, key: &str) -> Option<Vec<String>> {
        let (first, more) = self.field(key)?;
        let lines = std::iter::once(first).filter(|first| !is_block_header(first)).chain(more);
        let lines =
            lines.map(|line| without_comment(line).trim()).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let text = lines.map(|line| line.strip_prefix("- ").unwrap_or(line)).collect::<Vec<_>>().join(",");
        let mut depth = 0;
        let is_separator = |letter: char| {
            depth += i32::from("({".contains(letter)) - i32::from(")}".contains(letter));
            letter == ',' && depth <= 0
        };
        let items = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(&text).split(is_separator);
        let items = items.map(|item| item.trim_matches([' ', '\t', '"', '\''])).filter(|item| !item.is_empty());
        (!text.is_empty()).then(|| items.map(str::to_owned).collect())
    }

    /// The value on one line; None if it is missing or empty.
    pub fn get(&self, key: &str) -> Option<String> {
        let (first, more) = self.field(key)?;
        let value = if is_block_header(first) {
            one_line(more)
        } else {
            unquote(&one_line(std::iter::once(first).chain(more)))
        };
        (!value.is_empty()).then_some(value)
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn one_line<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

fn is_block_header(value: &str) -> bool {
    let indicators = without_comment(value).strip_prefix(['|', '>']);
    indicators.is_some_and(|rest| rest.chars().all(|c| matches!(c, '+' | '-' | '1'..='9')))
}

/// A `#` that is followed by text, as in `issue #12`, is more likely meant as text.
fn without_comment(value: &str) -> &str {
    value.split_once(" # ").map_or(value, |(value, _)| value).trim_end()
}

fn unquote(value: &str) -> String {
    let inside = |quote: char| {
        [value, without_comment(value)].into_iter().find_map(|text| text.strip_prefix(quote)?.strip_suffix(quote))
    };
    if let Some(text) = inside('"') {
        let unescaped = serde_json::from_str(&format!("\"{text}\"")).unwrap_or_else(|_| text.to_owned());
        return one_line(unescaped.lines());
    }
    inside('\'').map_or_else(|| without_comment(value).to_owned(), |text| text.replace("''", "'"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::FrontMatter;

    fn description(fields: &str) -> Option<String> {
        FrontMatter::of(&format!("---\n{fields}\nlicense: MIT\n---\ndescription: body"))?.get("description")
    }

    #[test]
    fn values_are_read_in_each_style_that_people_use() {
        for (fields, expected) in [
            ("description: Use when: issue #12 is open", "Use when: issue #12 is open"),
            ("Description:   spaced  # a comment", "spaced"),
            ("description: 'it''s' # a comment", "it's"),
            ("description: >-\n  folded\n\n  lines", "folded lines"),
            ("description: |\n  \"kept\" # too", "\"kept\" # too"),
            ("description:\n  on the\n  next lines", "on the next lines"),
            ("metadata:\n  description: nested\ndescription: top", "top"),
        ] {
            assert_eq!(description(fields).as_deref(), Some(expected), "{fields}");
        }
        assert_eq!(description("name: only"), None);
    }

    #[test]
    fn lists_are_read_in_each_style_that_people_use() {
        let list = |fields: &str| FrontMatter::of(&format!("---\n{fields}\nname: x\n---")).unwrap().list("paths");
        for fields in [
            "paths: a b, *.{c,d}",
            "paths: \"a b, *.{c,d}\"",
            "paths: [a b, '*.{c,d}'] # two",
            "paths:\n- a b\n- \"*.{c,d}\"",
            "paths:\n  - a b\n  # a comment\n\n  - '*.{c,d}'",
        ] {
            assert_eq!(list(fields).unwrap(), ["a b", "*.{c,d}"], "{fields}");
        }
        assert_eq!((list("paths: []"), list("paths:")), (Some(Vec::new()), None));
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_quoted_value_reads_back(text in "[!-~é]{1,9}( [!-~é]{1,9}){0,5}") {
            for quoted in [serde_json::to_string(&text).unwrap(), format!("'{}'", text.replace('\'', "''"))] {
                prop_assert_eq!(description(&format!("description: {quoted}")), Some(text.clone()));
            }
        }
    }
}
