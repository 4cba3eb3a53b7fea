//! The lines that a forge lets a comment be on: those in the hunks of its own diff.

use std::collections::HashMap;

/// One file, as the forge shows it.
pub struct ForgeFile {
    pub old_path: String,
    pub is_deleted: bool,
    /// By their numbers after the change, or before it in a deleted file.
    lines: HashMap<u32, DiffLine>,
}

pub struct DiffLine {
    hunk: usize,
    /// None for an added line.
    pub old_number: Option<u32>,
    pub text: String,
}

impl ForgeFile {
    /// `patch` is the hunks of a unified diff. A forge sends none for a binary or very large file.
    pub fn new(old_path: &str, is_deleted: bool, patch: &str) -> Self {
        let (mut lines, mut hunk, mut numbers) = (HashMap::new(), 0, None);
        for line in patch.lines() {
            if line.starts_with("@@") {
                (hunk, numbers) = (hunk + 1, starts(line));
                continue;
            }
            let Some((old, new)) = &mut numbers else { continue };
            let (is_old, is_new) = match line.chars().next() {
                Some('+') => (false, true),
                Some('-') => (true, false),
                Some(' ') | None => (true, true),
                _ => continue,
            };
            let (is_numbered, number) = if is_deleted { (is_old, *old) } else { (is_new, *new) };
            if is_numbered {
                let text =
                    line.get(1..).unwrap_or_default().trim_start_matches('\u{FEFF}').trim_end_matches('\r').into();
                lines.insert(number, DiffLine { hunk, old_number: is_old.then_some(*old), text });
            }
            (*old, *new) = (old.saturating_add(is_old.into()), new.saturating_add(is_new.into()));
        }
        Self { old_path: old_path.to_owned(), is_deleted, lines }
    }

    /// None unless one hunk has them all.
    pub fn span(&self, first: u32, last: u32) -> Option<Vec<&DiffLine>> {
        let hunk = self.lines.get(&first)?.hunk;
        (first..=last).map(|number| self.lines.get(&number).filter(|line| line.hunk == hunk)).collect()
    }
}

/// The first old and new numbers in `@@ -1,2 +3,4 @@`.
fn starts(header: &str) -> Option<(u32, u32)> {
    let mut numbers = header.split(' ').skip(1).map(|range| range.get(1..)?.split(',').next()?.parse().ok());
    Some((numbers.next()??, numbers.next()??))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn each_line_of_a_hunk_has_its_numbers_and_its_text(
            old in prop::collection::vec("(@@ -1 \\+1 @@|[-+ \\\\]?[a-cé]?)", 0..40),
            edits in prop::collection::vec((0..40usize, "[-+]?[x-z]"), 0..4),
            end in "\r?\n",
        ) {
            let mut new = old.clone();
            for (place, text) in &edits {
                let place = place % (new.len() + 1);
                new.splice(place..(place + text.len() - 1).min(new.len()), [text.clone()]);
            }
            let joined = |lines: &[String]| lines.iter().map(|line| format!("{line}{end}")).collect::<String>();
            let (before, after) = (joined(&old), joined(&new));
            let patch = similar::TextDiff::from_lines(&before, &after).unified_diff().to_string();
            let file = ForgeFile::new("a", false, &patch);
            for (number, text) in (1..).zip(&new) {
                let Some(span) = file.span(number, number) else {
                    prop_assert!(!text.ends_with(['x', 'y', 'z']));
                    continue;
                };
                prop_assert_eq!(&span[0].text, text);
                prop_assert!(span[0].old_number.is_none_or(|number| old[number as usize - 1] == *text));
            }
        }
    }
}
