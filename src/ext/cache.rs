//! Registrations on disk, so that no host starts just to say what it said before. They are in vis's
//! home and not in its cache folder: a forged one could drop a guard or lower a tool's level.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Registration;
use crate::protocol::sha256_hex;
use crate::settings::write_private;

const FOLDER: &str = "registrations";
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

/// The file that holds the registration of one host.
pub(super) struct CacheFile(PathBuf);

impl CacheFile {
    pub fn new(home: &Path, identity: &str) -> Self {
        let key = sha256_hex(format!("{} {identity}", env!("CARGO_PKG_VERSION")).as_bytes());
        Self(home.join(FOLDER).join(format!("{key:.32}.json")))
    }

    /// None unless all that the registration depends on is unchanged.
    pub fn read(&self) -> Option<Registration> {
        let registration: Registration = serde_json::from_slice(&std::fs::read(&self.0).ok()?).ok()?;
        registration.dependencies.are_unchanged().then_some(registration)
    }

    /// A home that cannot be written only makes the next run slower.
    pub fn write(&self, registration: &Registration) {
        let _ = write_private(&self.0, registration);
        let entries = self.0.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        for entry in entries {
            let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > KEPT_FOR) {
                let _ = std::fs::remove_file(entry.path());
            }
        }
    }

    pub fn clear(&self) {
        let _ = std::fs::remove_file(&self.0);
    }
}
