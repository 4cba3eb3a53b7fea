//! Files as people really save them: text encodings, line ends, images, and safe replacement.

mod disk;
mod encoding;
mod line_reader;
mod lines;
pub(crate) mod linkless;
mod locked;
mod media;
mod program;
mod redaction;
mod regular;
#[cfg(test)]
mod tests;
mod text;

pub use disk::write_atomically;
pub(crate) use disk::{
    available_bytes, head_of, open_without_waiting, read_head, real_path, real_path_with, remove_all,
    restore_owner_access,
};
pub use encoding::{SAVE_AS_UTF8, decode_exactly, decode_text, searchable_text};
pub(crate) use encoding::{Utf8Stream, decode_head};
pub(crate) use line_reader::{BoundedLine, LineReader};
pub(crate) use lines::{Lines, SNIFF_BYTES};
pub(crate) use locked::mark_locked;
pub(crate) use media::signed_media_type;
pub use media::{load_media, media_type};
pub(crate) use program::find_program;
pub use redaction::redacted_file;
pub(crate) use regular::open_regular;
pub(crate) use text::{Replacement, TextFile};
