//! Server-sent events. Only their data matters: every format repeats the event's name inside it.

use super::fault::Fault;
use crate::protocol::{Error, Kind};

const MAX_EVENT_MIB: usize = 16;
const BOM: &[u8] = b"\xEF\xBB\xBF";

#[derive(Default)]
pub struct Parser {
    /// The start of a line whose end has not come yet.
    line: Vec<u8>,
    /// The data lines of the present event, each with a line feed.
    data: Vec<u8>,
    follows_carriage_return: bool,
}

impl Parser {
    /// Calls `on_data` for each event that `bytes` completes.
    pub fn feed(&mut self, mut bytes: &[u8], mut on_data: impl FnMut(&[u8]) -> Result<(), Fault>) -> Result<(), Fault> {
        while let Some(&first) = bytes.first() {
            if std::mem::take(&mut self.follows_carriage_return) && first == b'\n' {
                bytes = &bytes[1..];
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', bytes);
            let piece = &bytes[..end.unwrap_or(bytes.len())];
            if self.line.len() + self.data.len() + piece.len() > MAX_EVENT_MIB << 20 {
                let message = format!("an event of the reply is larger than {MAX_EVENT_MIB} MiB");
                return Err(Error::new(Kind::InvalidReply, message).into());
            }
            let Some(end) = end else {
                self.line.extend_from_slice(piece);
                break;
            };
            self.follows_carriage_return = bytes[end] == b'\r';
            bytes = &bytes[end + 1..];
            self.end_line(piece, &mut on_data)?;
        }
        Ok(())
    }

    fn end_line(&mut self, rest: &[u8], on_data: &mut impl FnMut(&[u8]) -> Result<(), Fault>) -> Result<(), Fault> {
        let line = if self.line.is_empty() {
            rest
        } else {
            self.line.extend_from_slice(rest);
            &self.line
        };
        if line.is_empty() {
            let data = self.data.trim_ascii();
            if !data.is_empty() {
                on_data(data)?;
            }
            self.data.clear();
        } else if let Some(value) = line.strip_prefix(BOM).unwrap_or(line).strip_prefix(b"data:") {
            self.data.extend_from_slice(value.strip_prefix(b" ").unwrap_or(value));
            self.data.push(b'\n');
        }
        self.line.clear();
        Ok(())
    }
}
