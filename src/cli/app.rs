//! What every command works with.

use super::printer::Printer;
use crate::admin::SettingsEditor;
use crate::app::Vis;
use crate::protocol::{Cancel, Result};
use crate::session::{SessionHandle, Sessions};
use crate::turn::TurnOrigin;

pub struct App {
    pub vis: Vis,
    /// For turns and extensions that the terminal attends.
    pub origin: TurnOrigin,
    pub settings: SettingsEditor,
    pub printer: Printer,
    pub cancel: Cancel,
}

impl App {
    pub fn sessions(&self) -> Result<Sessions> {
        Sessions::open(&self.vis)
    }

    /// By id, prefix or name.
    pub fn session(&self, reference: &str) -> Result<SessionHandle> {
        self.sessions()?.find(reference)
    }
}
