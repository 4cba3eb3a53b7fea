//! The limit on what one call shows the model.

use crate::protocol::ToolOutput;

pub(super) const MAX_LINES: usize = 2000;
pub(super) const MAX_BYTES: usize = 50 * 1024;
/// In place of those, for what goes into a prompt.
pub(super) const MAX_PROMPT_BYTES: usize = 1 << 20;

/// Whole lines, for as long as they fit.
#[derive(Default)]
pub(super) struct Page {
    pub text: String,
    pub lines: usize,
}

impl Page {
    /// `line` has its line end. False, and nothing is added, if it does not fit.
    pub fn push(&mut self, line: &str) -> bool {
        let fits = self.lines < MAX_LINES && self.text.len() + line.len() <= MAX_BYTES;
        if fits {
            self.text.push_str(line);
            self.lines += 1;
        }
        fits
    }
}

/// Puts a remark of ours after a tool's output, where it cannot be taken for a part of it.
pub fn with_note(text: &str, note: &str) -> String {
    match text {
        "" => format!("[{note}]"),
        _ => format!("{}\n\n[{note}]", text.strip_suffix('\n').unwrap_or(text)),
    }
}

/// Cuts the output of a tool that ignores the limit. The slack is for the note that other tools add to a full page.
pub fn cut_to_size(text: &mut String) {
    if text.len() > MAX_BYTES + 1024 {
        let kept = &text[..text.floor_char_boundary(MAX_BYTES)];
        *text = with_note(kept, &format!("Cut at 50 KiB of {} KiB. Ask for less.", text.len() >> 10));
    }
}

/// Why a search or a listing ended early.
pub(super) enum Cut {
    Limit(usize),
    PageFull,
}

pub(super) fn results(page: &Page, cut: Option<Cut>, if_none: &str) -> ToolOutput {
    ToolOutput::text(match cut {
        Some(Cut::Limit(limit)) => {
            with_note(&page.text, &format!("Stopped at {limit} results. Raise limit, or narrow the request."))
        }
        Some(Cut::PageFull) => with_note(&page.text, "Cut at 2000 lines or 50 KiB. Narrow the request."),
        None if page.lines == 0 => with_note("", if_none),
        None => page.text.clone(),
    })
}

/// Up to `limit` names, one to a line.
pub(super) fn list(names: impl Iterator<Item = String>, limit: usize, if_none: &str) -> ToolOutput {
    let mut page = Page::default();
    for name in names {
        if page.lines == limit {
            return results(&page, Some(Cut::Limit(limit)), if_none);
        }
        if !page.push(&format!("{}\n", name.replace('\n', "\\n"))) {
            return results(&page, Some(Cut::PageFull), if_none);
        }
    }
    results(&page, None, if_none)
}
