//! Reads a secret without showing it, and keeps the terminal usable if a prompt is interrupted.

#![allow(unsafe_code)]

use std::io::{IsTerminal, Read};
use std::sync::OnceLock;

use crate::cli::stdin::Blocking;
use crate::file::decode_exactly;
use crate::protocol::{Context, Error, Kind, Result};
use crate::settings::{Key, MAX_SECRET_BYTES};

static MODES: OnceLock<libc::termios> = OnceLock::new();

/// From a hidden prompt at a terminal, and else from stdin.
pub fn secret(key: &Key) -> Result<String> {
    let secret = if std::io::stdin().is_terminal() { hidden(key)? } else { piped()? };
    if secret.trim().is_empty() {
        return Err(Error::new(Kind::Usage, format!("no value was given for `{key}`"))
            .with_hint(format!("pipe it in, or type it at a terminal; `vis settings unset {key}` removes it")));
    }
    Ok(secret.trim().to_owned())
}

pub fn hidden(key: &Key) -> Result<String> {
    restore_terminal_on_interrupt();
    answer(dialoguer::Password::new().with_prompt(key.to_string()).allow_empty_password(true).interact())
}

fn piped() -> Result<String> {
    let mut bytes = Vec::new();
    let read = Blocking.take(MAX_SECRET_BYTES as u64 + 1).read_to_end(&mut bytes);
    if read.or_kind(Kind::InvalidInput, || "cannot read stdin".into())? > MAX_SECRET_BYTES {
        let message = format!("a secret may be at most {} KiB", MAX_SECRET_BYTES >> 10);
        return Err(Error::new(Kind::InputTooLarge, message).with_hint("pipe in the secret alone"));
    }
    decode_exactly(&bytes).ok_or_else(|| {
        Error::new(Kind::InvalidInput, "the secret on stdin is not text")
            .with_hint("pipe it in as UTF-8; its encoding is never guessed")
    })
}

pub fn answer<T>(outcome: dialoguer::Result<T>) -> Result<T> {
    outcome.or_kind(Kind::Io, || "cannot ask at the terminal".into())
}

/// Ctrl-C exits at once, which would leave the echo off or the cursor hidden.
pub fn restore_terminal_on_interrupt() {
    extern "C" fn restore_and_exit(_: libc::c_int) {
        const SHOW_CURSOR: &[u8] = b"\x1b[?25h\n";
        // SAFETY: these calls are allowed in a signal handler, and their pointers are to statics.
        unsafe {
            if let Some(modes) = MODES.get() {
                libc::tcsetattr(libc::STDIN_FILENO, libc::TCSANOW, modes);
            }
            libc::write(libc::STDERR_FILENO, SHOW_CURSOR.as_ptr().cast(), SHOW_CURSOR.len());
            libc::_exit(Kind::Cancelled.exit_code().into());
        }
    }
    // SAFETY: tcgetattr fills a zeroed struct of its type, and the handler has the signature that signal needs.
    unsafe {
        let mut modes: libc::termios = std::mem::zeroed();
        if libc::tcgetattr(libc::STDIN_FILENO, &mut modes) == 0 && MODES.set(modes).is_ok() {
            libc::signal(libc::SIGINT, restore_and_exit as *const () as libc::sighandler_t);
        }
    }
}
