//! For an `oldText` that a file does not hold exactly: the text that only looks different, or else the nearest lines.

use std::ops::Range;
use std::time::Instant;

use similar::{Algorithm, capture_diff_slices_deadline};

use super::rewrite::DIFF_TIMEOUT;

const MAX_SHOWN_LINES: usize = 20;
/// Of one line, no more is compared or shown.
const MAX_LINE_BYTES: usize = 300;
const MAX_COMPARED_LINES: usize = 100_000;
const MIN_LIKENESS: f64 = 0.4;

/// Each character that counts, in its plain form, with the offset of its end. Spaces at the end of a line do not count.
fn plain_chars(text: &str) -> impl Iterator<Item = (char, usize)> {
    let is_space = |c: char| c != '\n' && c.is_whitespace();
    let lines = text.split_inclusive('\n').scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()), line)));
    lines.flat_map(move |(start, line)| {
        let body = line.strip_suffix('\n').map_or(line, |body| body.trim_end_matches(is_space));
        let chars = body.char_indices().filter_map(move |(at, c)| Some((plain(c)?, start + at + c.len_utf8())));
        chars.chain(line.ends_with('\n').then_some(('\n', start + line.len())))
    })
}

/// None for a character that cannot be seen.
fn plain(c: char) -> Option<char> {
    Some(match c {
        '\u{2018}'..='\u{201B}' | '\u{2032}' | '\u{02BC}' => '\'',
        '\u{201C}'..='\u{201F}' | '\u{2033}' => '"',
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{A0}' | '\u{2000}'..='\u{200A}' | '\u{202F}' | '\u{205F}' | '\u{3000}' => ' ',
        '\u{AD}' | '\u{200B}' | '\u{2060}' | '\u{FEFF}' => return None,
        _ => c,
    })
}

fn plain_text(text: &str) -> String {
    plain_chars(text).map(|(c, _)| c).collect()
}

/// The first two places where `text` reads as `wanted`, but for look-alike quotes, dashes and spaces.
pub(super) fn look_alikes(text: &str, wanted: &str) -> Vec<Range<usize>> {
    let (folded, wanted) = (plain_text(text), plain_text(wanted));
    let find_from =
        |start: usize| Some(start + memchr::memmem::find(folded.as_bytes().get(start..)?, wanted.as_bytes())?);
    let first = find_from(0).filter(|_| !wanted.trim().is_empty());
    let offset = |at: usize| plain_chars(text).take(folded[..at].chars().count()).last().map_or(0, |(_, end)| end);
    let starts = first.into_iter().chain(first.and_then(|first| find_from(first + 1)));
    starts.map(|start| offset(start)..offset(start + wanted.len())).collect()
}

/// `new`, with what it leaves unchanged spelled as `own` spells it: whole lines, and the start and the end of the others.
/// A quote or dash in the middle of changed text stays as the model wrote it.
pub(super) fn with_own_spelling(own: &str, new: &str) -> String {
    let [own_lines, new_lines] = [own, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let [own_plain, new_plain] =
        [&own_lines, &new_lines].map(|lines| lines.iter().map(|it| plain_text(it)).collect::<Vec<_>>());
    let deadline = Some(Instant::now() + DIFF_TIMEOUT);
    let (mut own_at, mut new_at, mut spelled) = (0, 0, String::new());
    for operation in capture_diff_slices_deadline(Algorithm::Myers, &own_plain, &new_plain, deadline) {
        let (own_end, new_end) = (own_at + operation.old_range().len(), new_at + operation.new_range().len());
        spelled += &with_own_ends(&own_lines[own_at..own_end].concat(), &new_lines[new_at..new_end].concat());
        own_at = own_end;
        new_at = new_end;
    }
    spelled
}

fn with_own_ends(own: &str, new: &str) -> String {
    let [own_chars, new_chars] = [own, new].map(|text| plain_chars(text).collect::<Vec<_>>());
    let is_same = |(one, other): &(&(char, usize), &(char, usize))| one.0 == other.0;
    let start = own_chars.iter().zip(&new_chars).take_while(is_same).count();
    let end = own_chars[start..].iter().rev().zip(new_chars[start..].iter().rev()).take_while(is_same).count();
    let changed = |chars: &[(char, usize)]| {
        let [from, to] = [start, chars.len() - end].map(|count| chars[..count].last().map_or(0, |(_, offset)| *offset));
        from..to
    };
    let (replaced, replacement) = (changed(&own_chars), changed(&new_chars));
    [&own[..replaced.start], &new[replacement], &own[replaced.end..]].concat()
}

/// The number of the first of the lines that are most like `wanted`, and those lines.
pub(super) fn nearest_lines(text: &str, wanted: &str) -> Option<(usize, String)> {
    let cut = |line: &str| line[..line.floor_char_boundary(MAX_LINE_BYTES)].to_owned();
    let longest = wanted.lines().take(MAX_SHOWN_LINES).enumerate().max_by_key(|(_, line)| line.trim().len())?;
    let (above, anchor) = (longest.0, cut(longest.1));
    let likeness = text.lines().take(MAX_COMPARED_LINES).map(|line| strsim::sorensen_dice(&cut(line), &anchor));
    let (best, likeness) = likeness.enumerate().min_by(|(_, one), (_, other)| other.total_cmp(one))?;
    let (first, count) = (best.saturating_sub(above + 1), wanted.lines().count().min(MAX_SHOWN_LINES) + 2);
    let lines: Vec<_> = text.lines().skip(first).take(count).map(cut).collect();
    (likeness >= MIN_LIKENESS).then(|| (first + 1, lines.join("\n")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_in_plain_characters_changes_only_its_own_word() {
        let signs =
            [("“", "\""), ("’", "'"), ("—", "-"), ("\u{A0}", " "), (" \t\n", "\n"), ("\u{200B},", ","), ("é.", "é.")];
        for seed in 0..2000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let pieces: Vec<_> = (0..8).map(|word| (word, random.choice(signs).unwrap())).collect();
            let text: String = pieces.iter().map(|(word, (own, _))| format!("w{word}{own}")).collect();
            let quoted = &pieces[random.usize(0..4)..random.usize(5..9)];
            let old: String = quoted.iter().map(|(word, (_, plain))| format!("w{word}{plain}")).collect();
            let [range] = &look_alikes(&text, &old)[..] else { panic!("seed {seed}") };
            let mut edited = text.clone();
            edited.replace_range(range.clone(), &with_own_spelling(&text[range.clone()], &old.replace("w4", "new")));
            assert_eq!(edited, text.replace("w4", "new"), "seed {seed}");
        }
    }
}
