//! Properties of decoding and splicing, over every encoding.

use encoding_rs::{EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::encoding::{Encoding, Endian};
use super::{Replacement, TextFile, decode_text};

const UNICODE: [Encoding; 5] = [
    Encoding::Utf8,
    Encoding::Utf16(Endian::Little),
    Encoding::Utf16(Endian::Big),
    Encoding::Utf32(Endian::Little),
    Encoding::Utf32(Endian::Big),
];
const ANY_SCRIPT: &str = "Grüße, Привет, 日本語 😀 and plain words";

/// Each encoding with a sentence that it can hold.
fn samples() -> Vec<(Encoding, &'static str)> {
    let legacy = [
        (WINDOWS_1252, "Le café est très apprécié à Noël, même en été."),
        (WINDOWS_1251, "Этот файл сохранён в старой кодировке."),
        (SHIFT_JIS, "このファイルは古い文字コードで保存されています。表示"),
        (GBK, "这个文件是用旧的编码保存的，请不要修改。"),
        (EUC_KR, "이 파일은 오래된 인코딩으로 저장되었습니다."),
    ];
    let legacy = legacy.map(|(encoding, sentence)| (Encoding::Legacy(encoding), sentence));
    UNICODE.map(|encoding| (encoding, ANY_SCRIPT)).into_iter().chain(legacy).collect()
}

fn replace(file: &TextFile, old: &str, text: &str) -> Result<TextFile, String> {
    let start = file.text().find(old).unwrap();
    file.replace(&[Replacement { range: start..start + old.len(), text }])
}

#[test]
fn every_sample_is_recognised_without_a_bom() {
    for (encoding, sentence) in samples() {
        assert_eq!(decode_text(&encoding.encode(sentence).unwrap()).as_deref(), Some(sentence), "{encoding:?}");
    }
}

#[test]
fn utf16_with_hardly_any_ascii_is_recognised_without_a_bom() {
    for text in ["这个文件是用旧的编码保存的。\n", "Этот файл сохранён\n"] {
        for endian in [Endian::Little, Endian::Big] {
            assert_eq!(decode_text(&Encoding::Utf16(endian).encode(text).unwrap()).as_deref(), Some(text));
        }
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
    assert_eq!(Encoding::Legacy(SHIFT_JIS).encode("100¥"), Err('¥'));
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn text_with_a_bom_decodes_to_itself(encoding in select(&UNICODE), text in "(\\PC|\r|\n){0,60}") {
        let bytes = encoding.encode(&format!("\u{FEFF}{text}")).unwrap();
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
        let bom = if has_bom && UNICODE.contains(&encoding) { "\u{FEFF}" } else { "" };
        let bytes_with = |word: &str| {
            let line = |(index, end)| format!("{sentence}{}{sentence}{end}", if index == target { word } else { " " });
            let lines: String = ends.iter().enumerate().map(line).collect();
            encoding.encode(&format!("{bom}{lines}{}", if has_last_newline { "" } else { "end" })).unwrap()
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
        let file = TextFile::new(encoding.encode(&format!("\u{FEFF}{old}")).unwrap()).unwrap();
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
