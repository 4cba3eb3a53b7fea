//! Who runs a turn. A process holds a [`TurnLock`] from before its turn is stored until after it ends, so
//! an unfinished turn without one has lost its process.

use std::fs::File;
use std::io::Write;
use std::os::fd::{AsFd, BorrowedFd};

use tokio::io::Interest;
use tokio::net::unix::pipe::Sender;

use super::fifo::{self, FifoReader};
use super::{SessionKey, Store, TurnKey};
use crate::protocol::{Context, Kind, Result};

/// Shows that this process runs a turn. A turn in memory needs none.
pub struct TurnLock(Option<FifoReader>);

impl TurnLock {
    /// Becomes readable when another process asks for the turn to stop.
    pub fn stop_requests(&self) -> Option<BorrowedFd<'_>> {
        self.0.as_ref().map(|reader| reader.pipe.as_fd())
    }
}

/// The writing end of the pipe of the live process that holds a turn's lock.
pub struct TurnOwner(File);

impl TurnOwner {
    pub fn request_stop(&self) {
        // This fails only if the process is gone, or has been asked many times already.
        let _ = (&self.0).write(b"x");
    }

    /// Waits until the process releases the lock, or dies.
    pub async fn released(&self) -> Result<()> {
        let wait = async {
            let pipe = Sender::from_file_unchecked(self.0.try_clone()?)?;
            while !pipe.ready(Interest::WRITABLE).await?.is_write_closed() {
                // Forget that the pipe has room, or the wait would end at once again.
                let _ = pipe.try_io(|| Err::<(), _>(std::io::ErrorKind::WouldBlock.into()));
            }
            std::io::Result::Ok(())
        };
        wait.await.or_kind(Kind::Store, || "cannot wait for the turn's process".into())
    }
}

impl Store {
    /// Call this in the transaction that inserts the turn.
    pub fn lock_turn(&self, turn: TurnKey) -> Result<TurnLock> {
        self.run_path(turn.0.to_string()).map(FifoReader::create).transpose().map(TurnLock)
    }

    /// None if no live process holds the turn.
    pub fn turn_owner(&self, turn: TurnKey) -> Result<Option<TurnOwner>> {
        let Some(path) = self.run_path(turn.0.to_string()) else { return Ok(None) };
        Ok(fifo::connect(&path).or_kind(Kind::Store, || format!("cannot open {}", path.display()))?.map(TurnOwner))
    }

    /// A turn whose process died stays unfinished for as long as the disk has no room to say so.
    pub fn has_live_turn(&self, session: SessionKey) -> Result<bool> {
        for turn in self.unfinished_turns(session)? {
            if self.turn_owner(turn)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Removes the lock of a process that died.
    pub fn remove_lock(&self, turn: TurnKey) {
        if let Some(path) = self.run_path(turn.0.to_string()) {
            let _ = std::fs::remove_file(path);
        }
    }
}
