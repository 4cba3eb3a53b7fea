//! `read`: a page of a text file, an image or a PDF.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde_json::json;

use super::arguments::spec;
use super::file_tool::{FileCall, FileToolDefinition};
use super::page::{MAX_BYTES, MAX_PROMPT_BYTES, Page, with_note};
use crate::file::{Lines, SAVE_AS_UTF8, SNIFF_BYTES, load_media, signed_media_type};
use crate::protocol::{ToolOutput, ToolSpec};
use crate::sandbox::Access;
use crate::secret::LineRedactor;
use crate::workspace::secrets_of_env_file;

const MAX_MEDIA_BYTES: usize = 32 * 1024 * 1024;

pub(super) const DEFINITION: FileToolDefinition = FileToolDefinition::read_only(tool_spec, run);

fn tool_spec() -> ToolSpec {
    let properties = json!({
        "path": {"type": "string"},
        "offset": {"type": "integer", "description": "First line, from 1"},
        "limit": {"type": "integer", "description": "Number of lines"},
    });
    let description = "Read a text file, image or PDF. Text is cut at 2000 lines or 50 KiB; go on with offset.";
    spec("read", description, properties, &["path"])
}

fn run(call: &FileCall) -> Result<ToolOutput, String> {
    let given = call.arguments.text("path")?;
    let offset = call.arguments.count("offset")?.unwrap_or(1);
    let limit = call.arguments.count("limit")?.unwrap_or(usize::MAX);
    let path = call.context.resolve(&given, Access::Read)?;
    let read = || {
        let (head, file) = open(call, &path)?;
        if signed_media_type(&head).is_some() {
            return read_media(&path, head, file);
        }
        let binary = || {
            io::Error::other(format!("it is binary, not text, a PDF or a PNG, JPEG, GIF or WebP image; {SAVE_AS_UTF8}"))
        };
        let lines = Lines::new(&head, file, &call.cancel).ok_or_else(binary)?;
        if call.is_for_prompt {
            return read_whole(lines).map(ToolOutput::text);
        }
        let redactor = (!call.is_from_code).then(|| call.context.redactor.lines());
        read_page(lines, offset, limit, redactor).map(ToolOutput::text)
    };
    read().map_err(|cause| format!("cannot read {given}: {cause}"))
}

/// A file's first bytes, and the file positioned after them.
pub(super) fn open(call: &FileCall, path: &Path) -> io::Result<(Vec<u8>, File)> {
    let file = call.context.sandbox.policy().open(path)?;
    // The search for secrets does not leave the workspace, nor reach all of a very large one.
    call.context.redactor.learn(secrets_of_env_file(path));
    let mut head = Vec::with_capacity(file.metadata()?.len().min(SNIFF_BYTES as u64) as usize);
    (&file).take(SNIFF_BYTES as u64).read_to_end(&mut head)?;
    Ok((head, file))
}

fn read_media(path: &Path, mut bytes: Vec<u8>, rest: File) -> io::Result<ToolOutput> {
    rest.take((MAX_MEDIA_BYTES + 1 - bytes.len()) as u64).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_MEDIA_BYTES {
        return Err(io::Error::other(format!("an image or PDF may be {} MiB at most", MAX_MEDIA_BYTES >> 20)));
    }
    let media = load_media(&path.file_name().unwrap_or_default().to_string_lossy(), bytes).map_err(io::Error::other)?;
    let text = format!("Read {} ({}, {} bytes)", media.filename, media.media_type, media.size);
    Ok(ToolOutput { media: vec![media], ..ToolOutput::text(text) })
}

fn read_whole(mut lines: Lines) -> io::Result<String> {
    let mut text = String::new();
    while let Some(line) = lines.next_line()? {
        text += line;
        if text.len() > MAX_PROMPT_BYTES {
            return Err(io::Error::other(format!("it is larger than {} MiB", MAX_PROMPT_BYTES >> 20)));
        }
    }
    Ok(text)
}

fn read_page(mut lines: Lines, offset: usize, limit: usize, mut redactor: Option<LineRedactor>) -> io::Result<String> {
    let (mut page, mut number) = (Page::default(), 0);
    while let Some(line) = lines.next_line()? {
        number += 1;
        if number < offset {
            if let Some(redactor) = &mut redactor {
                redactor.skip(line);
            }
            continue;
        }
        let line = redactor.as_mut().map_or(line.into(), |redactor| redactor.clean(line));
        if page.lines < limit && page.push(&line) {
            continue;
        }
        if page.lines == 0 {
            let note = format!(
                "Line {number} is cut at 50 KiB; bash can show the rest. For later lines use offset={}.",
                number + 1
            );
            return Ok(with_note(&line[..line.floor_char_boundary(MAX_BYTES)], &note));
        }
        let total = lines.remaining().map(|remaining| format!(" of {}", number + remaining)).unwrap_or_default();
        let note = format!("Lines {offset}-{}{total}. Use offset={number} to go on.", number - 1);
        return Ok(with_note(&page.text, &note));
    }
    match (page.lines, offset) {
        (0, 1) => Ok(with_note("", "The file is empty.")),
        (0, _) => Err(io::Error::other(format!("offset {offset} is past its end: the last line is {number}"))),
        _ => Ok(page.text),
    }
}
