//! `read`, and what all tools do with bad arguments.

use std::io::Cursor;

use image::{ImageFormat, RgbImage};
use serde_json::json;

use crate::support::{ModelServer, Reply, Scratch};
use crate::tools_driver::{call, numbered_lines, run, utf16};

fn image(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(vec![]);
    RgbImage::from_fn(width, height, |x, y| [x as u8, y as u8, (x * y) as u8].into())
        .write_to(&mut bytes, format)
        .unwrap();
    bytes.into_inner()
}

#[test]
fn the_default_tools_are_cheap_to_offer() {
    let server = ModelServer::start([Reply::text("done")]);
    server.scratch().vis(&["turn", "hi", "--tools", "read,bash,edit,write"]).success();
    let tools = server.requests()[0].body["tools"].as_array().unwrap().clone();
    let size = json!(tools.iter().map(|tool| &tool["function"]).collect::<Vec<_>>()).to_string().len();
    assert!(size < 2200, "{size} bytes");
}

#[test]
fn long_files_come_in_pages_that_say_how_to_go_on() {
    let scratch = Scratch::new();
    scratch.write("many", numbered_lines(1..=2500));
    scratch.write("wide", format!("{}\n", "x".repeat(1023)).repeat(60));
    scratch.write("one-line", "é".repeat(40_000) + "\nnext\n");
    let read = |input| call(&scratch, "read", input).ok();

    let first_page = format!("{}\n[Lines 1-2000 of 2500. Use offset=2001 to go on.]", numbered_lines(1..=2000));
    assert_eq!(read(json!({"path": "many"})), first_page);
    assert_eq!(read(json!({"path": "many", "offset": 2001})), numbered_lines(2001..=2500));
    assert!(read(json!({"path": "wide"})).ends_with("[Lines 1-50 of 60. Use offset=51 to go on.]"));
    let cut = read(json!({"path": "one-line"}));
    assert!(cut.starts_with(&format!("{}\n\n[Line 1 is cut", "é".repeat(25_600))) && cut.ends_with("offset=2.]"));
    call(&scratch, "read", json!({"path": "many", "offset": 2501})).fails("the last line is 2500");
}

#[test]
fn a_huge_file_is_read_only_as_far_as_asked() {
    let scratch = Scratch::new();
    let path = scratch.write("huge", format!("{}\nsecond\nthird\n", "x".repeat(9 << 20)));
    std::fs::File::options().write(true).open(path).unwrap().set_len(1 << 40).unwrap();
    let page = call(&scratch, "read", json!({"path": "huge", "offset": 2, "limit": 1})).ok();
    assert_eq!(page, "second\n\n[Lines 2-2. Use offset=3 to go on.]");
    call(&scratch, "edit", json!({"path": "huge", "oldText": "second", "newText": "2"})).fails("larger than 64 MiB");
}

#[test]
fn text_is_read_in_any_encoding() {
    let scratch = Scratch::new();
    let files = [
        "\u{FEFF}café crème\n".into(),
        utf16("\u{FEFF}café crème\n"),
        b"caf\xE9 cr\xE8me\n".into(),
        "café crème\r".into(),
    ];
    for bytes in files {
        scratch.write("menu", &bytes);
        assert_eq!(call(&scratch, "read", json!({"path": "menu"})).ok(), "café crème\n", "{bytes:?}");
    }
}

#[test]
fn what_is_no_text_file_is_refused_without_hanging() {
    let scratch = Scratch::new();
    scratch.shell("mkfifo fifo; mkdir folder; ln -s loop loop; head -c 100 /dev/zero > zeroes").success();
    scratch.write("unmarked", utf16("café crème\n"));
    for (path, fault) in [
        ("fifo", "not a regular file"),
        ("/dev/zero", "not a regular file"),
        ("folder", "it is a folder"),
        ("loop", "symbolic links"),
        ("zeroes", "it is binary"),
        ("unmarked", "it is binary"),
        ("missing", "No such file"),
        ("a\0b", "is not a path"),
    ] {
        call(&scratch, "read", json!({"path": path})).fails(fault);
    }
}

#[test]
fn images_and_pdfs_are_known_by_content_not_by_name() {
    let scratch = Scratch::new();
    scratch.write("picture.txt", image(8, 8, ImageFormat::Png));
    scratch.write("paper", "%PDF-1.4\n%%EOF\n");
    scratch.write("page.png", "<html>404</html>");
    let read = |path| call(&scratch, "read", json!({"path": path}));

    assert_eq!(read("picture.txt").block["media"][0]["media_type"], "image/png");
    assert_eq!(read("paper").block["media"][0]["media_type"], "application/pdf");
    let page = read("page.png");
    assert_eq!((page.ok().as_str(), page.block.get("media")), ("<html>404</html>", None));
}

#[test]
fn a_damaged_image_never_enters_the_history() {
    let scratch = Scratch::new();
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP] {
        let whole = image(64, 64, format);
        scratch.write("whole", &whole);
        scratch.write("cut", &whole[..whole.len() * 2 / 3]);
        let turn = run(&scratch, &[("read", json!({"path": "whole"})), ("read", json!({"path": "cut"}))]);
        assert_eq!(turn.calls[0].block["media"][0]["size"], whole.len());
        turn.calls[1].fails("is damaged");
        assert_eq!(turn.calls[1].block.get("media"), None);
    }
}

#[test]
fn a_large_image_is_scaled_down_and_a_pixel_bomb_refused() {
    let media = vis::internals::load_media("wide.png", image(4000, 10, ImageFormat::Png)).unwrap();
    let scaled = image::load_from_memory(&media.bytes).unwrap();
    assert_eq!((scaled.width(), scaled.height()), (2000, 5));

    let mut bomb = image(1, 1, ImageFormat::Gif);
    bomb[6..10].fill(0xFF);
    let scratch = Scratch::new();
    scratch.write("bomb.gif", bomb);
    call(&scratch, "read", json!({"path": "bomb.gif"})).fails("too many pixels");
}

#[test]
fn arguments_are_read_leniently() {
    let scratch = Scratch::new();
    scratch.write("../home/notes", numbered_lines(1..=4));
    assert_eq!(call(&scratch, "read", json!({"path": "~/notes", "offset": "3", "limit": null})).ok(), "3\n4\n");
}

#[test]
fn malformed_arguments_are_answered_with_what_the_tool_takes() {
    let scratch = Scratch::new();
    call(&scratch, "read", json!({"file": "a"}))
        .fails("`path` is missing. read takes {path: string, offset?: integer, limit?: integer}");
    call(&scratch, "read", json!({"path": "a", "offset": -1})).fails("`offset` must be a positive number");
    call(&scratch, "bash", json!({"command": ["ls"]})).fails("`command` must be a string");
    call(&scratch, "edit", json!({"path": "a", "edits": [{"old": "x"}]}))
        .fails("edit takes {path: string, edits: [{oldText: string, newText: string}]}");
    call(&scratch, "write", json!({"path": "a"})).fails("`content` is missing");
    assert!(!scratch.work().join("a").exists());
}
