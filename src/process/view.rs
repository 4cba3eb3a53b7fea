//! vis's handle on the supervisor that mounts a draft over its checkout.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::supervisor::Supervisor;
use crate::sandbox::{View, ViewStep};

pub struct ViewMounts {
    supervisor: Mutex<Supervisor>,
    view: Arc<View>,
}

impl ViewMounts {
    /// Fails where the machine refuses namespaces.
    pub fn bind(draft: &Path, checkout: &Path, borrowed: &Path) -> io::Result<Self> {
        let supervisor = Supervisor::start()?;
        let mut descriptors = supervisor.mount(ViewStep::Bind { draft: draft.into(), checkout: checkout.into() })?;
        if descriptors.len() < 2 {
            return Err(io::Error::other("vis has too many open files"));
        }
        let view = View {
            checkout: checkout.to_owned(),
            draft: draft.to_owned(),
            borrowed: borrowed.to_owned(),
            root: descriptors.remove(0),
            namespaces: descriptors,
            layers: Mutex::default(),
        };
        Ok(Self { supervisor: supervisor.into(), view: view.into() })
    }

    pub fn view(&self) -> &Arc<View> {
        &self.view
    }

    /// Shows each of the user's folders, read-only, at its path relative to [`View::borrowed`].
    pub fn borrow(&self, entries: &[(PathBuf, PathBuf)]) -> io::Result<()> {
        let entries = entries.iter().map(|(name, source)| (OsString::from(name), OsString::from(source))).collect();
        self.perform(ViewStep::Borrow { folder: self.view.borrowed.clone().into(), entries })
    }

    /// Shows the checkout's `folder` in the draft. Writes go to `place` with the ending `.upper`, and one with the
    /// ending `.work` must not exist.
    pub fn layer(&self, folder: &Path, place: &Path) -> io::Result<()> {
        self.perform(ViewStep::Layer { folder: folder.into(), place: place.into() })?;
        self.view.layers.lock().push(folder.to_owned());
        Ok(())
    }

    pub fn remove_layers(&self) -> io::Result<()> {
        self.view.layers.lock().clear();
        self.perform(ViewStep::RemoveLayers)
    }

    fn perform(&self, step: ViewStep) -> io::Result<()> {
        self.supervisor.lock().mount(step).map(drop)
    }
}
