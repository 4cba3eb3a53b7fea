//! Properties of decoding and splicing, over every encoding.

use encoding_rs::{EUC_KR, Encoding, GBK, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1251, WINDOWS_1252};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::encoding::encode;
use super::{Replacement, TextFile, decode_exactly, decode_text, redacted_file, searchable_text};
use crate::protocol::Media;
use crate::secret::{Redactor, Secret};

static UNICODE: [&Encoding; 3] = [UTF_8, UTF_16LE, UTF_16BE];
const ANY_SCRIPT: &str = "Grüße, Привет, 日本語 😀 and plain words";

/// Each encoding with a sentence that it can hold.
fn samples() -> Vec<(&'static Encoding, &'static str)> {
    let legacy = [
        (WINDOWS_1252, "Le café est très apprécié à Noël, même en été."),
        (WINDOWS_1251, "Этот файл сохранён в старой кодировке."),
        (SHIFT_JIS, "このファイルは古い文字コードで保存されています。表示"),
        (GBK, "这个文件是用旧的编码保存的，请不要修改。"),
        (EUC_KR, "이 파일은 오래된 인코딩으로 저장되었습니다."),
    ];
    UNICODE.map(|encoding| (encoding, ANY_SCRIPT)).into_iter().chain(legacy).collect()
}

fn replace(file: &TextFile, old: &str, text: &str) -> Result<TextFile, String> {
    let start = file.text().find(old).unwrap();
    file.replace(&[Replacement { range: start..start + old.len(), text }])
}

/// `text` as UTF-16 without a BOM, and as UTF-32 with and without one, in both byte orders.
fn unreadable_forms(text: &str) -> Vec<Vec<u8>> {
    let mut forms = vec![encode(UTF_16LE, text).unwrap(), encode(UTF_16BE, text).unwrap()];
    for text in [text, &format!("\u{FEFF}{text}")] {
        forms.push(text.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect());
        forms.push(text.chars().flat_map(|c| u32::from(c).to_be_bytes()).collect());
    }
    forms
}

fn needs_bom(encoding: &Encoding) -> bool {
    encoding == UTF_16LE || encoding == UTF_16BE
}

#[test]
fn utf8_and_legacy_encodings_are_recognised_without_a_bom() {
    for (encoding, sentence) in samples().into_iter().filter(|(encoding, _)| !needs_bom(encoding)) {
        assert_eq!(decode_text(&encode(encoding, sentence).unwrap()).as_deref(), Some(sentence), "{encoding:?}");
    }
}

#[test]
fn utf32_and_utf16_without_a_bom_are_binary_but_are_searched_for_secrets() {
    for bytes in unreadable_forms("KEY=value\n") {
        assert_eq!((decode_text(&bytes), decode_exactly(&bytes)), (None, None), "{bytes:?}");
        assert_eq!(searchable_text(&bytes), "KEY=value\n");
    }
}

#[test]
fn a_secret_in_a_binary_file_is_overwritten_and_all_else_stays() {
    const SECRET: &str = "made-up-4f9c2e71d8b3";
    let redactor = Redactor::new(None);
    redactor.learn(Secret::own(SECRET));
    let forms = |secret: &str| {
        let text = format!("{secret}\nПривет [redacted] {secret} 😀\n{secret}");
        [unreadable_forms(&text), vec![format!("a log\0{text}").into_bytes()]].concat()
    };
    for (given, expected) in forms(SECRET).into_iter().zip(forms(&"*".repeat(SECRET.len()))) {
        let clean = redacted_file(&Media::new("f", "application/octet-stream", given), &redactor).unwrap();
        assert_eq!(*clean.bytes, *expected);
        assert!(redacted_file(&clean, &redactor).is_none());
    }
}

#[test]
fn a_secret_is_never_decoded_by_guess() {
    for encoding in UNICODE {
        assert_eq!(decode_exactly(&encode(encoding, "\u{FEFF}clé").unwrap()).unwrap(), "clé");
    }
    for bytes in [&b"cl\xE9"[..], b"cl\xC3\xA9 \xFF", b"\xFF\xFEa\0b"] {
        assert_eq!(decode_exactly(bytes), None, "{bytes:?}");
    }
}

#[test]
fn a_stray_byte_does_not_turn_utf8_into_a_legacy_encoding() {
    assert_eq!(decode_text(b"na\xC3\xAFve \x92 caf\xC3\xA9").unwrap(), "naïve \u{FFFD} café");
}

#[test]
fn binary_is_not_text() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<_> = (0..4096).map(|_| random.u8(..)).collect();
    for bytes in [&noise[..], &[0; 64], b"\x7FELF\x02\x01\x01\0\0\0\0\0", b"hello\0world\0", b"\xFF\xFE\x01\0\0\0"] {
        assert_eq!(decode_text(bytes), None, "{bytes:?}");
    }
}

#[test]
fn a_look_alike_is_not_stored_in_place_of_a_character() {
    assert_eq!(encode(SHIFT_JIS, "100¥"), Err('¥'));
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn text_with_a_bom_decodes_to_itself(encoding in select(&UNICODE), text in "(\\PC|\r|\n){0,60}") {
        let bytes = encode(encoding, &format!("\u{FEFF}{text}")).unwrap();
        prop_assert_eq!(decode_text(&bytes), Some(text));
    }

    #[test]
    fn bytes_outside_an_edit_never_change(
        (encoding, sentence) in select(samples()),
        has_bom: bool,
        ends in vec(select(&["\n", "\r\n"]), 2..6),
        target: Index,
        has_last_newline: bool,
        new in "[a-z \n]{0,20}",
    ) {
        let target = target.index(ends.len());
        let bom = if needs_bom(encoding) || has_bom && encoding == UTF_8 { "\u{FEFF}" } else { "" };
        let bytes_with = |word: &str| {
            let line = |(index, end)| format!("{sentence}{}{sentence}{end}", if index == target { word } else { " " });
            let lines: String = ends.iter().enumerate().map(line).collect();
            encode(encoding, &format!("{bom}{lines}{}", if has_last_newline { "" } else { "end" })).unwrap()
        };
        let file = TextFile::new(bytes_with("MARK")).unwrap();
        let expected = bytes_with(&new.replace('\n', ends[target]));
        prop_assert_eq!(replace(&file, "MARK", &new).unwrap().bytes().to_vec(), expected.clone());

        // Rewriting the whole text comes to the same, where no line is added.
        if !new.contains('\n') {
            let whole = replace(&file, file.text(), &file.text().replace("MARK", &new)).unwrap();
            prop_assert_eq!(whole.bytes(), expected);
        }
    }

    #[test]
    fn stray_bytes_around_an_edit_survive(before in vec(0x20..=0xFF_u8, 0..40), after in vec(0x20..=0xFF_u8, 0..40)) {
        let bytes_with = |word: &[u8]| [b"text ", &before[..], b"  ", word, b" ", &after[..]].concat();
        let file = TextFile::new(bytes_with(b"MARK")).unwrap();
        prop_assert_eq!(replace(&file, "MARK", "new").unwrap().bytes().to_vec(), bytes_with(b"new"));
    }

    #[test]
    fn any_replacement_gives_the_text_that_was_asked_for(
        encoding in select(&UNICODE),
        old in "(a|b|é|😀|\n|\r\n){0,30}\n",
        new in "(a|b|é|😀|\n){0,30}",
        bounds: [Index; 2],
    ) {
        let file = TextFile::new(encode(encoding, &format!("\u{FEFF}{old}")).unwrap()).unwrap();
        let mut bounds = bounds.map(|bound| file.text().floor_char_boundary(bound.index(file.text().len() + 1)));
        bounds.sort();
        let mut expected = file.text().to_owned();
        expected.replace_range(bounds[0]..bounds[1], &new);
        let changed = file.replace(&[Replacement { range: bounds[0]..bounds[1], text: &new }]).unwrap();
        prop_assert_eq!(changed.text(), expected);
    }

    #[test]
    fn any_bytes_are_binary_or_can_be_rewritten_unchanged(
        start in select(vec![&b""[..], b"\xFF\xFE", b"\xFE\xFF", b"\xFF\xFE\0\0", b"\xEF\xBB\xBF"]),
        rest in vec(any::<u8>(), 0..24),
    ) {
        let bytes = [start, &rest].concat();
        let file = TextFile::new(bytes.clone());
        prop_assert_eq!(file.is_some(), decode_text(&bytes).is_some());
        if let Some(file) = file {
            prop_assert_eq!(replace(&file, file.text(), file.text()).unwrap().bytes().to_vec(), bytes.clone());
            if let Ok(longer) = replace(&file, file.text(), &format!("{}!", file.text())) {
                prop_assert!(longer.bytes().starts_with(&bytes));
            }
        }
    }
}
