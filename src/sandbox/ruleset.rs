//! A policy as a Landlock ruleset.
//!
//! Landlock can only grant, and a grant covers all that is below it. So a folder that holds something
//! which must not be granted is granted entry by entry.

use std::collections::BTreeSet;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use landlock::{
    ABI, Access as _, AccessFs, AccessNet, BitFlags, NetPort, PathBeneath, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, Scope,
};
use rustix::fs::OFlags;

use super::{Access, Policy};
use crate::file::linkless;

pub(super) fn build(policy: &Policy, abi: ABI) -> io::Result<OwnedFd> {
    let mut ruleset = create(abi, policy.proxy_port()).map_err(io::Error::other)?;
    // Names can be listed everywhere, or `ls ~` and a workspace that holds a hidden folder would fail.
    grant(&mut ruleset, "/".as_ref(), AccessFs::ReadDir.into(), &[]);
    let write = AccessFs::from_write(abi) & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    for (wanted, rights) in [(Access::Read, AccessFs::from_read(abi)), (Access::Write, write)] {
        let barriers: Vec<_> = policy.places_where(|access| access < wanted).collect();
        for place in policy.places_where(|access| access >= wanted) {
            if wanted == Access::Write && !place.starts_with("/dev") {
                // A folder that a setting names may not exist yet, and no command could make it.
                let _ = linkless::create_folders(place);
            }
            grant(&mut ruleset, place, rights, &barriers);
        }
    }
    Option::from(ruleset).ok_or_else(|| io::Error::other("the kernel made no Landlock ruleset"))
}

fn create(abi: ABI, proxy_port: Option<u16>) -> Result<RulesetCreated, RulesetError> {
    let (ruleset, scopes) = (Ruleset::default().handle_access(AccessFs::from_all(abi))?, Scope::from_all(abi));
    let ruleset = if scopes.is_empty() { ruleset } else { ruleset.scope(scopes)? };
    match proxy_port.filter(|_| abi >= ABI::V4) {
        Some(port) => {
            ruleset.handle_access(AccessNet::ConnectTcp)?.create()?.add_rule(NetPort::new(port, AccessNet::ConnectTcp))
        }
        None => ruleset.create(),
    }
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
