//! Cuts text into words that compare without regard to case or accents. Stored text, queries and
//! snippets all go through here. A change in what it gives needs a new `VERSION` in `index.rs`.

use std::ops::Range;

use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

/// A SHA-256 in hex. Anything longer is known by its start.
pub(super) const MAX_WORD_BYTES: usize = 64;

enum CharRole {
    Letter,
    /// Of a script with no spaces, or a symbol such as an emoji. It is a word by itself, so a run of
    /// them is found as a phrase.
    Alone,
    /// Belongs to the character before it.
    Mark,
    Ignored,
    Separator,
}

/// Calls `take` with each word and the bytes of `text` that it stands for.
pub(super) fn for_each_word(text: &str, take: impl FnMut(&str, Range<usize>)) {
    let mut splitter = WordSplitter { word: String::new(), span: 0..0, is_alone: false, take };
    let mut at = 0;
    while let Some(c) = text[at..].chars().next() {
        let plain = text.as_bytes()[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let span = at..at + plain.max(c.len_utf8());
        at = span.end;
        if plain > 0 {
            splitter.add_ascii(&text[span.clone()], span);
        } else if c.is_ascii() {
            splitter.finish();
        } else {
            fold(c, |folded| splitter.add(folded, role(folded), span.clone()));
        }
    }
    splitter.finish();
}

/// The words of `text` with a space after each, which is all that SQLite's `ascii` tokenizer needs.
pub(super) fn spaced_words(text: &str) -> String {
    let mut words = String::with_capacity(text.len() + 1);
    for_each_word(text, |word, _| {
        words.push_str(word);
        words.push(' ');
    });
    words
}

struct WordSplitter<F> {
    word: String,
    span: Range<usize>,
    is_alone: bool,
    take: F,
}

impl<F: FnMut(&str, Range<usize>)> WordSplitter<F> {
    fn add(&mut self, c: char, role: CharRole, span: Range<usize>) {
        match role {
            CharRole::Separator => return self.finish(),
            CharRole::Ignored => {
                self.span.end = span.end;
                return;
            }
            CharRole::Alone => self.finish(),
            CharRole::Letter if self.is_alone => self.finish(),
            CharRole::Letter | CharRole::Mark => {}
        }
        if self.word.is_empty() {
            self.span.start = span.start;
            self.is_alone = matches!(role, CharRole::Alone);
        }
        if self.word.len() < MAX_WORD_BYTES {
            self.word.push(c);
        }
        self.span.end = span.end;
    }

    /// As [`Self::add`] for each of a run of ASCII letters and digits.
    fn add_ascii(&mut self, run: &str, span: Range<usize>) {
        self.add(run.as_bytes()[0].to_ascii_lowercase().into(), CharRole::Letter, span);
        let known = self.word.len();
        self.word.push_str(&run[1..run.len().min(1 + MAX_WORD_BYTES.saturating_sub(known))]);
        self.word[known..].make_ascii_lowercase();
    }

    fn finish(&mut self) {
        if !self.word.is_empty() {
            (self.take)(&self.word, self.span.clone());
            self.word.clear();
        }
    }
}

/// Gives the compatibility decomposition of `c`, in one letter case.
fn fold(c: char, mut take: impl FnMut(char)) {
    // `™` would decompose to letters, and join the word before it.
    if c == '™' {
        return take(c);
    }
    let decomposed = DecomposingNormalizerBorrowed::new_nfkd().normalize_iter(std::iter::once(c));
    // The way through upper case joins ß with ss, ς with σ, and ı with i.
    let folded = decomposed.flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    for c in folded {
        match plain_spelling(c) {
            Some(letters) => letters.chars().for_each(&mut take),
            None => take(c),
        }
    }
}

/// Letters that people take for accented ones, though Unicode does not decompose them.
fn plain_spelling(c: char) -> Option<&'static str> {
    Some(match c {
        'ł' => "l",
        'ø' => "o",
        'đ' | 'ð' => "d",
        'ħ' => "h",
        'ŧ' => "t",
        'æ' => "ae",
        'œ' => "oe",
        'þ' => "th",
        _ => return None,
    })
}

fn role(c: char) -> CharRole {
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    match u32::from(c) {
        // Accents, the vowel points of Hebrew and Arabic, and variation selectors.
        0x300..=0x36F
        | 0x591..=0x6FF
        | 0x1AB0..=0x1AFF
        | 0x1DC0..=0x1DFF
        | 0x20D0..=0x20FF
        | 0xFE00..=0xFE2F
        | 0xE0100..=0xE01EF
            if GeneralCategoryGroup::Mark.contains(category) =>
        {
            CharRole::Ignored
        }
        // The soft hyphen and the joiners.
        0xAD | 0x200C | 0x200D | 0x2060 => CharRole::Ignored,
        // The vowel and the ending of a Hangul syllable.
        0x1160..=0x11FF => CharRole::Mark,
        _ if GeneralCategoryGroup::Mark.contains(category) => CharRole::Mark,
        _ if category == GeneralCategory::OtherSymbol => CharRole::Alone,
        _ if !c.is_alphanumeric() => CharRole::Separator,
        // Thai and Lao, Myanmar and Hangul, Khmer, then kana and Han.
        0xE00..=0xEFF | 0x1000..=0x109F | 0x1100..=0x115F | 0x1780..=0x17FF => CharRole::Alone,
        0x3000..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x3FFFF => CharRole::Alone,
        _ => CharRole::Letter,
    }
}

#[cfg(test)]
mod tests {
    use super::spaced_words;

    #[test]
    fn spellings_of_one_word_are_equal() {
        let pairs = [
            ("Café", "cafe\u{301}"),
            ("ŁÓDŹ", "lodz"),
            ("Straße", "STRASSE"),
            ("ΟΔΌΣ", "οδος"),
            ("İstanbul", "ıstanbul"),
            ("ＡＢＣ１", "abc1"),
            ("ﬁle", "file"),
            ("ｶﾞ", "ガ"),
            ("한", "\u{1112}\u{1161}\u{11AB}"),
            ("soft\u{ad}ware", "software"),
        ];
        for (one, other) in pairs {
            assert_eq!(spaced_words(one), spaced_words(other));
        }
    }

    #[test]
    fn text_is_cut_at_punctuation_and_between_unspaced_characters() {
        assert_eq!(spaced_words("src/main.rs: snake_case—“x”\0y"), "src main rs snake case x y ");
        assert_eq!(spaced_words("用git提交。ok🚀"), "用 git 提 交 ok 🚀 ");
        assert_eq!(spaced_words("हिन्दी भाषा"), "हिन्दी भाषा ");
        assert_eq!(spaced_words(&format!("É{}é!", "AB".repeat(40))), format!("e{}a ", "ab".repeat(31)));
    }
}
