//! A stream cut into lines of bounded length. `file::LineReader` does this for blocking streams, and can go on
//! after a line that is too long; here such a line ends the host.

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

pub const MAX_FRAME_BYTES: usize = 64 << 20;

pub struct Frames<R> {
    reader: BufReader<R>,
    line: Vec<u8>,
}

impl<R: AsyncRead + Unpin> Frames<R> {
    pub fn new(reader: R) -> Self {
        Self { reader: BufReader::with_capacity(64 * 1024, reader), line: Vec::new() }
    }

    /// The next line that is not blank; None at the end of the stream. Cancel-safe.
    pub async fn next(&mut self) -> Result<Option<Vec<u8>>, String> {
        loop {
            let room = (MAX_FRAME_BYTES + 1).saturating_sub(self.line.len()) as u64;
            let read = (&mut self.reader).take(room).read_until(b'\n', &mut self.line).await.unwrap_or(0);
            if self.line.len() > MAX_FRAME_BYTES {
                return Err(format!("sent a message of more than {} MiB", MAX_FRAME_BYTES >> 20));
            }
            let line = std::mem::take(&mut self.line);
            match (line.trim_ascii().is_empty(), read) {
                (false, _) => return Ok(Some(line)),
                (true, 0) => return Ok(None),
                (true, _) => {}
            }
        }
    }
}
