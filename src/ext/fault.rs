//! The ways in which a host, or one request to it, fails.

use std::fmt;
use std::path::Path;
use std::time::Duration;

/// A failure of a host itself. The text follows the extension's name, as in "exited with code 1".
#[derive(Debug, Clone)]
pub enum Fault {
    /// The host is not asked again in this turn.
    Down(String),
    /// One request got no answer in time.
    Late(String),
}

/// Why a request to a host has no result.
#[derive(Debug, Clone)]
pub enum RequestError {
    /// The host works, and says that the request failed.
    Refused(String),
    Fault(Fault),
}

/// How long a host may stay silent about a request.
#[derive(Debug, Clone, Copy)]
pub struct Timeout {
    pub duration: Duration,
    /// The setting that gives the duration, for the message when it runs out.
    pub setting: &'static str,
}

impl Fault {
    pub(super) fn edited(path: &Path) -> Self {
        Self::Down(format!("was not started, since {} has changed during this turn", path.display()))
    }

    pub(super) fn edited_in_draft(path: &Path) -> Self {
        let path = path.display();
        Self::Down(format!("was not started, since {path} has changed during this turn or an earlier one of the draft"))
    }

    pub(super) fn late(Timeout { duration, setting }: Timeout) -> Self {
        Self::Late(format!("gave no answer for {} (the setting `{setting}`)", humantime::format_duration(duration)))
    }

    /// The opening words, for the debug log. What follows them may quote a URL, or what the host printed.
    pub(super) fn summary(&self) -> &str {
        let (Self::Down(what) | Self::Late(what)) = self;
        what.split([':', ';']).next().unwrap_or_default()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Down(what) | Self::Late(what)) = self;
        f.write_str(what)
    }
}

impl RequestError {
    pub fn cancelled() -> Self {
        Self::Refused("cancelled".into())
    }

    /// Why the host refused, or else its fault.
    pub fn into_refusal(self) -> Result<String, Fault> {
        match self {
            Self::Refused(why) => Ok(why),
            Self::Fault(fault) => Err(fault),
        }
    }
}

impl From<RequestError> for Fault {
    fn from(error: RequestError) -> Self {
        match error {
            RequestError::Refused(why) => Self::Down(format!("failed: {why}")),
            RequestError::Fault(fault) => fault,
        }
    }
}

impl From<Fault> for RequestError {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}
