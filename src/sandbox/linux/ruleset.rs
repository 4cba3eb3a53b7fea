//! A policy as a Landlock ruleset.
//!
//! Landlock can only grant, and a grant covers all that is below it. So a folder that holds something
//! which must not be granted is granted entry by entry.

#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access as _, AccessFs, AccessNet, BitFlags, PathBeneath, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, Scope,
};
use rustix::fs::OFlags;

use super::broker::Brokered;
use super::mounts::SHARED_MEMORY;
use super::raw::succeeded;
use crate::file::linkless;
use crate::protocol::Level;
use crate::sandbox::{Access, Exclusion, SandboxPlan};

/// Opening it makes a new terminal.
const TERMINAL_MULTIPLEXER: &str = "/dev/ptmx";

/// `private` are the turn's own mounts, if it has namespaces. Inside them, mounts do the hiding.
pub(super) fn build(plan: &SandboxPlan, private: Option<&[PathBuf]>, brokered: Brokered) -> io::Result<OwnedFd> {
    let (policy, abi) = (&plan.policy, ABI::from(plan.abi));
    let mut ruleset = create(abi, brokered).map_err(io::Error::other)?;
    // Names can be listed everywhere, or `ls ~` and a workspace that holds a hidden folder would fail.
    grant(&mut ruleset, "/".as_ref(), AccessFs::ReadDir.into(), &[]);
    let write = AccessFs::from_write(abi) & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    let is_private = |place: &Path| private.unwrap_or_default().iter().any(|folder| place.starts_with(folder));
    for (wanted, rights) in [(Access::Read, AccessFs::from_read(abi)), (Access::Write, write)] {
        let barriers = policy.rule_paths_where(|access| access < wanted).filter(|place| !is_private(place));
        let barriers: Vec<_> = barriers.collect();
        for place in policy.rule_paths_where(|access| access >= wanted) {
            if wanted == Access::Write && !place.starts_with("/dev") {
                // A folder that a setting names may not exist yet, and no command could make it.
                let _ = linkless::create_folders(place);
            }
            grant(&mut ruleset, place, rights, &barriers);
        }
    }
    let mut whole = vec![plan.copies()];
    whole.extend(Path::new(TERMINAL_MULTIPLEXER).canonicalize());
    whole.extend(private.unwrap_or_default().iter().cloned());
    // Named semaphores are files there, so Python's `multiprocessing` cannot do without it. Where it serves as a
    // disk, it would open the workspace's neighbours.
    let holds_places = policy.rule_paths_where(|_| true).any(|place| place.starts_with(SHARED_MEMORY));
    if private.is_none() && policy.level() > Level::Read && !holds_places {
        whole.push(SHARED_MEMORY.into());
    }
    for place in whole {
        grant(&mut ruleset, &place, AccessFs::from_read(abi) | write, &[]);
    }
    Option::from(ruleset).ok_or_else(|| io::Error::other("the kernel made no Landlock ruleset"))
}

/// Keeps the calling thread, and all that it starts, from one folder and from nothing else.
pub fn exclude(exclusion: &Exclusion) -> io::Result<()> {
    // Later rights are not about the content of files. The kernel passes over those that it does not know.
    let (all, read) = (AccessFs::from_all(ABI::V3) & !AccessFs::ReadDir, AccessFs::ReadFile.into());
    let mut ruleset = Ruleset::default().handle_access(all).and_then(Ruleset::create).map_err(io::Error::other)?;
    grant(&mut ruleset, "/".as_ref(), all, &[exclusion.closed.as_ref()]);
    for (places, rights) in [(&exclusion.readable, read), (&exclusion.writable, all)] {
        for place in places {
            grant(&mut ruleset, place.as_ref(), rights, &[]);
        }
    }
    let ruleset: OwnedFd = Option::from(ruleset).ok_or(io::ErrorKind::Unsupported)?;
    rustix::thread::set_no_new_privs(true)?;
    // SAFETY: the call takes a descriptor and flags.
    succeeded(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) }).map(drop)
}

fn create(abi: ABI, brokered: Brokered) -> Result<RulesetCreated, RulesetError> {
    let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(abi))?;
    let scopes = Scope::from_all(abi);
    if !scopes.is_empty() {
        ruleset = ruleset.scope(scopes)?;
    }
    // The broker sends datagrams for commands, so one that they address themselves has got round it.
    if brokered.network && abi >= ABI::V10 {
        ruleset = ruleset.handle_access(AccessNet::ConnectSendUdp)?;
    }
    ruleset.create()
}

/// What cannot be granted stays denied. Links need no grant, since what they lead to is judged.
fn grant(ruleset: &mut RulesetCreated, path: &Path, rights: BitFlags<AccessFs>, barriers: &[&Path]) {
    let below: Vec<_> = barriers.iter().copied().filter(|barrier| barrier.starts_with(path)).collect();
    if below.is_empty() {
        if let Ok(opened) = linkless::open(path, OFlags::PATH) {
            let _ = ruleset.add_rule(PathBeneath::new(opened, rights));
        }
    } else if !below.contains(&path) {
        let listed = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        // A folder such as /home may let us through without letting us list it.
        let on_the_way = below.iter().filter_map(|barrier| barrier.ancestors().find(|it| it.parent() == Some(path)));
        for entry in listed.chain(on_the_way.map(Path::to_owned)).collect::<BTreeSet<_>>() {
            grant(ruleset, &entry, rights, &below);
        }
    }
}
