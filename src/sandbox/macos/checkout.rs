//! macOS has no mount namespaces, so a draft's checkout is always closed, and never covered.

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use super::profile::{Profile, parameter_name};
use super::seatbelt;
use crate::sandbox::{Exclusion, ViewStep};

#[derive(Default)]
pub struct ViewBuilder {}

impl ViewBuilder {
    pub fn perform(&mut self, _: ViewStep) -> io::Result<Vec<OwnedFd>> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

pub fn join_view(_: &[OwnedFd]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Holds this process and all that it starts, for good.
pub fn exclude(exclusion: &Exclusion) -> io::Result<()> {
    let rules = [("deny file-read-data file-write*", &exclusion.closed)].into_iter();
    let rules = rules.chain(exclusion.readable.iter().map(|path| ("allow file-read-data", path)));
    let rules = rules.chain(exclusion.writable.iter().map(|path| ("allow file-read-data file-write*", path)));
    let mut profile = Profile { text: "(version 1)\n(allow default)\n".into(), paths: Vec::new() };
    for (index, (rule, path)) in rules.enumerate() {
        profile.text += &format!("({rule} (subpath (param \"{}\")))\n", parameter_name(index));
        profile.paths.push(PathBuf::from(path));
    }
    seatbelt::apply(&profile)
}
